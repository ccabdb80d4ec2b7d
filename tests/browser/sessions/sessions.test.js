// Sessions and their Agent Windows.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

const windowIds = async () => (await witness.windows.getAll()).map((window) => window.id);
const sessionIds = async () =>
  (await bsk.json("session", "list")).map((session) => session.session_id).sort();

test("status, browsers and logs describe the running host", async () => {
  const agent = await rig.session();
  const status = await bsk.json("status");
  assert.ok(process.kill(status.pid, 0));
  assert.equal(status.ws_port, null);
  assert.deepEqual(status.version_skew_browsers, []);
  assert.equal(status.sessions[0].session_id, agent.id);

  const [browser, ...others] = await bsk.json("browsers");
  assert.deepEqual(others, []);
  assert.equal(browser.instance_id, rig.browser.id);
  assert.equal(browser.session_count, 1);
  assert.equal(browser.extension_version, status.daemon_version);
  assert.match(await bsk("browsers"), /^INSTANCE +BROWSER +EXT +LABEL +SESSIONS\n\w+ +(Chrom|Firefox)/);
  assert.match(await bsk("logs", "-n", 1), /^.+$/);
});

test("session start prints only an id, which --session takes", async () => {
  const id = await bsk("session", "start", "--no-focus");
  assert.match(id, /^[a-z]{4}$/);
  assert.match(
    await bsk("session", "list"),
    new RegExp(`^SESSION +BROWSER +AGENT WINDOW +OWNER +AGE +TABS\\n${id} `),
  );
  const { tabs } = await bsk.json("tab", "list", "--scope", "agent", "--session", id);
  assert.deepEqual(
    tabs.map((tab) => tab.url),
    ["about:blank"],
  );
});

test("each session has its own window: shown, unfocused and marked with its id", async () => {
  const agents = [await rig.session(null, "--agent", "Robin"), await rig.session()];
  assert.equal(new Set([person.windowId, ...agents.map((agent) => agent.windowId)]).size, 3);
  for (const { id, windowId } of agents) {
    const { state, focused } = await witness.windows.get(windowId);
    assert.deepEqual({ state, focused }, { state: "normal", focused: false });
    const [group] = await witness.tabGroups.query({ windowId });
    assert.ok(group.title.includes(id), group.title);
  }
  assert.match((await witness.tabGroups.query({ windowId: agents[0].windowId }))[0].title, /Robin/);
  assert.equal(await person.focusedWindow(), person.windowId);
});

test("the person loses no keystroke while a session starts, works and stops", async (t) => {
  await rig.waitForIdlePerson(t);
  await person.openTab(
    server.page(`<textarea onclick="report('ready')" onblur="report('blurred')"></textarea><script>
      addEventListener("keydown", ({ key, target }) => key === "Enter" && report("text", target.value));
    </script>`),
  );
  await person.click(60, 125);
  await server.reported("ready");
  let working = true;
  let typed = "";
  const typing = (async () => {
    for (; working; typed += "kale ") await person.type("kale ");
  })();
  try {
    const agent = await rig.session(server.page(`<input aria-label="Note"><button>Save</button>`));
    await agent("fill", "input", "--value", "from the agent");
    await agent("click", "button");
    const { tab_id } = await agent.json("tab", "create", "--url", server.page("<p>Second"));
    await agent("tab", "close", tab_id);
    const resize = ["window", "resize", "--width", 900, "--height", 700];
    await (isFirefox ? agent.fails("person_at_work", ...resize) : agent(...resize));
    await agent("session", "stop", agent.id);
  } finally {
    working = false;
    await typing;
  }
  await person.press("Return");
  await server.reported("text", typed);
  assert.deepEqual(server.reports("blurred"), []);
});

test("the window takes the size asked for, at the start and later", async () => {
  const agent = await rig.session(null, "--width", 900, "--height", 640);
  const size = async () => {
    const { width, height } = await witness.windows.get(agent.windowId);
    return { width, height };
  };
  await eventually(size, { width: 900, height: 640 });
  assert.deepEqual(await agent.json("window", "resize", "--width", 1100, "--height", 720), {
    window_id: agent.windowId,
    width: 1100,
    height: 720,
    ...agent.browserFields,
  });
  await eventually(size, { width: 1100, height: 720 });
  assert.equal((await agent.run("window", "resize", "--width", 99, "--height", 720)).code, 1);
});

test("stop closes that session's window and no other", async () => {
  const [first, second] = [await rig.session(), await rig.session()];
  assert.deepEqual(await sessionIds(), [first.id, second.id].sort());
  assert.match(await bsk("session", "stop", first.id), RegExp(`^stopped ${first.id}\n  tabs: `));
  await eventually(windowIds, [person.windowId, second.windowId]);
  assert.deepEqual(await sessionIds(), [second.id]);
  await first.fails("session_not_found", "observe");
});

test("stop --all stops every session", async () => {
  const ids = [(await rig.session()).id, (await rig.session()).id].sort();
  const result = await bsk.json("session", "stop", "--all");
  assert.deepEqual(result.stopped.sort(), ids);
  assert.deepEqual(result.failed, []);
  await eventually(windowIds, [person.windowId]);
});

test("stop does not wait for a command in progress", async () => {
  const agent = await rig.session();
  const page = server.held();
  const navigation = agent.start("navigate", page.url, "--timeout", "2m");
  await page.requested();
  await bsk("session", "stop", agent.id);
  await navigation.fails("session_stopped");
});

test("a session outlives its window", async () => {
  const agent = await rig.session();
  await witness.windows.remove(agent.windowId);
  await until(async () => (await agent.json("tab", "list", "--scope", "agent")).tabs.length === 0);
  await agent.fails("no_current_tab", "observe");
  await agent("tab", "create", "--url", server.page("<h1>Back again</h1>"));
  assert.match(await agent("observe"), /Back again/);
  assert.equal(await person.focusedWindow(), person.windowId);
});

test("wait-ms waits at least as long as asked", async () => {
  const started = performance.now();
  assert.equal(await bsk("wait-ms", "300ms"), "waited_ms=300");
  assert.ok(performance.now() - started >= 300);
  await bsk.fails("invalid_argument", "wait-ms", "6m");
});

test("a new session's blank tab reads as an empty page, with the next step", async () => {
  const agent = await rig.session();
  assert.match(await agent("observe"), /^@vom 1\n.*bsk navigate/s);
});
