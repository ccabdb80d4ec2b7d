import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, startRig, until } from "../../support/index.js";

// Both browsers try HTTPS first for real people.
const rig = await startRig({ prefs: { "dom.security.https_first": true } });
const { server, witness } = rig;

const heading = (text) => server.page(`<h1>${text}</h1>`);
const shown = async (agent, text) => assert.ok((await agent("observe")).includes(text), text);

test("navigate waits for the load and says where it ended", async () => {
  const agent = await rig.session();
  const end = server.otherSite(heading("Arrived"));
  const url = server.route("/moved", (_, response) => response.writeHead(302, { location: end }).end());
  const result = await agent.json("navigate", url);
  const { tab_id, rung, liveness, changes } = result;
  const where = { tab_id, rung, liveness, ...agent.browserFields };
  assert.deepEqual(result, { reached: "load", url, final_url: end, changes, ...where });
  assert.match(changes, /^@page .*\n {2}heading "Arrived"/);
  await shown(agent, "Arrived");
  assert.equal(await agent("navigate", end), `tab=${result.tab_id} reached=load\nurl=${end}\n${changes}`);
});

test("an error status is reported, and its page can be read", async () => {
  const agent = await rig.session();
  const result = await agent.json("navigate", server.page("<h1>No such order</h1>", { status: 404 }));
  assert.equal(result.status, 404);
  await shown(agent, "No such order");
});

test("commit does not wait for the document, nor domcontentloaded for its images", async () => {
  const agent = await rig.session();
  const parsing = server.page(`<script src="${server.held("", "text/javascript").url}"></script>`);
  assert.equal((await agent.json("navigate", parsing, "--wait-until", "commit")).reached, "commit");
  const loading = server.page(`<h1>Parsed</h1><img src="${server.held().url}" alt="">`);
  const { reached } = await agent.json("navigate", loading, "--wait-until", "domcontentloaded");
  assert.equal(reached, "domcontentloaded");
  await shown(agent, "Parsed");
});

test("networkidle waits for a request that outlasts the load", async () => {
  const agent = await rig.session();
  const data = server.slow(1200, "Fresh data");
  const url = server.page(`<body><script>
    fetch("${data}").then((response) => response.text()).then((text) => document.body.append(text));
  </script>`);
  assert.equal((await agent.json("navigate", url, "--wait-until", "networkidle")).reached, "networkidle");
  await shown(agent, "Fresh data");
});

test("a load that outlasts --timeout exits 4, and what has arrived can be read", async () => {
  const agent = await rig.session();
  const image = server.held();
  const url = server.page(`<h1>Half there</h1><img src="${image.url}" alt="">`);
  const error = await agent.fails("navigation_timeout", "navigate", url, "--timeout", "1s");
  assert.deepEqual([error.code, error.exit_code], ["timeout", 4]);
  await image.requested();
  await shown(agent, "Half there");
});

test("a server that never answers does not block the next navigation", async () => {
  const agent = await rig.session();
  await agent.fails("navigation_timeout", "navigate", server.held().url, "--timeout", "500ms");
  await agent("navigate", heading("Next"));
  await shown(agent, "Next");
});

test("a killed client frees its tab", async () => {
  const agent = await rig.session();
  const never = server.held();
  const call = agent.start("navigate", never.url, "--timeout", "2m");
  await never.requested();
  await call.kill();
  await agent("navigate", heading("Next"));
  await shown(agent, "Next");
});

test("back and forward walk the history, in both spellings", async () => {
  const [one, two] = [heading("One"), server.otherSite(heading("Two"))];
  const agent = await rig.session(one);
  await agent("navigate", two);
  const steps = [
    [["navigate-back"], two, one, "One"],
    [["navigate-forward"], one, two, "Two"],
    [["navigate", "back"], two, one, "One"],
    [["navigate", "forward"], one, two, "Two"],
  ];
  for (const [command, from, to, text] of steps) {
    const { previous_url, final_url, reached } = await agent.json(...command);
    assert.deepEqual([previous_url, final_url, reached], [from, to, "load"]);
    await shown(agent, text);
  }
  await agent.fails("no_history_entry", "navigate-forward");
});

