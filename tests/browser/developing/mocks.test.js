import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { SettingsPage, STRICT_CSP, startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person, bsk } = rig;

server.mount("/packages/", path.join(import.meta.dirname, "../developing/packages/node_modules"));
server.route("/api/cart", (_, response) =>
  response.writeHead(200, { "content-type": "text/plain" }).end("real"),
);
const reachedServer = () => server.requests.filter(({ url }) => url.startsWith("/api/cart")).length;

/** Asks in its very first script, and again at each press of its button. */
const CART = `<script>
  const load = (method) => fetch("/api/cart?x=1", { method }).then(async (it) => it.status + " " + await it.text(), String)
    .then((text) => { report("cart", text); document.querySelector("p").textContent = text; });
  load();
</script><p>…</p><button onclick="load('POST')">Save</button>`;
const cart = server.page(CART);

async function carts(count) {
  await until(() => server.reports("cart").length >= count, { what: `${count} answers` });
  return server.reports("cart");
}

test("a mock answers a page's first script, and results, checks and the log say so", async () => {
  const agent = await rig.session();
  assert.equal(
    await agent("mock", "add", "/api/cart", "--status", "500", "--body", "fake"),
    'mock add ok "/api/cart": status 500, 4 bytes',
  );
  const arrived = await agent("navigate", cart);
  assert.match(arrived, /500 fake[\s\S]*note: mocked: GET http\S+\/api\/cart: status 500/);
  const clicked = await agent.json("click", "button");
  assert.deepEqual(clicked.mocked, [`POST ${server.url("/api/cart")}: status 500`]);
  assert.deepEqual([await carts(2), reachedServer()], [["500 fake", "500 fake"], 0]);
  assert.match(await agent("network"), /500 POST \S+\/api\/cart\?x=1.*\[mock\]/);
  assert.equal(await agent("mock", "list"), '"/api/cart": status 500, 4 bytes, answered=2');

  // The page still shows what the mock told it.
  assert.equal(await agent("mock", "clear"), "mock clear ok removed=1 left=0");
  assert.match(
    await agent("assert", "--text", "fake", "--response", "POST /api/cart 500"),
    /checked against mocks/,
  );
  const saved = await agent.json("evidence", "--out", "mocked");
  assert.equal(saved.verdict, "passed_with_mocks");
  assert.match(await readFile(saved.report, "utf8"), /<h1>Passed with mocks/);

  await agent("reload");
  assert.doesNotMatch(await agent("assert", "--text", "200 real"), /mock/);
});

test("--times counts across reloads, frames, tabs and a restart of the worker", async () => {
  const agent = await rig.session();
  await agent("mock", "add", "/api/*?x=1", "--body", "fake", "--times", "5");
  await agent("navigate", cart);
  await carts(1);
  await agent("reload");
  await carts(2);
  await bsk.fails("worker_panicked", "crash-worker");
  const frames = [cart, cart, server.otherSite(cart), server.otherSite(cart)].map(
    (url) => `<iframe src="${url}"></iframe>`,
  );
  await agent("tab", "create", "--url", server.page(CART + frames.join("")));
  assert.deepEqual((await carts(7)).sort(), [...Array(5).fill("200 fake"), "200 real", "200 real"]);
  assert.equal(reachedServer(), 2);
  assert.match(await agent("mock", "list"), /answered=5 \(used up\)/);
});

test("the newest mock of the method answers, and one can abort or only delay", async () => {
  const agent = await rig.session(cart);
  await carts(1);
  await agent("mock", "add", "/api/cart", "--delay", "400ms");
  await agent("mock", "add", "/api/cart", "--method", "post", "--abort", "--times", "1");
  await agent("mock", "add", "/api/cart", "--method", "DELETE", "--status", "403");
  assert.match(await agent("click", "button"), /Failed to fetch[\s\S]*mocked: POST \S+: aborted/);
  const timed = "const at = performance.now(); await load('POST'); performance.now() - at";
  assert.ok(Number(await agent("evaluate", timed)) >= 400);
  assert.deepEqual(
    [await carts(3), reachedServer()],
    [["200 real", "TypeError: Failed to fetch", "200 real"], 2],
  );

  await agent("mock", "add", "/api/cart", "--delay", "1m", "--body", "late");
  const aborted = "fetch('/api/cart', { signal: AbortSignal.timeout(100) }).catch((it) => it.name)";
  assert.equal(await agent("evaluate", aborted), "TimeoutError");
});

