import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { eventually, freePort, startRig, until } from "../../support/index.js";
import { validateHar } from "../developing/packages/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

const SECRETS = /k3yk3y|t0k3nt0k3n|c00kie|fr3shc00kie|hunter22/;
const answering = (pathname, status, body = "", headers = {}) =>
  server.route(pathname, (_, response) =>
    response.writeHead(status, { "content-type": "text/plain", ...headers }).end(body),
  );
const entries = async (agent, ...flags) => (await agent.json("network", ...flags)).entries ?? [];
const paths = async (agent, ...flags) =>
  (await entries(agent, ...flags)).map((it) => new URL(it.url).pathname);
const matching = (agent, pattern, ...flags) =>
  until(async () => {
    const printed = await agent("network", ...flags);
    assert.match(printed, pattern);
    return printed;
  });

/** A page that signs in with every kind of credential, and then fails to order. */
function shop() {
  server.route("/orders", async (request, response) => {
    const headers = { "content-type": "application/json", "set-cookie": "sid=fr3shc00kie; Path=/; HttpOnly" };
    const echo = request.headers.authorization.slice("Bearer ".length);
    response
      .writeHead(422, headers)
      .end(JSON.stringify({ error: "out of kale", echo, got: await text(request) }));
  });
  const script = `fetch("/orders?list[]=1&token=t0k3nt0k3n9f2c", { method: "POST", body: '{"item":"kale","password":"hunter22"}',
    headers: { authorization: "Bearer 77t0k3nt0k3n81aa", "x-api-key": "k3yk3y", "x-shop": "north" } })
    .then((it) => report("ordered", it.status))`;
  return server.page(`<script>${script}</script>`, {
    headers: { "set-cookie": "sid=c00kie; Path=/; HttpOnly" },
  });
}

test("filters choose by URL, status, type and failure, and a bad one is refused", async () => {
  const [slow, dead] = [server.slow(300), `http://127.0.0.1:${await freePort()}/dead`];
  const urls = [answering("/api/gone", 404), answering("/api/broken", 503), slow, dead];
  const agent = await rig.session(
    server.page(`<img src="/none.png"><script>(async () => {
      for (const url of ${JSON.stringify(urls)}) await fetch(url).then((it) => it.text(), () => {});
    })()</script>`),
  );
  await matching(agent, /FAILED GET .*dead - net::ERR_CONNECTION_REFUSED \d+ms/);
  assert.deepEqual(await paths(agent, "--url", "/api/*o"), ["/api/gone", "/api/broken"]);
  assert.deepEqual(await paths(agent, "--status", "5xx"), ["/api/broken"]);
  assert.deepEqual(await paths(agent, "--status", "404,503", "--type", "xhr"), ["/api/gone", "/api/broken"]);
  assert.deepEqual(await paths(agent, "--failed", "--type", "fetch", "--limit", 2), ["/api/broken", "/dead"]);
  // Firefox asks twice for a picture that is missing.
  const pictures = server.requests.map((it) => it.url).filter((url) => url === "/none.png");
  assert.ok(pictures.length > 0);
  assert.deepEqual(await paths(agent, "--type", "image", "--url", "png"), pictures);
  const [timed] = await entries(agent, "--url", slow);
  assert.ok(timed.duration_ms >= 295, JSON.stringify(timed));
  for (const bad of [["--status", "4"], ["kale"], [9999], ["p9999"]])
    await agent.fails("invalid_argument", "network", ...bad);
});

test("a request that does not end is pending, and is not missed when it does", async () => {
  const held = server.held("at last");
  let streaming;
  const stream = server.route("/stream", (request, response) => {
    streaming = response;
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: one\n\n");
    request.socket.on("close", () => server.requests.push({ url: "closed" }));
  });
  const agent = await rig.session(
    server.page(`<script>fetch("${held.url}", { method: "POST", body: "patience" });
      fetch("${stream}").then((it) => { window.reader = it.body.getReader() })</script>`),
  );
  const listed = await matching(
    agent,
    /200 GET .*stream [\d.]+m?s \[still receiving\]\n(.*\n)*#p\d+ PENDING POST/,
  );
  const [, id] = /^#(p\d+) PENDING/m.exec(listed);
  assert.match(await agent("network", id), /PENDING.*request: "patience"/s);
  const before = await agent.json("network", "--status", "pending");
  assert.deepEqual([before.entries, before.pending.map((it) => it.url)], [undefined, [held.url]]);
  const answered = ["assert", "--response", `POST ${held.url}`, "--since", before.next_since];
  const early = await agent.fails("assertion_failed", ...answered, "--timeout", "300ms");
  assert.match(early.message, /still pending/);

  held.release();
  await agent(...answered);
  const after = await agent.json("network", "--since", before.next_since, "--type", "fetch");
  assert.deepEqual([after.entries.map((it) => it.request_id), after.pending], [[id], undefined]);
  await matching(agent, /response: "at last"/, id);

  // Our copy of a stream must not keep it open.
  await agent("evaluate", "reader.cancel()");
  await matching(agent, /response: "data: one\\n\\n…"/, (await entries(agent, "--url", stream))[0].sequence);
  // Firefox notices that nobody reads a stream only when more comes.
  await until(() => server.requests.some((it) => it.url === "closed") || void streaming.write(":\n\n"));
  await agent("evaluate", `void fetch("${server.held().url}")`);
  await agent("navigate", server.page(""));
  assert.doesNotMatch(await agent("network"), /PENDING|still receiving/);
});