test("back works after following a link, and within a page", async () => {
  const start = server.page(`<a href="${heading("Two")}">Next</a> <a href="#end">End</a><p id="end">One`);
  const agent = await rig.session(start);
  await agent("click", await agent.ref("link", "Next"));
  await shown(agent, "Two");
  assert.equal((await agent.json("navigate-back")).final_url, start);
  assert.equal((await agent.json("navigate", `${start}#end`)).final_url, `${start}#end`);
  assert.equal((await agent.json("navigate-back")).final_url, start);
});

test("reload loads the page again, and --hard bypasses the cache", async () => {
  let loads = 0;
  const script = server.route("/cached.js", (_, response) => {
    response.writeHead(200, { "content-type": "text/javascript", "cache-control": "max-age=3600" });
    response.end(`document.body.append("script ${++loads} at " + performance.timeOrigin)`);
  });
  const agent = await rig.session(server.page(`<body><script src="${script}"></script>`));
  const before = await agent("observe");
  assert.match(await agent("reload"), /^reload: tab=\d+ reached=load/);
  assert.notEqual(await agent("observe"), before);
  await shown(agent, "script 1");
  await agent("reload", "--hard");
  await shown(agent, "script 2");
});

test("wait-for-navigation sees the navigation that a click began, even once it has ended", async () => {
  const next = heading("Arrived");
  const agent = await rig.session(server.page(`<a href="${next}">Go</a>`));
  const { tab_id } = await agent.json("click", "a");
  await until(async () => (await witness.tabs.get(tab_id)).url === next);
  const { reached, final_url } = await agent.json("wait-for-navigation");
  assert.deepEqual([reached, final_url], ["load", next]);
});

test("wait-for-navigation waits for one that the page starts later", async () => {
  const [signal, next] = [server.held(), heading("Arrived")];
  const agent = await rig.session(
    server.page(`<button onclick="setTimeout(go, 1500)">Go</button>
    <script>const go = () => fetch("${signal.url}").then(() => location.assign("${next}"))</script>`),
  );
  await agent("click", "button");
  const waiting = agent.start("wait-for-navigation");
  await signal.requested();
  assert.ok(waiting.running);
  signal.release();
  assert.equal((await waiting.json()).final_url, next);
});

test("wait-for-navigation exits 4 when none comes", async () => {
  const agent = await rig.session(server.page("<button>Idle</button>"));
  await agent("click", "button");
  const error = await agent.fails("navigation_timeout", "wait-for-navigation", "--timeout", "500ms");
  assert.equal(error.exit_code, 4);
});

test("a URL needs no scheme", async () => {
  const agent = await rig.session();
  const local = server.otherSite(heading("Local"));
  const { tab_id, final_url } = await agent.json("navigate", local.replace("http://", ""));
  assert.equal(final_url, local);
  // The rig leads this name to the fixture server, which speaks no TLS.
  await agent.fails("navigation_failed", "navigate", "example.com");
  await until(async () => (await witness.tabs.get(tab_id)).url === "https://example.com/");
});

test("a page over plain HTTP has the hooks before its first script, and JSON can be read", async () => {
  const url = new URL(server.page(`<script>report("asked", confirm("Sure?"))</script>`));
  const agent = await rig.session();
  await agent("navigate", `http://example.com${url.pathname}`, "--dialog", "accept");
  await server.reported("asked", true);
  const api = server.route("/crops", (_, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end('{"crop":"céleri"}'),
  );
  await agent("navigate", api);
  assert.match(await agent("read"), /"crop": ?"céleri"/);
});

// From an error page, Chrome's own Back skips the entries that no real click made.
if (isFirefox) {
  test("back from a load that a rule stopped leads to the page before", async () => {
    const start = heading("Start");
    const agent = await rig.session(start);
    await agent("emulate", "--offline");
    await agent.fails("navigation_failed", "navigate", heading("Never"));
    await agent.fails("page_not_scriptable", "observe");
    await agent("emulate", "--online");
    assert.equal((await agent.json("navigate", "back")).final_url, start);
    await shown(agent, "Start");
  });
}