test("a mocked XHR or fetch looks to the page as the server's own answer does", async () => {
  const body = '{"name":"Kohl 🌱"}';
  server.route("/api/real", (request, response) => {
    request.resume();
    const headers = {
      "content-type": "application/json",
      "x-left": "3",
      "content-length": Buffer.byteLength(body),
    };
    response.writeHead(201, headers).end(body);
  });
  const script = `const viaXhr = (url, responseType) => new Promise((resolve) => {
      const [xhr, seen] = [new XMLHttpRequest(), []];
      for (const name of ["readystatechange", "loadstart", "progress", "load", "error", "loadend"]) {
        xhr.addEventListener(name, () => seen.push(name + xhr.readyState + xhr.status));
        xhr.upload.addEventListener(name, () => seen.push("up" + name));
      }
      xhr.onloadend = () => resolve([seen, xhr.statusText, xhr.getResponseHeader("X-Left"), xhr.response.size ?? xhr.response, xhr.responseURL.endsWith(url)]);
      xhr.open("POST", url);
      xhr.responseType = responseType;
      xhr.send("a=1");
    });
    window.ask = async (url) => {
      const response = await fetch(new Request(url, { method: "PUT", body: "a" }));
      return [response.ok, response.type, response.clone().url.endsWith(url), response.headers.get("content-type"), await response.json(),
        await viaXhr(url, ""), await viaXhr(url, "json"), await viaXhr(url, "blob"), (await axios.post(url, {})).data, await $.getJSON(url)];
    };
    document.querySelector("button").onclick = async () => report("answers", [await ask("/api/real"), await ask("/api/fake")]);`;
  const own = server.route("/ask.js", (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end(script),
  );
  const sources = ["/packages/axios/dist/axios.min.js", "/packages/jquery/dist/jquery.min.js", own];
  const headers = { "content-security-policy": STRICT_CSP["content-security-policy"].split(";")[0] };
  const agent = await rig.session(
    server.page(`<button>Ask</button>${sources.map((it) => `<script src="${it}"></script>`).join("")}`, {
      headers,
    }),
  );
  // As PowerShell saves it.
  await writeFile(path.join(rig.dir, "body.json"), Buffer.from(`\ufeff${body}`, "utf16le"));
  await agent(
    "mock",
    "add",
    "/api/fake",
    "--status",
    "201",
    "--body-file",
    "body.json",
    "--header",
    "X-Left: 3",
  );
  await agent("click", "button");
  const [real, fake] = await server.reported("answers");
  assert.deepEqual(fake, real);
  assert.equal(server.requests.filter(({ url }) => url === "/api/fake").length, 0);
});

test("an XHR that is held can time out, be aborted and be used again, and a synchronous one never gets through", async () => {
  const agent = await rig.session(server.page("<p>Empty"));
  await agent("mock", "add", "/api/cart", "--delay", "1m", "--body", "late");
  await agent("mock", "add", "/api/quick", "--body", "quick");
  const seen = await agent.json(
    "evaluate",
    `const [xhr, seen] = [new XMLHttpRequest(), []];
    for (const name of ["abort", "timeout", "load"]) xhr["on" + name] = () => seen.push(name + xhr.status + xhr.responseText.slice(0, 5));
    const run = (url, then) => new Promise((resolve) => { xhr.onloadend = () => setTimeout(resolve); xhr.open("GET", url); xhr.send(); then?.(); });
    await run("/api/cart", () => xhr.abort());
    await run("/api/quick");
    await run("/report.js");
    xhr.timeout = 100;
    await run("/api/cart");
    const blocking = new XMLHttpRequest();
    blocking.open("GET", "/api/cart", false);
    try { blocking.send(); } catch (error) { seen.push(error.name); }
    seen`,
  );
  const real = (await (await fetch(server.url("/report.js"))).text()).slice(0, 5);
  assert.deepEqual(seen.value, ["abort0", "load200quick", `load200${real}`, "timeout0", "NetworkError"]);
  assert.equal(reachedServer(), 0);
});

test("mocks bind only the session's own tabs, and end with it", async () => {
  const agent = await rig.session(cart, "--name", "mocker");
  const own = await agent.currentTab();
  await agent("mock", "add", "/api/cart", "--body", "fake");
  const theirs = await person.openTab(cart);
  await rig.session(cart);
  await agent.borrow(theirs.id);
  await agent.fails("tab_is_borrowed", "mock", "add", "/api/other");
  await agent("reload");
  await agent("click", "button");
  assert.deepEqual(await carts(5), Array(5).fill("200 real"));

  await agent("tab", "select", own);
  await agent("click", "button");
  assert.equal((await carts(6))[5], "200 fake");
  await agent("evaluate", "addEventListener('hashchange', () => load())");
  await agent("tab", "keep");
  await rig.witness.tabs.update(own, { url: `${cart}#again` });
  await carts(7);
  await rig.witness.tabs.reload(own);
  await carts(8);
  await agent("session", "stop");
  const next = await rig.session(cart, "--name", "mocker");
  assert.deepEqual((await carts(9)).slice(6), Array(3).fill("200 real"));
  assert.equal(await next("mock", "list"), "no mocks");
});

test("a page on another site gets no body, however it asks", async () => {
  const agent = await rig.session(cart);
  await carts(1);
  await agent("mock", "add", "/api/cart", "--body", "the-fake-body");
  const nosy = server.page(`${CART}<script>
    addEventListener("lendtab:ask", ({ detail }) => detail.includes("verdict") && report("heard", detail + JSON.stringify(performance.getEntries())));
    onclick = () => dispatchEvent(new CustomEvent("lendtab:tell", { detail: JSON.stringify(["held", { id: 1, method: "GET", url: "${server.url("/api/cart")}" }]) }));
  </script>`);
  const elsewhere = `http://example.com${new URL(nosy).pathname}`;
  assert.match(await agent("navigate", elsewhere), /added on another site do not answer here/);
  await agent("click", "p");
  assert.doesNotMatch(await server.reported("heard"), /the-fake-body|lendtab-mocks/);

  await agent("mock", "add", "/api/cart", "--body", "its own");
  await agent("reload");
  assert.deepEqual(await carts(3), ["200 real", "200 real", "200 its own"]);
});

test("a bad mock is refused and changes nothing, and none is added while scripts are off", async () => {
  const agent = await rig.session(cart);
  await writeFile(path.join(rig.dir, "huge.json"), "x".repeat(1024 * 1024 + 1));
  for (const [args, words] of [
    [["^/api/.*"], /regular expression/],
    [["POST /api/cart"], /--method/],
    [[""], /is empty/],
    [["/api/cart", "--body-file", "huge.json"], /over the limit of 1048576 bytes/],
    [["/api/cart", "--header", "Retry-After"], /is not a header/],
    [["/api/cart", "--status", "204", "--body", "x"], /has no body/],
  ]) {
    const error = await agent.fails("invalid_argument", "mock", "add", ...args);
    assert.match(error.message, words);
    assert.equal(error.data.effect_state, "none");
  }
  await agent.fails("invalid_argument", "mock", "clear", "/api/cart");
  assert.equal(await agent("mock", "list"), "no mocks");

  await agent("mock", "add", "/api/cart", "--body", "fake");
  const settings = new SettingsPage(person);
  await settings.press("scripts");
  await until(() => agent.fails("scripts_disabled", "storage", "clear"));
  await agent.fails("scripts_disabled", "mock", "add", "/api/cart");
  await agent.fails("scripts_disabled", "emulate", "--offline");
  assert.match(await agent("click", "button"), /switched scripts off, so no mock answers/);
  assert.equal((await carts(2))[1], "200 real");
  await settings.press("scripts");
});
