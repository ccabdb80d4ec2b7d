// A lent tab: how it moves, and how it is returned. user/consent.test.js covers the asking.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, findRef, needsCorpus, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

async function openTabs(...titles) {
  const tabs = [];
  for (const title of titles) tabs.push(await person.openTab(server.page(`<title>${title}</title>`)));
  return tabs;
}

async function group(tabs, looks) {
  const id = await witness.tabs.group({
    tabIds: tabs.map((tab) => tab.id),
    createProperties: { windowId: tabs[0].windowId },
  });
  await witness.tabGroups.update(id, looks);
}

/** A window's tab strip as the person sees it. A group that is made again has a new id, so ids are left out. */
async function strip(windowId = person.windowId) {
  const groups = await witness.tabGroups.query({ windowId });
  const tabs = (await witness.tabs.query({ windowId })).map(({ id, pinned, groupId }) => {
    const { title, color } = groups.find((one) => one.id === groupId) ?? {};
    return { id, pinned, title, color };
  });
  return { tabs, groups: groups.length };
}

async function assertRoundTrip(tab) {
  const before = await strip(tab.windowId);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  assert.equal((await witness.tabs.get(tab.id)).windowId, agent.windowId);
  assert.equal((await agent.json("tab", "return", tab.id)).returned_to_window_id, tab.windowId);
  await eventually(() => strip(tab.windowId), before);
}

test("a tab moves without reloading, becomes current, and goes back to its place", async () => {
  const tab = await person.openTab(
    server.page(`<input aria-label="Draft"><script>
      report("loaded");
      document.querySelector("input").value = "unsaved " + Math.random();
      report("draft", document.querySelector("input").value);
    </script>`),
  );
  await openTabs("After");
  const draft = await server.reported("draft");
  const before = await strip();
  const agent = await rig.session();
  const ownTab = await agent.currentTab();

  const { changes, ...borrowed } = await agent.borrow(tab.id);
  assert.ok(changes.includes(draft), changes);
  assert.deepEqual(borrowed, {
    terms: { site: new URL(tab.url).origin, read_only: false, scripts: false },
    tab_id: tab.id,
    original_window_id: person.windowId,
    original_index: 1,
    ...agent.browserFields,
  });
  const { windowId, active } = await witness.tabs.get(tab.id);
  assert.deepEqual({ windowId, active }, { windowId: agent.windowId, active: true });
  const page = await agent.json("observe");
  assert.equal(page.tab_id, tab.id);
  assert.ok(page.text.includes(draft), page.text);
  await eventually(() => person.focusedWindow(), person.windowId);

  assert.deepEqual(await agent.json("tab", "return", tab.id), {
    tab_id: tab.id,
    returned_to_window_id: person.windowId,
    returned_to_index: 1,
    ...agent.browserFields,
  });
  assert.deepEqual(await strip(), before);
  assert.deepEqual(server.reports("loaded"), [true]);
  await agent.fails("agent_window_scope", "observe", "--tab-id", tab.id);
  assert.equal(await agent.currentTab(), ownTab);
});

test("a pinned tab returns pinned, between its neighbours", async () => {
  const tabs = await openTabs("A", "B", "C");
  for (const { id } of tabs) await witness.tabs.update(id, { pinned: true });
  await assertRoundTrip(tabs[1]);
});

for (const [index, place] of ["first", "middle", "last"].entries()) {
  test(`the ${place} tab of a group returns to it`, async () => {
    const tabs = await openTabs("A", "B", "C", "After");
    await group(tabs.slice(0, 3), { title: "Garden", color: "green" });
    await assertRoundTrip(tabs[index]);
  });
}

test("a group's only tab returns in a group of the same name and colour", async () => {
  const [tab] = await openTabs("Alone", "After");
  await group([tab], { title: "Taxes", color: "red" });
  await assertRoundTrip(tab);
});