test("a body that the page cancels is called off, and one that the server drops has failed", async () => {
  const endless = server.route("/endless", (_, response) => {
    const more = () => response.destroyed || response.write("x".repeat(65_536), more);
    more();
  });
  const dropped = server.route("/dropped", (_, response) => {
    response.writeHead(200, { "content-type": "text/plain", "content-length": 9000 });
    response.write("x".repeat(4000), () => response.socket.end());
  });
  // Which of two errors Chromium gives for a cancelled body is chance, so there are many.
  const agent = await rig.session(
    server.page(`<script type="module">
      for (let n = 0; n < 20; n++) await (await fetch("${endless}?" + n)).body.cancel();
      (await fetch("${dropped}")).text().catch(() => {});
    </script>`),
  );
  await matching(agent, /FAILED GET \S+dropped - net::ERR_(?!ABORTED)/);
  const printed = await agent("console");
  assert.match(printed, /dropped/);
  assert.doesNotMatch(printed, /endless/);
});

test("one request has its headers, timing and bodies from the start, and no credential", async (t) => {
  const agent = await rig.session(shop());
  await server.reported("ordered", 422);
  const [{ sequence, request_body }] = await entries(agent, "--url", "/orders");
  assert.equal(request_body, undefined);
  const shown = await matching(agent, /response: .*out of kale/, sequence);
  for (const line of [
    /^ {2}timing: blocked \d+ms, waiting/m,
    /^ {2}> authorization: Bearer •••$/im,
    /^ {2}> x-api-key: •••$/m,
    /^ {2}> x-shop: north$/m,
    /^ {2}> cookie: sid=•••$/im,
    /^ {2}< set-cookie: sid=•••; Path=\/; HttpOnly$/m,
    /^ {2}request: .*kale/m,
  ])
    assert.match(shown, line);
  assert.doesNotMatch(shown + (await agent("network", sequence, "--json")), SECRETS);
  assert.deepEqual(await paths(agent, "--url", "token=t0k"), []);
  assert.equal(server.requests.filter((it) => it.url.startsWith("/orders")).length, 1);

  const client = await stdioClient(rig, t);
  const asked = { action: "network", session: agent.id, takeover: true };
  assert.match(await client.text("console", { ...asked, request: sequence }), /x-shop: north/);
  await client.fails("invalid_argument", "console", { ...asked, har: "no.har" });
});

test("like requests keep their own bodies, as does a form; another site's wait for --bodies", async () => {
  server.route("/echo", async (request, response) => {
    const body = await text(request);
    setTimeout(
      () => response.writeHead(200, { "content-type": "text/plain" }).end(`re: ${body}`),
      body === "a" ? 200 : 0,
    );
  });
  const page =
    server.page(`<form method="post" action="/echo"><input name="crop" value="kale"><button>Send</button></form>
    <script>for (const body of "abc") fetch("/echo", { method: "POST", body })</script>`);
  const agent = await rig.session(page);
  const bodies = async (...flags) =>
    (await entries(agent, "--bodies", "--url", "/echo", ...flags))
      .map((it) => [it.request_body, it.response_body])
      .sort();
  await eventually(
    bodies,
    [..."abc"].map((it) => [it, `re: ${it}`]),
  );
  await agent("click", "button");
  assert.deepEqual(await bodies("--type", "document"), [["crop=kale", undefined]]);

  const visitor = await rig.session(`http://example.com${new URL(page).pathname}`);
  const [first] = await until(async () => {
    const found = await entries(visitor, "--url", "/echo");
    return found.length === 3 && found;
  });
  const shown = await visitor("network", first.sequence);
  assert.match(shown, /^note: bodies are not kept on this site until/m);
  assert.doesNotMatch(shown, /request:|response:/);
});

