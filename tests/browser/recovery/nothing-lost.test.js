// Whatever happens to a loan, the tab ends at home or is accounted for, and the next command works unaided.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, reloadExtension, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, server } = rig;

async function placeOf(tabId) {
  const { windowId, index, pinned } = await rig.witness.tabs.get(tabId);
  return { windowId, index, pinned };
}

/** A pinned tab of the person's, on loan. */
async function loan(html = "<h1>Mine</h1>", ...sessionFlags) {
  const tab = await rig.person.openTab(server.otherSite(server.page(html)), { pinned: true });
  const home = await placeOf(tab.id);
  const agent = await rig.session(undefined, ...sessionFlags);
  await agent.borrow(tab.id);
  return { tab, home, agent };
}

const isHome = (tab, home) => eventually(() => placeOf(tab.id), home);
const hasClosed = (windowId) =>
  until(async () => !(await rig.witness.windows.getAll()).some(({ id }) => id === windowId));

const STRIKES = {
  "the host is killed": (pid) => process.kill(pid, "SIGKILL"),
  "the worker dies": () => bsk.run("crash-worker"),
  "the client dies": (_, call) => call.kill(),
};

for (const [name, strike] of Object.entries(STRIKES)) {
  test(`${name} in the middle of a borrow, and of a return`, async () => {
    const tab = await rig.person.openTab(server.page("<h1>Mine</h1>"), { pinned: true });
    const home = await placeOf(tab.id);
    const agent = await rig.session();
    const holds = async () => (await agent.json("tab", "list")).tabs.some((it) => it.borrowed);
    const giveBack = () =>
      until(async () => !(await holds()) || (await agent.run("tab", "return", tab.id)).code === 0);

    // Each strike is set off by a step of the move itself.
    const pid = async () => (await bsk.json("status")).pid;
    const onceMoved = async (from, victim, call) => {
      await until(async () => !call.running || (await placeOf(tab.id)).windowId !== from, { every: 1 });
      await strike(victim, call);
    };
    const [first, borrowing] = [await pid(), agent.start("tab", "borrow", tab.id)];
    await Promise.all([rig.person.allow(borrowing), onceMoved(home.windowId, first, borrowing)]);
    await giveBack();
    await isHome(tab, home);

    await agent.borrow(tab.id);
    await onceMoved(agent.windowId, await pid(), agent.start("tab", "return", tab.id));
    await isHome(tab, home);
    await until(async () => !(await holds()));
    await agent("navigate", server.page("Next"));
  });

  test(`${name} while the person is being asked`, async () => {
    const tab = await rig.person.openTab(server.page("<h1>Mine</h1>"));
    const agent = await rig.session();
    const { pid } = await bsk.json("status");
    const call = agent.start("tab", "borrow", tab.id);
    await rig.person.review();
    await strike(pid, call);
    await until(() => !call.running);
    await rig.person.press("alt+y");
    await agent.fails("agent_window_scope", "observe", "--tab-id", tab.id);
  });
}

test("the person closes a borrowed tab: no other tab takes its commands", async () => {
  const { tab, agent } = await loan();
  await rig.witness.tabs.remove(tab.id);
  assert.match((await agent.fails("no_current_tab", "press", "Enter")).message, /was closed/);
  await agent("tab", "create", "--url", server.page("<h1>Next</h1>"));
  assert.match(await agent("observe"), /Next/);
});

test("the person drags a borrowed tab out, which ends the loan", async () => {
  const { tab, agent } = await loan();
  const { id } = await rig.witness.windows.create({ tabId: tab.id });
  await agent.fails("agent_window_scope", "observe", "--tab-id", tab.id);
  assert.match(await agent("tab", "list"), /dragged out/);
  await agent("session", "stop");
  assert.equal((await placeOf(tab.id)).windowId, id);
});

