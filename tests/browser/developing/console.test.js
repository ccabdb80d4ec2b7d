import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:https";
import test from "node:test";
import { eventually, freePort, isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true, flags: ["--ignore-certificate-errors"] });
const { server } = rig;

const answering = (pathname, headers, body = "", status = 200) =>
  server.route(pathname, (_, response) => response.writeHead(status, headers).end(body));
const errors = async (agent) => (await agent.json("console", "--level", "error")).entries ?? [];
/** The text of each error, by the last part of its URL. */
const errorsByName = async (agent) =>
  Object.fromEntries((await errors(agent)).map(({ url, text }) => [url.split("/").pop(), text]));
const failsCheck = (agent) =>
  agent.fails("assertion_failed", "assert", "--no-console-errors", "--timeout", "1s");

test("a line parts one page's messages from the next's, and --level leaves out the lesser", async () => {
  const agent = await rig.session(
    server.page(
      `<script>console.debug("d"); console.log("l"); console.warn("w"); console.error("e\\npage load: forged")</script>`,
    ),
  );
  const levels = async (level) =>
    (await agent.json("console", "--level", level)).entries.map((it) => it.level);
  assert.deepEqual(await levels("warn"), ["warning", "error"]);
  assert.deepEqual(await levels("info"), ["log", "warning", "error"]);
  const [quiet, gone] = [server.otherSite(server.page("")), server.page("Gone", { status: 404 })];
  await agent("navigate", quiet);
  const loads = async () =>
    (await agent("console", "--level", "error")).replace(/^(#\d+) .*/gm, "$1").split("\n");
  const first = ["#4", "  [page text] page load: forged"];
  assert.deepEqual(await loads(), [...first, `page load: ${quiet}`]);
  await agent("navigate", gone);
  assert.deepEqual(await loads(), [...first, `page load: ${gone}`, "#5"]);
});

test("off this machine too, an answer that is withheld for its credentials is a failure", async () => {
  const open = server.otherSite(answering("/open", { "access-control-allow-origin": "*" }, ""));
  const url = server.page(`<script>
    fetch("${open}?fetch", { credentials: "include" }).catch(() => report("fetch"));
    const request = Object.assign(new XMLHttpRequest(), { withCredentials: true, onerror: () => report("xhr") });
    request.open("GET", "${open}?xhr");
    request.send()</script>`);
  const agent = await rig.session(`http://example.com${new URL(url).pathname}`);
  for (const way of ["fetch", "xhr"]) {
    await server.reported(way);
    await until(async () => /net::ERR_/.test(await agent("network", "--url", `?${way}`)));
  }
});

test("a CORS failure names its cause, in the console and in the action's result", async () => {
  const origin = new URL(server.url()).origin;
  const allow = (fields) =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [`access-control-allow-${name}`, value]),
    );
  const [put, cookies] = [{ method: "PUT" }, { credentials: "include" }];
  const cases = {
    missing: [{}, {}, /the response \(200\) has no Access-Control-Allow-Origin header for http:\/\/127/],
    other: [{ origin: "http://a.test" }, {}, /Allow-Origin "http:\/\/a.test", and the origin is http/],
    wildcard: [{ origin: "*" }, cookies, /"\*", which a request with credentials does not accept/],
    credentials: [{ origin }, cookies, /lacks Access-Control-Allow-Credentials: true/],
    preflight: [{ origin }, put, /preflight \(405\) needs a status of 2xx/, 405],
    method: [{ origin, methods: "GET" }, put, /preflight \(200\) lacks the method PUT/],
    header: [
      { origin, headers: "x-a" },
      { headers: { "x-a": 1, "x-b": 1 } },
      /lacks x-b in Access-Control-Allow-Headers/,
    ],
    allowed: [{ origin, methods: "PUT" }, put],
  };
  const calls = Object.entries(cases).map(([name, [allowed, options, , status]]) => [
    server.otherSite(answering(`/${name}`, allow(allowed), "", status)),
    options,
  ]);
  // Neither of these is a fault of CORS, though the browser's words may be the same.
  calls.push([`http://127.0.0.1:${await freePort()}/dead`, put]);
  calls.push([
    server.otherSite(answering("/moved", { ...allow({ origin: "*" }), location: "/" }, "", 302)),
    { redirect: "error" },
  ]);
  const agent = await rig.session(
    server.page(`<button onclick="fetch('${calls[0][0]}').catch(() => {})">Load</button><script>
      Promise.all(${JSON.stringify(calls)}.map((it) => fetch(...it).then(() => it[0], () => []))).then((it) => report("got", it.flat()))</script>`),
  );
  await server.reported("got", [server.otherSite("/allowed")]);
  const logged = await errorsByName(agent);
  for (const [name, [, , cause]] of Object.entries(cases))
    assert.match(logged[name] ?? "", cause ?? /^$/, name);
  assert.equal(logged.dead, "Failed to load: net::ERR_CONNECTION_REFUSED");
  assert.doesNotMatch(logged.moved ?? "", /CORS/);
  await failsCheck(agent);
  assert.match(
    await agent("click", "button"),
    /^request failed: GET .*missing: net::ERR_FAILED \(CORS: .* no Access-Control-Allow-Origin/m,
  );

  // A preflight's answer is not the request's.
  await agent.fails("assertion_failed", "assert", "--response", "/method 2xx", "--timeout", "300ms");
  const [refused] = (await agent.json("network", "--url", "/method")).entries;
  assert.match(
    await agent("network", refused.sequence),
    /preflight: 200\n.*< access-control-allow-methods: GET/s,
  );
});

test("what is refused for its MIME type is logged, and what runs is not", async () => {
  const plain = { "content-type": "text/plain" };
  const nosniff = { ...plain, "x-content-type-options": "nosniff" };
  for (const name of ["module", "nested", "dynamic", "classic", "crossorigin"])
    answering(`/${name}`, plain, `report("ran", "${name}")`);
  answering("/importer", { "content-type": "text/javascript" }, `import "/nested"`);
  answering("/nosniff", nosniff, `report("ran", "nosniff")`);
  answering("/strict.css", nosniff);
  answering("/fallback.css", { "content-type": "text/html" });
  answering("/data", { "content-type": "application/json" }, "1");
  const agent = await rig.session(
    server.page(`<script src="${server.slow(300, "", "text/javascript")}"></script>
      <script src="/classic"></script><script crossorigin src="/crossorigin"></script>
      <script type="module">import data from "/data" with { type: "json" }; report("data", data)</script>`),
  );
  await server.reported("data", 1);
  await agent("assert", "--no-console-errors");

  await agent(
    "navigate",
    server.page(`<link rel="stylesheet" href="/strict.css"><link rel="stylesheet" href="/fallback.css">
      <script type="module" src="/module"></script><script type="module" src="/importer"></script><script src="/nosniff"></script>
      <button onclick="import('/dynamic').catch(() => {})">More</button>`),
  );
  await failsCheck(agent);
  assert.match(
    await agent("click", "button"),
    /^request failed: GET .*dynamic: its MIME type is "text\/plain"/m,
  );
  const needs = (what, type = "text/plain") => `Failed to load: its MIME type is "${type}", and ${what}`;
  assert.deepEqual(await errorsByName(agent), {
    module: needs("a module script needs a JavaScript one"),
    nested: needs("a module script needs a JavaScript one"),
    dynamic: needs("a module script needs a JavaScript one"),
    nosniff: needs("with nosniff a script needs a JavaScript one"),
    "strict.css": needs("with nosniff a style sheet needs text/css"),
    "fallback.css": needs("a style sheet needs text/css", "text/html"),
  });
  assert.deepEqual(server.reports("ran"), ["classic", "crossorigin"]);
  assert.match(await agent("network", "--failed"), /200 GET .*module - refused: its MIME type/);
});

test("a script that is refused from the cache, or for its integrity, still fails the check", async () => {
  answering("/kept", { "content-type": "text/plain", "cache-control": "max-age=600" }, "1");
  answering("/signed", { "content-type": "text/javascript" }, "1");
  const cached = () => server.page(`<script type="module" src="/kept"></script>`);
  const agent = await rig.session(cached());
  for (const url of [
    cached(),
    server.page(`<script src="/signed" integrity="sha256-${"A".repeat(43)}="></script>`),
  ]) {
    await agent("navigate", url);
    assert.match((await failsCheck(agent)).message, /Failed to load/);
  }
});

test("an error that no action caused is told once, by the next navigation or check", async () => {
  const data = server.held("{}");
  const agent = await rig.session();
  const page = server.page(`<p>Loading</p><script>fetch("${data.url}").then(() => null.people)</script>
    <script>throw Error("at the start")</script>`);
  assert.match(await agent("navigate", page), /^note: the page has thrown "Uncaught Error: at the start/m);
  assert.doesNotMatch(await agent("wait", "--text", "Loading"), /thrown/);
  data.release();
  await until(async () => /has thrown .*people/.test(await agent("wait", "--text", "Loading")));
  assert.doesNotMatch(await agent("assert", "--text", "Loading"), /thrown/);
});

test("mixed content is named", async (t) => {
  const pem = execFileSync(
    "openssl",
    "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=localhost".split(" "),
    { stdio: "pipe" },
  );
  const page = `<!doctype html><script src="http://example.com/script"></script><link rel="stylesheet" href="http://example.com/sheet.css">
    <iframe src="http://example.com/frame"></iframe><script src="${server.url("/report.js")}"></script>
    <button onclick="fetch('http://example.com/api', { method: 'POST' }).catch(() => {})">Save</button>
    <script>try { new WebSocket("ws://example.com/socket") } catch {}</script>`;
  const secure = createServer({ key: pem, cert: pem }, (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(page),
  );
  await once(secure.listen(0, "127.0.0.1"), "listening");
  t.after(() => secure.close().closeAllConnections());
  const host = `localhost:${secure.address().port}`;
  const trusting = isFirefox && (await rig.addBrowser({ certificates: { [host]: pem } }));
  const agent = await rig.session(`https://${host}/`, ...(trusting ? ["--browser", trusting.id] : []));
  await failsCheck(agent);
  assert.match(
    await agent("click", "button"),
    /^request failed: POST http:\/\/example.com\/api: .*mixed content/m,
  );
  const named = async () =>
    (await errors(agent)).map(({ url, text }) => [url.split("/").pop(), /mixed content/.test(text)]).sort();
  await eventually(
    named,
    ["api", "frame", "script", "sheet.css", "socket"].map((name) => [name, true]),
  );
  await until(() => server.requests.some((it) => it.url === "/report.js"));
  assert.deepEqual(
    server.requests.filter((it) => ["/api", "/frame", "/script"].includes(it.url)),
    [],
  );
});