test("a WebSocket is listed with its state and its latest messages", async (t) => {
  const sockets = createServer().on("upgrade", (request, socket) => {
    t.after(() => socket.destroy());
    if (request.url === "/refused") return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash("sha1").update(key).digest("base64");
    socket.write(
      `HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    // A text frame for a text frame, and then a close frame with the code 1000.
    socket.on("data", ([first]) =>
      first === 0x81
        ? socket.write(Buffer.from("\x81\x04pong", "latin1"))
        : socket.end(Buffer.from([0x88, 2, 3, 232])),
    );
  });
  await once(sockets.listen(0, "127.0.0.1"), "listening");
  t.after(() => sockets.close());
  const base = `ws://127.0.0.1:${sockets.address().port}`;
  const agent = await rig.session(
    server.page(`<script>class Chat extends WebSocket {}
      const socket = new Chat("${base}/chat"); new WebSocket("${base}/refused");
      socket.onopen = () => socket.send("ping");
      socket.onmessage = ({ data }) => report("heard", [data, socket instanceof Chat, WebSocket.OPEN])</script>`),
  );
  await server.reported("heard", ["pong", true, 1]);
  const listed = await matching(agent, /FAILED GET ws:.*refused/, "--type", "websocket");
  const [, id] = /^#(\d+) 101 GET ws:.*chat .* \[open\]$/m.exec(listed);
  await agent("assert", "--network-idle");
  await agent("evaluate", "socket.close()");
  await matching(agent, /\[closed 1000\].*\n {2}sent: "ping"\n {2}received: "pong"/s, id);
});

test("a service worker's answers are listed as the worker's, and what it lets through is not", async () => {
  answering(
    "/app/sw.js",
    200,
    `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
    const own = (body, status, type) => new Response(body, { status, headers: { "content-type": type } });
    onfetch = (event) => {
      const name = event.request.url.split("/").pop();
      if (name === "cart") event.respondWith(own("no cart", 500, "text/plain"));
      if (name === "own.js") event.respondWith(own("report('ran')", 200, "text/javascript"));
      if (name === "offline") event.respondWith(own("<script src=/report.js></script><script src=own.js></script>", 200, "text/html"));
      if (name === "stuck") event.respondWith(new Promise(() => {}));
    }`,
    { "content-type": "text/javascript" },
  );
  answering("/app/through", 200);
  const page = `<button onclick="fetch('cart', { method: 'PUT', body: 'kale' }); fetch('through')">Load</button>
    <script>navigator.serviceWorker.register("sw.js"); navigator.serviceWorker.oncontrollerchange = () => report("controlled")</script>`;
  const agent = await rig.session(server.page(page, { path: "/app/" }));
  await server.reported("controlled");
  assert.match(
    await agent("click", "button"),
    /^request failed: PUT .*cart: status 500 \[service worker\]$/m,
  );
  assert.match(await agent("assert", "--response", "PUT /cart 500", "--json"), /\[service worker\]/);
  const [cart] = await entries(agent, "--url", "/cart");
  await matching(
    agent,
    /< content-type: text\/plain\n {2}request: "kale"\n {2}response: "no cart"/,
    cart.sequence,
  );
  assert.deepEqual(
    (await entries(agent, "--url", "through")).map((it) => it.answered_by),
    [undefined],
  );
  await agent("evaluate", "void fetch('stuck')");
  await matching(agent, /PENDING GET .*stuck/);
  assert.match(await agent("console"), /^note: console calls are not seen in the service worker/m);

  await agent("navigate", server.url("/app/offline"));
  await server.reported("ran");
  await matching(
    agent,
    /200 GET .*offline \d+ms \[service worker\]\n(.*\n)*.*200 GET .*own.js \d+ms \[service worker\]/,
  );
  await agent("evidence", "--out", "proof");
  const saved = (name) => readFileSync(path.join(rig.dir, "proof", name), "utf8");
  assert.equal(
    JSON.parse(saved("network.json")).entries.find((it) => it.url === cart.url).answered_by,
    "service_worker",
  );
  assert.match(saved("report.html"), /\[service worker\]/);
});

test("a HAR is valid for another party's reader, and masked", async () => {
  const agent = await rig.session(shop());
  await server.reported("ordered", 422);
  const [moved, held] = [answering("/moved", 302, "", { location: "/missing" }), server.held()];
  await agent(
    "evaluate",
    `const form = new FormData(); form.set("crop", "kale"); fetch("${held.url}");
     await fetch("${moved}", { method: "POST", body: form }); await fetch("${server.otherSite("/missing")}").catch(() => {})`,
  );
  await matching(agent, /out of kale/, "--bodies");
  assert.match(await agent("network", "--har", "shop.har"), /^network ok requests=\d+ har=.*shop\.har$/m);
  const file = readFileSync(path.join(rig.dir, "shop.har"), "utf8");
  const { log } = await validateHar(JSON.parse(file));
  assert.doesNotMatch(file, SECRETS);
  const entry = (part) => log.entries.find((it) => it.request.url.includes(part));
  const { request, response } = entry("/orders");
  assert.deepEqual(
    [
      request.queryString,
      request.cookies,
      JSON.parse(request.postData.text).item,
      JSON.parse(response.content.text).error,
    ],
    [
      [
        { name: "list[]", value: "1" },
        { name: "token", value: "•••" },
      ],
      [{ name: "sid", value: "•••" }],
      "kale",
      "out of kale",
    ],
  );
  assert.deepEqual(
    [entry(moved).response.redirectURL, entry(moved).request.postData.params, entry(held.url).comment],
    ["/missing", [{ name: "crop", value: "kale" }], "pending"],
  );
  assert.match(entry("localhost").comment, /^CORS/);

  assert.equal((await agent.json("network", "--status", 422, "--har", "one.har")).har.requests, 1);
  assert.notEqual((await agent.run("network", "--har", "no/such/folder.har")).code, 0);
  await agent.fails("invalid_argument", "network", "--status", "bad", "--har", "bad.har");
  assert.ok(!existsSync(path.join(rig.dir, "bad.har")));
});
