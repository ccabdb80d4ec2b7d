import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox } from "../../support/browser/browser.js";
import { eventually, freePort, reloadExtension, STRICT_CSP, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server, person, witness, bsk } = rig;

const entries = async (agent, ...args) => (await agent.json(...args)).entries ?? [];
const texts = async (agent, ...flags) =>
  (await entries(agent, "console", ...flags)).map((entry) => entry.text);
const evaluated = async (agent, code, ...flags) => (await agent.json("evaluate", code, ...flags)).value;

test("the console has every frame's messages, from the first script on and across navigation", async () => {
  const frame = server.otherSite(server.page(`<script>console.warn("in frame")</script>`));
  const url = server.page(`<script>function boot() { console.log("%s has %d", "cart", 2, { a: [1] }) }
    boot(); Promise.reject(new Error("lost")); null.x</script><iframe src="${frame}"></iframe>`);
  const agent = await rig.session(url);
  await until(async () => (await texts(agent)).length === 4);
  await agent("navigate", server.page(`<script>console.error("one\\n#9 log console two\\x1b[2J")</script>`));
  const all = await entries(agent, "console", "--include-stack");
  assert.deepEqual(
    all
      .map(({ level, kind, text }) => `${level} ${kind} ${text.slice(0, 33)}`)
      .slice(0, 4)
      .sort(),
    [
      "error exception Uncaught (in promise) Error: lost",
      `error exception Uncaught TypeError: ${isFirefox ? "can't access " : "Cannot read p"}`,
      'log console cart has 2 {"a":[1]}',
      "warning console in frame",
    ],
  );
  const logged = all.find((entry) => entry.level === "log");
  assert.deepEqual([logged.url, logged.line, logged.stack_trace[0].function_name], [url, 1, "boot"]);
  const plain = await agent("console", "--since", 4);
  assert.match(plain, /^page load: http.*\n#5 error console \[http.*:1:\d+\] one\n {2}#9/);
  assert.ok(!plain.includes("\x1b"));
});

test("a logging loop is bounded, and its error is kept", async () => {
  const agent = await rig.session(
    server.page(`<script>console.error("first"); for (let i = 0; i < 20000; i++) console.log(i)</script>`),
  );
  const oldest = await agent.json("console", "--since", 0, "--limit", 1000);
  assert.deepEqual([oldest.entries.length, oldest.next_since, oldest.truncated], [200, 200, true]);
  assert.match(oldest.entries[0].text, /entries were dropped/);
  assert.equal(oldest.entries[1].text, "first");
  assert.equal((await texts(agent)).at(-1), "19999");
  await agent("evaluate", `console.log("x".repeat(1e7))`);
  const [long] = await entries(agent, "console", "--limit", 1, "--max-text-chars", 99999);
  assert.deepEqual([long.text.length, long.truncated], [4097, true]);
});

test("the network log has responses and failures, and bodies only when asked", async () => {
  const api = server.route("/api", (_, response) => {
    const headers = { "content-type": "application/json; charset=utf-8", "x-private": "hush-4f9a81c2d7e6" };
    response.writeHead(201, headers).end(`{"id":7,"token":"hush-4f9a81c2d7e6"}`);
  });
  const moved = server.route("/moved", (_, response) =>
    response.writeHead(302, { location: "/missing" }).end(),
  );
  const dead = `http://127.0.0.1:${await freePort()}/`;
  const url = server.page(`<script>window.done = (async () => {
    await (await fetch("${api}", { method: "POST", body: "q=kale&password=hush-4f9a81c2d7e6" })).json();
    await new Promise((onloadend) => {
      const request = Object.assign(new XMLHttpRequest(), { onloadend });
      request.open("PUT", "${api}");
      request.send("by xhr");
    });
    await fetch("${moved}");
    await fetch("${dead}").catch(() => {});
  })()</script>`);
  const agent = await rig.session(url);
  const plain = await until(async () => (await agent("network")).match(/^.*FAILED.*$/s)?.[0]);
  for (const line of [
    `200 GET ${url}`,
    `201 POST ${api}`,
    `302 GET ${moved}`,
    `GET ${dead} - net::ERR_CONNECTION_REFUSED`,
  ])
    assert.ok(plain.includes(line), plain);
  assert.ok((await texts(agent)).includes("Failed to load: status 404"));
  const before = await agent.json("network", "--bodies");
  const post = before.entries.find((entry) => entry.method === "POST");
  assert.deepEqual([post.mime_type, post.status_text], ["application/json", "Created"]);

  await agent("reload");
  const bodies = async () =>
    (await entries(agent, "network", "--bodies", "--since", before.next_since))
      .filter((entry) => entry.url === api)
      .map((entry) => [entry.request_body, entry.response_body]);
  const answer = `{"id":7,"token":"•••"}`;
  await eventually(bodies, [
    ["q=kale&password=•••", answer],
    ["by xhr", answer],
  ]);
  assert.doesNotMatch(await agent("network", "--json"), /hush-4f9a81c2d7e6|_body/);
});

/** What holds by either way of running code. */
async function assertEvaluates(agent) {
  for (const [code, value] of [
    ["typeof report", "function"],
    ["{ a: 1 }", { a: 1 }],
    ["const a = 2; // b; c\na * 3;", 6],
    ["const b = await Promise.resolve(4)\nb + 1", 5],
    ["if (true) return 'early'; 2", "early"],
    ["Promise.resolve(new Set([1n, NaN]))", ["1n", "NaN"]],
    ["const o = { p: document.createElement('p') }; o.o = o; o", { p: "<p></p>", o: "[circular]" }],
    ["'\\ud800'", "\ufffd"],
    ["undefined", undefined],
  ]) {
    assert.deepEqual(await evaluated(agent, code), value, code);
  }
  const thrown = await agent.json(
    "evaluate",
    "window.runs = (window.runs ?? 0) + 1;\nthrow new EvalError('no')",
  );
  assert.deepEqual([thrown.ok, thrown.error.text, thrown.error.line], [false, "EvalError: no", 2]);
  assert.equal(await evaluated(agent, "runs"), 1);
  assert.match((await agent.json("evaluate", "1 +")).error.text, /^SyntaxError/);
}

test("evaluate gives values and throws", async () => {
  const agent = await rig.session(server.page(""));
  await assertEvaluates(agent);
  assert.equal(await agent("evaluate", "'raw'"), "raw");
  assert.equal(await agent("evaluate", "undefined"), "null");
  assert.deepEqual(await agent.run("evaluate", "Promise.reject('no')"), {
    code: 0,
    stdout: "",
    stderr: "threw: no",
  });
  assert.equal(await evaluated(agent, "new Promise(() => {})", "--await-promise", false), "[Promise]");
  assert.equal(await evaluated(agent, "[1]", "--return-by-value", false), "[object Array]");
  const huge = await agent.json("evaluate", "new Array(1e9)", "--max-chars", 1000);
  assert.ok(huge.truncated && huge.value.length < 1000);
  await agent.fails("page_changed", "evaluate", "location.reload(); new Promise(() => {})");
  const endless = await agent.fails("deadline_exceeded", "evaluate", "for (;;);", "--timeout", "3s");
  assert.equal(endless.data.effect_state, "unknown");
});

test("emulate changes this tab only, before its scripts, and --off undoes it", async () => {
  const SEEN =
    "[navigator.userAgent, navigator.language, navigator.maxTouchPoints, 'ontouchstart' in window]";
  const url = server.page(`<script>report("seen", ${SEEN})</script>`);
  const headers = () => server.requests.findLast((request) => url.endsWith(request.url)).headers;
  const agent = await rig.session(url);
  const [own, { width, height }] = [await evaluated(agent, SEEN), await witness.windows.get(agent.windowId)];

  const phone = await agent.json("emulate", "--device", "iphone-se", "--accept-language", "de-DE,de;q=0.9");
  assert.match(phone.not_applied.join(), /^device_scale_factor 2/);
  assert.deepEqual(await evaluated(agent, "[innerWidth, innerHeight]"), [375, 667]);
  await agent("emulate", "--width", 640, "--height", 480);
  assert.deepEqual(await evaluated(agent, "[innerWidth, innerHeight]"), [640, 480]);
  await bsk.fails("worker_panicked", "crash-worker");
  await agent("reload");
  await server.reported("seen", [phone.applied.user_agent, "de-DE", 5, true]);
  assert.deepEqual(
    [headers()["user-agent"], headers()["accept-language"]],
    [phone.applied.user_agent, "de-DE,de;q=0.9"],
  );
  assert.equal(await evaluated(agent, "matchMedia('(pointer: coarse)').matches"), true);

  await person.openTab(url);
  await server.reported("seen", own);
  assert.equal(headers()["user-agent"], own[0]);

  await agent.fails("invalid_argument", "emulate", "--off", "--touch");
  const { cleared, not_applied = [] } = await agent.json("emulate", "--off");
  assert.deepEqual([cleared, /userAgent.*reload/.test(not_applied.join())], [true, isFirefox]);
  if (isFirefox) await agent("reload");
  assert.deepEqual(await evaluated(agent, SEEN), own);
  const size = async () => witness.windows.get(agent.windowId).then((now) => [now.width, now.height]);
  await eventually(size, [width, height]);
  await agent("reload");
  assert.equal(headers()["user-agent"], own[0]);
});

const LEASE_ENDINGS = {
  "its return": (agent, tab) => agent("tab", "return", tab.id),
  "a restart of the extension": () => reloadExtension(rig),
};

for (const [name, end] of Object.entries(LEASE_ENDINGS)) {
  test(`an emulated tab is itself again after ${name}`, async () => {
    const url = server.page(`<script>setInterval(() => report("agent", navigator.userAgent), 200);
      report("marks", performance.getEntriesByType("navigation")[0].serverTiming.length)</script>`);
    const tab = await person.openTab(url);
    const own = await server.reported("agent");
    const agent = await rig.session();
    await agent.borrow(tab.id);
    await agent("emulate", "--ua", "Probe/1");
    await server.reported("agent", "Probe/1");
    await end(agent, tab);
    await server.reported("agent", own);
    const sent = async () => {
      const query = `?${Date.now()}`;
      await person.goTo(tab.id, url + query);
      return server.requests.find((request) => request.url.endsWith(query)).headers["user-agent"];
    };
    await eventually(sent, own);
    await eventually(() => sent().then(() => server.reports("marks").at(-1)), 0);
  });
}

test("under a strict CSP, evaluate names the switch, and works once it is on", async () => {
  const url = server.page("<h1>Strict</h1>", { headers: STRICT_CSP });
  const refused = await (await rig.session(url)).fails("user_scripts_disabled", "evaluate", "report('ran')");
  assert.match(
    refused.hint,
    isFirefox ? /permission.*about:addons/ : /Allow User Scripts.*chrome:\/\/extensions/,
  );
  assert.deepEqual([refused.data.effect_state, server.reports("ran")], ["none", []]);

  const browser = await rig.addBrowser({ userScripts: true });
  const agent = await rig.session(url, "--browser", browser.id);
  await assertEvaluates(agent);
  assert.deepEqual(await texts(agent), []);
});
