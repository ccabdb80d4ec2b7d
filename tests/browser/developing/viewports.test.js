// A device's true viewport, in a covered window.

import assert from "node:assert/strict";
import test from "node:test";
import {
  eventually,
  isFirefox,
  keepTyping,
  measure,
  reloadExtension,
  startRig,
  until,
} from "../../support/index.js";

const rig = await startRig({ covered: true });
const { bsk, person, server, witness } = rig;

const PAGE = `<title>Shop</title><style>#narrow { display: none } body { height: 3000px }
  @media (max-width: 400px) { #narrow { display: block } #wide { display: none } }</style>
  <p id="narrow">Narrow menu</p><p id="wide">Wide menu</p>
  <a href="?link" target="_blank">Link</a> <button onclick="window.open('?script')">Open</button>
  <button onclick="report('size', [innerWidth, innerHeight])">Measure</button>
  <script>report("first", innerWidth);
  matchMedia("(max-width: 400px)").onchange = ({ matches }) => report("narrow", matches)</script>`;

const windowOf = async (tab) => witness.windows.get((await witness.tabs.get(tab)).windowId);
const allWindows = async () => (await witness.windows.getAll()).map((window) => window.id);

async function sizeOf(agent) {
  const before = server.reports("size").length;
  await agent("click", "--role", "button", "--name", "Measure");
  return until(() => server.reports("size")[before]);
}

test("each size reaches the page and its media queries, and the person loses no key", async () => {
  const url = server.page(PAGE);
  const agent = await rig.session(url);
  const own = await sizeOf(agent);
  // Firefox opens no device window for a person who types, unless they have accepted the cost.
  const stopTyping = isFirefox ? () => {} : await keepTyping(rig);

  const phone = await agent.json("emulate", "--device", "iphone-se");
  assert.deepEqual([phone.applied.width, phone.applied.height], [375, 667]);
  assert.doesNotMatch(phone.not_applied.join(), /viewport \d/);
  assert.deepEqual(await sizeOf(agent), [375, 667]);
  await server.reported("narrow", true);
  assert.match(await agent("observe"), /^(?!.*Wide menu).*Narrow menu/s);
  assert.equal((await agent.json("evaluate", "document.documentElement.clientWidth")).value, 375);
  const { width, height } = await measure((await agent.json("screenshot")).path);
  assert.deepEqual([width, height], [375, 667]);

  await agent("navigate", server.otherSite(url));
  await server.reported("first", 375);
  for (const width of [320, 1280, 412]) {
    assert.match(await agent("emulate", "--width", width), new RegExp(` width=${width}\\b`));
    assert.deepEqual(await sizeOf(agent), [width, 667]);
  }
  await agent("navigate", "back");
  await eventually(() => sizeOf(agent), [412, 667]);

  assert.doesNotMatch(`${(await agent.json("emulate", "--off")).not_applied}`, /size/);
  assert.deepEqual(await sizeOf(agent), own);
  assert.equal((await witness.tabs.query({ windowId: agent.windowId })).length, 1);
  assert.deepEqual(await allWindows(), [person.windowId, agent.windowId]);
  await stopTyping();
});

test("wide sizes follow one another in a covered window, and go away", async () => {
  const agent = await rig.session(server.page(PAGE));
  const own = await sizeOf(agent);
  for (const width of [900, 800, 700]) {
    await agent("emulate", "--width", width, "--height", 500);
    assert.deepEqual(await sizeOf(agent), [width, 500]);
  }
  await agent("emulate", "--off");
  assert.deepEqual(await sizeOf(agent), own);
});

test("the person's zoom for a site is allowed for, and stays", async () => {
  const url = server.page(PAGE);
  const theirs = await person.openTab(server.otherSite(url));
  await witness.tabs.setZoom(theirs.id, 1.25);
  const agent = await rig.session(url);
  await agent("emulate", "--width", 375, "--height", 600);
  await agent("navigate", server.otherSite(url));
  await eventually(() => sizeOf(agent), [375, 600]);
  await agent("emulate", "--off");
  assert.equal(await witness.tabs.getZoom(theirs.id), 1.25);
  await witness.tabs.setZoom(theirs.id, 0);
});

