// Firefox gives each new window the keyboard. So while the person is at work, a session's tabs wait in their window.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import test from "node:test";
import { attachment } from "../../support/files.js";
import { eventually, keepTyping, startRig } from "../../support/index.js";

// Unlike other rigs, this one has the list of downloads open by itself, as it does by default.
const prefs = { "browser.download.alwaysOpenPanel": true };
const rig = await startRig({ kind: "firefox", guests: true, prefs });
const { bsk, person, server, witness } = rig;

const FORM = server.page(`<title>Form</title><input aria-label="Name">
  <button onclick="report('saved', document.querySelector('input').value)">Save</button>
  <a href="${server.page("<title>Next</title>Next page")}" target="_blank">More</a>`);

const windowCount = async () => (await witness.windows.getAll()).length;
const frontTab = async (windowId = person.windowId) =>
  (await witness.tabs.query({ windowId, active: true }))[0].id;
const strip = async () =>
  (await witness.tabs.query({ windowId: person.windowId })).map(({ id, pinned, groupId, cookieStoreId }) => ({
    id,
    pinned,
    groupId,
    cookieStoreId,
  }));

/** A session that starts just after the person has pressed a key. */
async function guest(url, ...args) {
  await person.press("Shift_L");
  return rig.session(url, ...args);
}

test("a whole session costs a typing person no key, and leaves nothing behind", async () => {
  rig.typist = await keepTyping(rig);
  const before = await strip();
  const agent = await rig.session(FORM, "--agent", "Robin");
  await agent("fill", "input", "--value", "Ada");
  await agent("click", "button");
  await server.reported("saved", "Ada");
  await agent("screenshot", "--out", "guest.png");
  await agent("click", "a");
  await agent("tab", "close", (await agent.json("tab", "create", "--url", FORM)).tab_id);
  const [{ title, collapsed, windowId }] = await witness.tabGroups.query({});
  assert.deepEqual([title, collapsed, windowId], [`Robin · ${agent.id}`, true, person.windowId]);
  assert.equal(await frontTab(), person.firstTabId);
  await bsk("session", "stop", agent.id);
  await rig.stopTyping();
  assert.deepEqual([await strip(), await witness.tabGroups.query({}), await windowCount()], [before, [], 1]);
});

test("a download by address costs a typing person no key, and one by a click is refused", async () => {
  const file = server.route("/beds", (_, response) =>
    response.writeHead(200, attachment("beds.csv")).end("1,2"),
  );
  rig.typist = await keepTyping(rig);
  const agent = await rig.session(server.page(`<a href="${file}">Export</a>`));
  const { data, hint } = await agent.fails("person_at_work", "download", "a", "--out", "beds.csv");
  assert.deepEqual([data.effect_state, server.requests.filter(({ url }) => url === "/beds")], ["none", []]);
  assert.match(hint, /download --url/);
  assert.equal(await readFile(await agent("download", "--url", file, "--out", "beds.csv"), "utf8"), "1,2");
  await rig.stopTyping();
  assert.equal(await person.seesPopup(), false);
});

test("what needs a window is refused while the person types, and changes nothing", async () => {
  rig.typist = await keepTyping(rig);
  const agent = await rig.session(FORM);
  const before = await witness.windows.get(person.windowId);
  for (const command of [
    "window resize --width 900 --height 700",
    "window move --x 9 --y 9",
    "emulate --width 390 --height 700",
  ])
    assert.equal((await agent.fails("person_at_work", ...command.split(" "))).data.effect_state, "none");
  await agent("window", "lower");
  await rig.stopTyping();
  const { left, top, width, height, state } = await witness.windows.get(person.windowId);
  assert.deepEqual({ ...before, left, top, width, height, state }, before);
  assert.equal(await windowCount(), 1);
});

test("a lent tab joins the guests, and goes back to its place and its container", async () => {
  const agent = await guest(FORM);
  const { cookieStoreId } = await witness.contextualIdentities.create({
    name: "Work",
    color: "red",
    icon: "briefcase",
  });
  const [pinned, contained, last] = [
    await person.openTab(FORM, { pinned: true }),
    await person.openTab(FORM, { cookieStoreId }),
    await person.openTab(FORM),
  ];
  const own = await agent.currentTab();
  const theirs = async () => (await strip()).filter(({ id }) => id !== own);
  const before = await theirs();
  for (const { id } of [last, pinned, contained]) await agent.borrow(id);
  assert.equal(await frontTab(), person.firstTabId);
  await agent("click", "button");
  await server.reported("saved");
  for (const { id } of [pinned, last, contained]) await agent("tab", "return", id);
  assert.deepEqual(await theirs(), before);
});

test("once the person is idle, the session gets its window and keeps its pages", async () => {
  const tab = await person.openTab(FORM);
  await person.openTab(FORM);
  const before = await strip();
  const agent = await guest(FORM, "--width", 1000, "--height", 700);
  await agent.borrow(tab.id);
  await agent("fill", "input", "--value", "Ada");
  const save = await agent.ref("button", "Save");
  await person.goIdle();
  const { agent_window_id: own } = await agent.json("click", save);
  await server.reported("saved", "Ada");
  assert.notEqual(own, person.windowId);
  assert.equal((await witness.tabs.query({ windowId: own })).length, 2);
  assert.equal(await frontTab(own), tab.id);
  assert.ok(Math.abs((await witness.windows.get(own)).width - 1000) < 10);
  await eventually(() => person.focusedWindow(), person.windowId);
  await bsk("session", "stop", agent.id);
  assert.deepEqual(await strip(), before);
  await eventually(windowCount, 1);
});

test("a stated reason gets the session its window at once", async () => {
  const agent = await guest(FORM);
  const { window_id } = await agent.json("window", "raise", "--foreground", "To show the form");
  assert.notEqual(window_id, person.windowId);
  await eventually(() => person.focusedWindow(), window_id);
  assert.equal(await frontTab(window_id), await agent.currentTab());
});