test("the person's own tabs in the Agent Window stay theirs, and survive stop", async () => {
  const agent = await rig.session(server.page("Agent"));
  const dragged = await rig.person.openTab(server.page("Dragged"));
  await rig.witness.tabs.move(dragged.id, { windowId: agent.windowId, index: -1 });
  const [{ id: groupId }] = await rig.witness.tabGroups.query({ windowId: agent.windowId });
  await rig.witness.tabs.group({ tabIds: dragged.id, groupId });
  await rig.person.focus(agent.windowId);
  await rig.person.press("ctrl+t");
  const theirs = async () =>
    (await agent.json("tab", "list", "--scope", "user")).tabs.filter((it) => it.window_id === agent.windowId);
  await until(async () => (await theirs()).length === 2);
  const ids = (await theirs()).map((it) => it.tab_id);
  for (const id of ids) await agent.fails("agent_window_scope", "observe", "--tab-id", id);
  await agent("session", "stop");
  const left = await rig.witness.tabs.query({ windowId: agent.windowId });
  assert.deepEqual(
    left.map((it) => [it.id, it.groupId]),
    ids.map((id) => [id, -1]),
  );
});

test("the person closes the home window: the tab goes to another of theirs", async () => {
  const tab = await rig.person.openWindow(server.page("Mine"));
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await rig.witness.windows.remove(tab.windowId);
  const { fallback, returned_to_window_id } = await agent.json("tab", "return", tab.id);
  assert.deepEqual([fallback, returned_to_window_id], [true, rig.person.windowId]);
});

test("the person closes the Agent Window: the tab comes back with its history and form text", async () => {
  const form = server.page(`
    <input name="draft"><script>onpageshow = () => setTimeout(() => report("shown", [history.length, document.querySelector("input").value]), 50)</script>`);
  const { home, agent } = await loan();
  await agent("navigate", form.replace("127.0.0.1", "localhost"));
  await agent("fill", "input", "--value", "half a letter");
  // Chrome saves a page's form state when it navigates.
  await agent("navigate", `${form.replace("127.0.0.1", "localhost")}#saved`);
  await rig.witness.windows.remove(agent.windowId);
  const restored = async () => {
    const [tab] = await rig.witness.tabs.query({ pinned: true });
    return tab && placeOf(tab.id);
  };
  await eventually(restored, home);
  await server.reported("shown", [3, "half a letter"]);
  await until(async () => (await rig.person.notifications()).length > 0);
  assert.match((await agent.fails("no_current_tab", "observe")).message, /closed with the Agent Window/);
  await agent("tab", "create", "--url", server.page("Next"));
});

test("a borrowed page that spins is still given back on stop", async () => {
  const { tab, home, agent } = await loan(
    `<button onclick="for (const end = Date.now() + 8000; Date.now() < end; );">Spin</button>`,
  );
  await agent.run("click", "button", "--timeout", "1s");
  assert.deepEqual((await agent.json("session", "stop")).returned_tab_ids, [tab.id]);
  await isHome(tab, home);
});

test("a quiet agent loses its loan and its session, but not while it waits", async () => {
  const { tab, home, agent } = await loan("<h1>Mine</h1>", "--idle", "3s");
  await agent.fails("wait_timeout", "wait", "--text", "never", "--timeout", "4s");
  assert.equal((await placeOf(tab.id)).windowId, agent.windowId);
  await isHome(tab, home);
  await hasClosed(agent.windowId);
  await until(async () => (await bsk.json("session", "list")).length === 0);
});

test("a reloaded extension sends loans home and closes its own tabs", async () => {
  const { tab, home, agent } = await loan();
  await reloadExtension(rig);
  await isHome(tab, home);
  await hasClosed(agent.windowId);
  await agent.fails("session_not_found", "observe");
  await rig.session(server.page("Next"));
});

test("after a browser restart no old id is trusted", async () => {
  const { tab, agent } = await loan();
  const instance = rig.browser.id;
  await rig.restartBrowser();
  assert.equal(rig.browser.id, instance);
  await agent.fails("session_not_found", "observe", "--tab-id", tab.id);
  const fresh = await rig.session();
  assert.equal((await fresh.json("tab", "list", "--scope", "agent")).tabs.length, 1);
});