test("tabs, popups and windows work from a narrow tab, and stopping leaves nothing", async () => {
  const agent = await rig.session(server.page(PAGE));
  const phone = await agent.currentTab();
  const theirs = await person.openTab(server.page("<p>Theirs"), { index: 0 });
  await agent("emulate", "--width", 360);
  await bsk.fails("worker_panicked", "crash-worker");
  const held = async () => (await agent.json("tab", "list", "--scope", "agent")).tabs.map((it) => it.tab_id);
  assert.deepEqual(await held(), [phone]);
  assert.doesNotMatch(await agent("tab", "list", "--scope", "all"), /-extension:/);

  for (const name of ["Link", "Open"]) await agent("click", "--by-text", name);
  const opened = (await held()).filter((tab) => tab !== phone);
  assert.equal(opened.length, 2);
  for (const tab of opened) assert.equal((await windowOf(tab)).id, agent.windowId);
  assert.equal((await witness.tabs.get(theirs.id)).active, true);
  await eventually(() => person.focusedWindow(), person.windowId);

  await agent("tab", "select", opened[0]);
  await agent("tab", "close", opened[0]);
  await agent("tab", "select", phone);
  await agent("window", "move", "--x", 300, "--y", 100);
  await eventually(async () => (await windowOf(phone)).left, 300);
  assert.match(
    await agent("window", "resize", "--width", 900, "--height", 700),
    /keeps its emulated viewport/,
  );
  assert.equal((await sizeOf(agent))[0], 360);

  await agent("window", "raise", "--foreground", "To show the narrow page");
  assert.equal(await person.focusedWindow(), (await windowOf(phone)).id);
  await agent("window", "lower");
  await eventually(() => person.focusedWindow(), person.windowId);

  const stopped = await bsk("session", "stop", agent.id);
  assert.doesNotMatch(stopped, /(unknown|retained)=[^0]/);
  await eventually(allWindows, [person.windowId]);
});

test("a narrow tab can be kept, and outlives the Agent Window", async () => {
  const agent = await rig.session(server.page(PAGE));
  const tab = await agent.currentTab();
  await agent("emulate", "--width", 360);
  await witness.windows.remove(agent.windowId);
  await agent("emulate", "--off");
  assert.equal((await windowOf(tab)).type, "normal");
  assert.ok((await sizeOf(agent))[0] > 500);
  await agent("emulate", "--width", 360);
  await agent("tab", "keep");
  assert.equal((await windowOf(tab)).id, person.windowId);
  await eventually(allWindows, [person.windowId]);
});

const LOAN_ENDINGS = {
  "its return": (agent, tab) => agent("tab", "return", tab.id),
  "a restart of the extension": async () => {
    await reloadExtension(rig);
  },
};

for (const [name, end] of Object.entries(LOAN_ENDINGS)) {
  test(`a borrowed tab is back as it was after ${name}`, async () => {
    const dark = "getComputedStyle(document.body).order";
    const tab = await person.openTab(
      server.page(`<style>@media (prefers-color-scheme: dark) { body { order: 1 } }</style><body>
        <script>setInterval(() => report("seen", [innerWidth, ${dark}]), 200)</script>`),
      { pinned: true },
    );
    const own = await server.reported("seen");
    const agent = await rig.session();
    await agent.borrow(tab.id);
    await agent("emulate", "--device", "galaxy-s23", "--color-scheme", "dark");
    await server.reported("seen", [360, "1"]);
    await end(agent, tab);
    const place = ({ windowId, index, pinned }) => [windowId, index, pinned];
    await eventually(async () => place(await witness.tabs.get(tab.id)), place(tab));
    await witness.tabs.update(tab.id, { active: true });
    await server.reported("seen", own);
    assert.deepEqual(await witness.windows.getAll({ windowTypes: ["popup"] }), []);
  });
}
