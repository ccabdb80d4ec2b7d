import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import test from "node:test";
import { startRig, until } from "../../support/index.js";
import { reads } from "../../support/person/panel.js";

const rig = await startRig({ covered: true });
const { server, person } = rig;

const script = (pathname, code) =>
  server.route(pathname, (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end(code),
  );
server.route("/data", (_, response) => response.writeHead(200, { "cache-control": "no-store" }).end("real"));
const dataRequests = () => server.requests.map(({ url }) => url).filter((url) => url.startsWith("/data"));

/** Accepts WebSockets, and says nothing on them. */
async function socketServer(t) {
  const sockets = [];
  const http = createServer().on("upgrade", ({ headers }, socket) => {
    const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash("sha1").update(key).digest("base64");
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    sockets.push(socket.on("data", () => socket.end()).on("error", () => {}));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    http.close();
    for (const socket of sockets) socket.destroy();
  });
  return { sockets, url: `ws://127.0.0.1:${http.address().port}` };
}

test("offline fails every kind of request of one tab, and the page hears of it", async (t) => {
  const { sockets, url } = await socketServer(t);
  script(
    "/worker.js",
    "onmessage = () => fetch('/data?worker').then(() => postMessage('ok'), () => postMessage('failed'))",
  );
  const page = server.page(`<button onclick="fetch('/data?click')">Load</button><script>
    const [worker, socket, heard] = [new Worker("/worker.js"), new WebSocket("${url}"), []];
    socket.onopen = () => report("open");
    socket.onclose = () => heard.push("closed");
    onoffline = () => heard.push("offline " + navigator.onLine);
    ononline = () => fetch("/data?back").then(() => report("online", navigator.onLine));
    const ends = (it) => new Promise((resolve) => { it.onload = it.onopen = () => resolve("ok"); it.onerror = () => resolve("failed"); });
    const element = (tag) => document.body.appendChild(Object.assign(document.createElement(tag), { src: "/data?" + tag }));
    function tryAll() {
      const xhr = new XMLHttpRequest();
      xhr.open("GET", "/data?xhr");
      xhr.send();
      navigator.sendBeacon("/data?beacon");
      element("iframe");
      worker.postMessage(0);
      return Promise.all([fetch("/data?fetch").then(() => "ok", () => "failed"), ends(xhr), ends(element("img")), ends(element("script")),
        ends(new EventSource("/data?events")), ends(new WebSocket("${url}")), new Promise((resolve) => { worker.onmessage = (it) => resolve(it.data); })]);
    }</script>`);
  const agent = await rig.session(page);
  await server.reported("open");
  assert.match(await agent("emulate", "--offline"), /^emulate ok tab=\d+ offline=true$/);
  assert.deepEqual((await agent.json("evaluate", "tryAll()")).value, Array(7).fill("failed"));
  assert.deepEqual((await agent.json("evaluate", "heard")).value, ["offline false", "closed"]);
  assert.match(await agent("click", "button"), /request failed: GET \S+ net::ERR_INTERNET_DISCONNECTED/);
  assert.match(await agent("assert", "--text", "Load"), /while `emulate --offline` was in force/);
  assert.deepEqual([dataRequests(), sockets.length], [[], 1]);

  await person.openTab(
    server.page("<script>fetch('/data?theirs').then(() => report('theirs', navigator.onLine))</script>"),
  );
  await server.reported("theirs", true);
  await agent("emulate", "--online");
  await server.reported("online", true);

  await agent("emulate", "--offline");
  assert.match((await agent.fails("navigation_failed", "reload")).hint, /emulate --online/);
  await agent("emulate", "--off");
  await agent("reload");
  await agent("assert", "--text", "Load");
});

test("a borrowed tab goes offline only with scripts, and is online when it is returned", async () => {
  const tab = await person.openTab(
    server.page(`<p>Mail<script>ononline = () => fetch("/data").then(() => report("online"))</script>`),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await agent.fails("scripts_not_lent", "emulate", "--offline");
  await agent.fails("scripts_not_lent", "storage", "clear");
  const asking = agent.start("tab", "borrow", tab.id, "--scripts");
  await person.review(asking);
  await reads(person, "asks to run scripts");
  await person.press("alt+s");
  await person.allow(asking);
  await asking.json();
  await agent("emulate", "--offline");
  await agent("session", "stop");
  await server.reported("online");
});

const WORKER = `oninstall = (it) => it.waitUntil(caches.open("shell").then((cache) => cache.addAll(["/app/", "/report.js"])));
  onactivate = (it) => it.waitUntil(clients.claim());
  onfetch = (it) => it.respondWith(fetch(it.request).catch(async () => (await caches.match(it.request)) ?? new Response("from the worker")));`;
script("/app/worker.js", WORKER);
const app = server.page(
  `<button onclick="fetch('/data').then((it) => it.text()).then((text) => { out.textContent = text + ' ' + navigator.onLine })">Load</button><p id=out></p>
  <script>navigator.serviceWorker.register("worker.js").catch(() => {}); navigator.serviceWorker.ready.then(() => report("ready"))</script>`,
  { path: "/app/" },
);

test("a service worker is offline too, unless another tab may need it", async () => {
  const agent = await rig.session(app);
  await server.reported("ready");
  await agent("emulate", "--offline");
  await agent("reload");
  await agent("click", "button", "--expect", "text=from the worker false");
  assert.deepEqual(dataRequests(), []);

  await person.openTab(server.page("<p>Theirs"));
  assert.match(await agent("emulate", "--offline"), /not applied: offline for a service or shared worker/);
  await agent("click", "button", "--expect", "text=real false");
});

const STORED = `({ local: localStorage.length, session: sessionStorage.length, databases: (await indexedDB.databases()).length,
  caches: (await caches.keys()).length, workers: (await navigator.serviceWorker.getRegistrations()).length,
  files: (await Array.fromAsync((await navigator.storage.getDirectory()).keys())).length, cookie: document.cookie.length > 0 })`;
const stored = async (agent) => (await agent.json("evaluate", STORED)).value;

test("storage clear empties one origin, and keeps cookies", async () => {
  const neighbour = await rig.session(
    server.otherSite(server.page("<script>localStorage.kept = 1</script>")),
  );
  const agent = await rig.session(app);
  await server.reported("ready");
  await agent(
    "evaluate",
    `localStorage.a = sessionStorage.b = 1; document.cookie = "c=1; path=/";
    await (await navigator.storage.getDirectory()).getFileHandle("f", { create: true });
    const open = (name) => new Promise((resolve) => { indexedDB.open(name).onsuccess = (it) => resolve(it.target.result); });
    (await open("closed")).close();
    onunload = () => {}; // Firefox would keep it open in the back/forward cache.
    window.held = await open("held")`,
  );
  assert.match(
    await agent("storage", "clear"),
    /local_storage=1 session_storage=1 databases=1 caches=1 service_workers=1 files=1 pending_databases=1\nnote: a database that is open/,
  );
  await agent("navigate", server.page("<p>Plain"));
  const empty = { local: 0, session: 0, databases: 0, caches: 0, workers: 0, files: 0, cookie: true };
  await until(async () => assert.deepEqual(await stored(agent), empty) ?? true);
  assert.equal((await stored(neighbour)).local, 1);
});

test("storage clear asks first if the person has the site open, and refuses what is not on loopback", async () => {
  const page = server.page("<script>localStorage.draft = 'theirs'</script>");
  await person.openTab(page);
  const agent = await rig.session(page);
  const denied = agent.start("storage", "clear");
  await person.deny(denied);
  assert.equal((await denied.fails("user_denied")).data.effect_state, "none");
  assert.equal((await stored(agent)).local, 1);
  const allowed = agent.start("storage", "clear");
  await person.allow(allowed);
  assert.equal((await allowed.json()).local_storage, 1);

  await agent("navigate", `http://example.com${new URL(page).pathname}`);
  await agent.fails("not_loopback", "storage", "clear");
  assert.equal(await agent("evaluate", "localStorage.draft"), "theirs");
});