test("an ungrouped tab between two groups returns ungrouped", async () => {
  const [left, tab, right] = await openTabs("Left", "Between", "Right");
  await group([left], { title: "Left", color: "blue" });
  await group([right], { title: "Right", color: "pink" });
  await assertRoundTrip(tab);
});

test("a window's only tab returns to that window, and the placeholder goes", async () => {
  await assertRoundTrip(await person.openWindow(server.page("<title>Alone</title>")));
});

test("several tabs return to their places in any order", async () => {
  const [a, b, c] = await openTabs("A", "B", "C", "D");
  await group([b, c], { title: "Pair", color: "cyan" });
  const before = await strip();
  const agent = await rig.session();
  for (const { id } of [b, a, c]) await agent.borrow(id);
  for (const { id } of [b, c, a]) await agent("tab", "return", id);
  await eventually(strip, before);
});

test("session stop returns every borrowed tab first", async () => {
  const [pinned, plain] = await openTabs("Pinned", "Plain", "After");
  await witness.tabs.update(pinned.id, { pinned: true });
  const before = await strip();
  const agent = await rig.session();
  for (const { id } of [pinned, plain]) await agent.borrow(id);
  const stopped = await bsk.json("session", "stop", agent.id);
  assert.deepEqual(stopped.returned_tab_ids.sort(), [pinned.id, plain.id].sort());
  assert.deepEqual(stopped.return_failures, []);
  assert.deepEqual(await strip(), before);
  await eventually(async () => (await witness.windows.getAll()).length, 1);
});

test("a tab whose window has closed goes to another of the person's", async () => {
  const tab = await person.openWindow(server.page("<title>Homeless</title>"));
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await witness.windows.remove(tab.windowId);
  const { fallback, returned_to_window_id } = await agent.json("tab", "return", tab.id);
  assert.equal(fallback, true);
  assert.notEqual(returned_to_window_id, agent.windowId);
  assert.equal((await witness.tabs.get(tab.id)).windowId, returned_to_window_id);
});

test("a borrowed tab cannot be closed or borrowed by another, and an own tab cannot be returned", async () => {
  const [tab] = await openTabs("Lent");
  const [agent, other] = [await rig.session(), await rig.session()];
  await agent.fails("tab_not_borrowed", "tab", "return", await agent.currentTab());
  await agent.borrow(tab.id);
  await agent.fails("tab_is_borrowed", "tab", "close", tab.id);
  await other.fails("borrow_conflict", "tab", "borrow", tab.id);
  assert.equal((await witness.tabs.get(tab.id)).windowId, agent.windowId);
});

test("the main loop on Wikipedia: borrow, observe, follow a link, return", needsCorpus, async () => {
  const url = server.corpus("pages/wikipedia.html");
  await person.openTab(url);
  const before = await strip();
  const agent = await rig.session();
  const { tabs } = await agent.json("tab", "list", "--scope", "user");
  const { tab_id } = tabs.find((tab) => tab.title === "Mozilla - Wikipedia");

  await agent.borrow(tab_id, "--reason", "Read about Mozilla's history");
  const page = await agent("observe");
  assert.match(page, /heading "Mozilla"/);
  assert.match(page, /community, created in 1998/);
  await agent("click", findRef(page, "link", /^1 ?History$/));
  await until(async () => (await witness.tabs.get(tab_id)).url === `${url}#History`);

  assert.match(await agent("tab", "return", tab_id), new RegExp(`^returned tab_id=${tab_id} `));
  assert.deepEqual(await strip(), before);
  assert.equal(server.requests.filter((request) => url.endsWith(request.url)).length, 1);
});

test("tabs that several sessions return at once keep their order", async () => {
  const tabs = await openTabs("A", "B", "C", "D");
  const before = await strip();
  const returns = [];
  for (const { id } of tabs.slice(0, 3)) {
    const agent = await rig.session();
    await agent.borrow(id);
    returns.push(() => agent("tab", "return", id));
  }
  await Promise.all(returns.map((giveBack) => giveBack()));
  assert.deepEqual(await strip(), before);
});
