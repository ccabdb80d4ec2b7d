import assert from "node:assert/strict";
import test from "node:test";
import { eventually, SettingsPage, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

const named = (url) =>
  rig
    .session(url, "--name", "wiki-fix", "--owner", "ada")
    .then((agent) => Object.assign(agent, { as: (owner) => agent.with({ env: { BSK_OWNER: owner } }) }));

test("a name is the id, and the same owner gets the same session again", async () => {
  const agent = await named();
  assert.equal(agent.id, "wiki-fix");
  const again = await bsk.json("session", "start", "--name", "wiki-fix", "--owner", "ada");
  assert.deepEqual([again.reused, again.agent_window_id], [true, agent.windowId]);
  await bsk.fails(
    "session_owned_by_another_thread",
    "session",
    "start",
    "--name",
    "wiki-fix",
    "--owner",
    "bo",
  );
  await bsk.fails("invalid_argument", "session", "start", "--name", "../x");
});

test("anyone else is refused, with the owner and the age", async () => {
  const agent = await named();
  for (const stranger of [agent, agent.as("bo")]) {
    const { code, message } = await stranger.fails("session_owned_by_another_thread", "tab", "list");
    assert.equal(code, "permission_denied");
    assert.match(message, /"ada".* \d+s ago/);
    await stranger.fails("session_owned_by_another_thread", "session", "stop");
    assert.equal((await stranger.run("session", "stop", "--all")).code, 1);
  }
  await agent("navigate", server.page("Wiki"), "--owner", "ada", "--note", "Fixing the typo");
  const [listed] = await bsk.json("session", "list");
  assert.deepEqual([listed.owner, listed.tabs.length], ["ada", 1]);
  assert.match(
    await bsk("session", "list"),
    /OWNER +AGE +TABS\nwiki-fix .* ada +\d+s +\d+ "Fixing the typo"/,
  );
});

test("a takeover returns borrowed tabs first, and ends the old owner's calls", async () => {
  const tab = await person.openTab(server.page("<h1>Mine</h1>"));
  const agent = await named();
  const own = (await agent.as("ada").json("tab", "create", "--url", server.page("Own"))).tab_id;
  await agent.borrow(tab.id, "--owner", "ada");
  const waiting = agent.as("ada").start("wait", "--text", "never", "--tab-id", own);
  await until(async () => (await bsk.json("status")).sessions[0].tabs.some((it) => it.queue.queued > 0));

  const { tabs } = await agent.as("bo").json("tab", "list", "--scope", "agent", "--takeover");
  assert.ok(tabs.every((it) => !it.borrowed));
  assert.equal((await witness.tabs.get(tab.id)).windowId, tab.windowId);
  await waiting.fails("session_owned_by_another_thread");
  assert.equal((await bsk.json("session", "list"))[0].owner, "bo");
});

test("a session opens where it is told to", async () => {
  const agent = await rig.session(undefined, "--x", "720", "--y", "60", "--width", "600", "--height", "500");
  const place = async () => {
    const { left, top } = await witness.windows.get(agent.windowId);
    return [left, top];
  };
  await eventually(place, [720, 60]);
});

test("a change names its profile, window and tab", async () => {
  const agent = await rig.session(server.page("<button onclick='this.append(1)'>Add</button>"));
  const { browser_instance_id, agent_window_id, tab_id } = await agent.json("click", "button");
  assert.deepEqual(
    [browser_instance_id, agent_window_id, tab_id],
    [rig.browser.id, agent.windowId, await agent.currentTab()],
  );
});

test("a change flashes the window, unless the command or the session is silent", async () => {
  const flashing = async () => {
    const ids = (await rig.display.run("wmctrl", "-l"))
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" ")[0]);
    const states = await Promise.all(
      ids.map((id) => rig.display.run("xprop", "-id", id, "_NET_WM_STATE", "WM_HINTS")),
    );
    return states.filter((state) => /DEMANDS_ATTENTION|urgency/.test(state)).length;
  };
  const quiet = await rig.session(server.page("One"), "--silent");
  await quiet("reload");
  const agent = await rig.session();
  await agent("navigate", server.page("Two"), "--silent");
  await agent("observe");
  assert.equal(await flashing(), 0);
  await agent("reload");
  await eventually(flashing, 1);
});

test("one tab's commands run in order while another tab's run beside them", async () => {
  const agent = await rig.session(server.page(`<input oninput="report('typed', value)">`));
  const slow = await agent.currentTab();
  const other = (await agent.json("tab", "create", "--url", server.page("<h1>Free</h1>"))).tab_id;
  const queue = async () =>
    (await bsk.json("status")).sessions[0].tabs.find((it) => it.tab_id === slow).queue;
  const calls = [];
  for (const command of [
    ["wait", "--text", "never"],
    ["fill", "input", "--value", "first"],
    ["fill", "input", "--value", "second"],
  ]) {
    calls.push(agent.start(...command, "--tab-id", slow));
    await until(async () => (await queue()).queued === calls.length);
  }
  assert.match(await agent("observe", "--tab-id", other), /Free/);
  calls[0].kill();
  await calls[2].json();
  await eventually(() => server.reports("typed"), ["first", "second"]);
  assert.ok((await queue()).max_wait_ms > 0);
  assert.match(await bsk("status"), /0 queued, \d+ done, wait mean \d+ms max \d+ms, run mean/);
});

test("a full queue refuses, and closing the tab fails all that wait", async () => {
  const agent = await rig.session(server.page("Busy"));
  const tab = await agent.currentTab();
  const calls = Array.from({ length: 64 }, () => agent.start("wait", "--text", "never", "--timeout", "2m"));
  await until(async () => (await bsk.json("status")).sessions[0].tabs[0].queue.queued === 64);
  await agent.fails("queue_full", "observe");
  await agent("tab", "close", tab);
  for (const call of calls) await call.fails("tab_not_found");
});

test("200 commands in a row are never busy, and stop wins over an endless wait", async () => {
  const agent = await rig.session(server.page("<h1>Still</h1>"));
  await agent.with({ input: "wait --url page\n".repeat(200) })("batch", "-");
  const waiting = agent.start("wait", "--text", "never", "--timeout", "10m");
  await until(async () => (await bsk.json("status")).sessions[0].tabs[0].queue.queued === 1);
  await agent("session", "stop");
  await waiting.fails("session_stopped");
});

test("the person can have one window for all sessions, with a group each", async (t) => {
  const settings = new SettingsPage(person);
  await settings.press("sharing");
  t.after(() => settings.press("sharing"));
  const [one, other] = await until(async () => {
    await bsk("session", "stop", "--all");
    const pair = await Promise.all(
      ["One", "Other"].map((text) => rig.session(server.page(`<h1>${text}</h1>`))),
    );
    return pair[0].windowId === pair[1].windowId && pair;
  });
  const titles = async () => (await witness.tabGroups.query({})).map((group) => group.title).sort();
  assert.deepEqual(await titles(), [one, other].map(({ id }) => `Agent · ${id}`).sort());
  await one.fails("agent_window_scope", "observe", "--tab-id", await other.currentTab());
  await one("session", "stop");
  await eventually(titles, [`Agent · ${other.id}`]);
  assert.match(await other("observe"), /Other/);
});
