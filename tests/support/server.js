// The fixture server: one loopback port that is two sites, 127.0.0.1 and localhost.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { until } from "./until.js";

const TESTS = path.join(import.meta.dirname, "..");
const CORPUS = process.env.BSK_CORPUS;

/** URL prefixes and their folders; the first match wins. */
const FOLDERS = [
  ...(CORPUS ? [["/corpus/", path.resolve(CORPUS)]] : []),
  ["/libraries/", path.join(TESTS, ".cache/libraries")],
  ["/", path.join(TESTS, "fixtures")],
];

const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
};

/** Test options that skip a test where there is no corpus: `test(name, needsCorpus, body)`. */
export const needsCorpus = { skip: CORPUS ? false : "set BSK_CORPUS to the folder of saved pages" };

/** Headers that forbid inline code, eval, WASM and HTML from strings. */
export const STRICT_CSP = {
  "content-security-policy": "default-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'",
};

/** A loopback port that this process has just given up, so nothing listens on it. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function sendFile(response, file, headers) {
  const body = await readFile(file).catch(() => null);
  if (!body) return response.writeHead(404, { "content-type": TYPES[".html"] }).end("<h1>Not found</h1>");
  const type = TYPES[path.extname(file)] ?? "application/octet-stream";
  response.writeHead(200, { "content-type": type, ...headers }).end(body);
}

export class FixtureServer {
  #http = createServer((request, response) => this.#serve(request, response));
  #routes = new Map();
  #folders = [...FOLDERS];
  #reports = [];
  /** Every request since the test began, as `{ method, url, headers }`. */
  requests = [];

  static async start() {
    const server = new FixtureServer();
    await once(server.#http.listen(0, "127.0.0.1"), "listening");
    server.port = server.#http.address().port;
    server.route("/report.js", (_, response) => sendFile(response, `${import.meta.dirname}/report.js`));
    server.route("/report", async (request, response) => {
      server.#reports.push(await json(request));
      response.writeHead(204).end();
    });
    return server;
  }

  async #serve(request, response) {
    const { pathname } = new URL(request.url, this.url());
    this.requests.push({ method: request.method, url: request.url, headers: request.headers });
    try {
      if (this.#routes.has(pathname)) return await this.#routes.get(pathname)(request, response);
      const [prefix, folder] = this.#folders.find(([start]) => pathname.startsWith(start));
      await sendFile(response, path.join(folder, pathname.slice(prefix.length)));
    } catch (error) {
      if (!request.readableAborted) console.error(`fixture ${pathname}:`, error);
      response.destroy();
    }
  }

  /** The URL of a path on the first site. Files come from tests/fixtures. */
  url(pathname = "/") {
    return new URL(pathname, `http://127.0.0.1:${this.port}`).href;
  }

  /** The same path or URL on the second site. */
  otherSite(pathOrUrl = "/") {
    return this.url(pathOrUrl).replace("127.0.0.1", "localhost");
  }

  /** The URL of a file in BSK_CORPUS, such as `pages/wikipedia.html`. */
  corpus(file) {
    return this.url(`/corpus/${file}`);
  }

  /** Answers a path with a Node request handler, and returns its URL. */
  route(pathname, handler) {
    this.#routes.set(pathname, handler);
    return this.url(pathname);
  }

  /** Serves the files of a folder under a prefix such as `/app/`. */
  mount(prefix, folder) {
    this.#folders.unshift([prefix, folder]);
  }

  #unusedPath(kind) {
    return `/${kind}-${this.#routes.size}`;
  }

  /** Serves HTML, with a doctype and `report` put before it, and returns its URL. */
  page(html, { headers, status = 200, path: pathname = this.#unusedPath("page") } = {}) {
    const body = `<!doctype html><script src="/report.js"></script>${html}`;
    return this.route(pathname, (_, response) => {
      response.writeHead(status, { "content-type": TYPES[".html"], ...headers }).end(body);
    });
  }

  /** Serves a file of tests/fixtures with chosen headers, and returns its URL. */
  file(name, { headers } = {}) {
    const file = path.join(TESTS, "fixtures", name);
    return this.route(this.#unusedPath("file"), (_, response) => sendFile(response, file, headers));
  }

  /** A URL that answers after a delay. */
  slow(delayMs, body = "done", type = TYPES[".html"]) {
    return this.route(this.#unusedPath("slow"), (_, response) => {
      setTimeout(() => response.writeHead(200, { "content-type": type }).end(body), delayMs).unref();
    });
  }

  /** A `url` that answers only after `release()`; `requested()` waits until the browser has asked for it. */
  held(body = "done", type = TYPES[".html"]) {
    let release;
    let asked = false;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const url = this.route(this.#unusedPath("held"), async (_, response) => {
      asked = true;
      await released;
      response.writeHead(200, { "content-type": type }).end(body);
    });
    return { url, release, requested: () => until(() => asked, { what: `a request for ${url}` }) };
  }

  /** The values that pages have reported under a name since the test began, in the order they happened. */
  reports(name) {
    return this.#reports
      .filter((report) => report.name === name)
      .sort((one, other) => one.at - other.at || one.sequence - other.sequence)
      .map((report) => report.value);
  }

  /** Waits for a report and returns the latest. With `expected` (a value or a predicate), it must match. */
  async reported(name, expected = () => true) {
    const latest = () => {
      const values = this.reports(name);
      assert.ok(values.length > 0, "none has arrived");
      const value = values.at(-1);
      if (typeof expected === "function")
        assert.ok(expected(value), `the latest is ${JSON.stringify(value)}`);
      else assert.deepEqual(value, expected);
      return { value };
    };
    return (await until(latest, { what: `the report "${name}"` })).value;
  }

  /** Drops the reports and requests seen so far. The rig does this after each test. */
  reset() {
    this.#reports = [];
    this.requests = [];
  }

  stop() {
    this.#http.close();
    this.#http.closeAllConnections();
  }
}
