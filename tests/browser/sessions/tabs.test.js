// A session's own tabs, and how little it gets of the others.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, isFirefox, startRig } from "../../support/index.js";

const rig = await startRig();
const { person, server, witness } = rig;

const titled = (title) => server.page(`<title>${title}</title><h1>${title}</h1>`);
const listed = async (agent, scope) => (await agent.json("tab", "list", "--scope", scope)).tabs;
const currentTab = async (agent) => (await agent.json("observe")).tab_id;

test("tab create waits for the load and makes the tab current, without taking focus", async () => {
  const agent = await rig.session();
  const url = server.page(
    `<img src="${server.slow(400)}" alt=""><body onload="document.body.append('All loaded')">`,
  );
  const { changes, ...created } = await agent.json("tab", "create", "--url", url);
  assert.match(changes, /All loaded/);
  assert.deepEqual(created, {
    tab_id: created.tab_id,
    window_id: agent.windowId,
    url,
    ...agent.browserFields,
  });
  const page = await agent.json("observe");
  assert.equal(page.tab_id, created.tab_id);
  assert.match(page.text, /All loaded/);
  assert.equal((await witness.tabs.get(created.tab_id)).active, true);
  assert.equal(await person.focusedWindow(), person.windowId);
});

test("--no-active and --index place a tab without making it current", async () => {
  const agent = await rig.session(titled("First"));
  const first = await currentTab(agent);
  const { tab_id } = await agent.json(
    "tab",
    "create",
    "--url",
    titled("Second"),
    "--no-active",
    "--index",
    0,
  );
  const { index, active } = await witness.tabs.get(tab_id);
  assert.deepEqual({ index, active }, { index: 0, active: false });
  assert.equal(await currentTab(agent), first);
  assert.match(await agent("observe", "--tab-id", tab_id), /Second/);
});

test("select and close move the current tab", async () => {
  const agent = await rig.session(titled("First"));
  const first = await currentTab(agent);
  const { tab_id: second } = await agent.json("tab", "create", "--url", titled("Second"));
  assert.equal(await agent("tab", "select", first), `selected tab_id=${first} window_id=${agent.windowId}`);
  assert.equal((await witness.tabs.get(first)).active, true);
  assert.equal(await currentTab(agent), first);

  assert.equal(await agent("tab", "close", first), `closed tab_id=${first}`);
  await assert.rejects(witness.tabs.get(first), /No tab|Invalid tab/);
  assert.equal(await currentTab(agent), second);
  await agent.fails("tab_not_found", "tab", "select", first);
});

test("the tab that the person looks at does not redirect commands", async () => {
  const agent = await rig.session(titled("First"));
  const first = await currentTab(agent);
  const { tab_id: second } = await agent.json("tab", "create", "--url", titled("Second"));
  await witness.tabs.update(first, { active: true });
  assert.equal(await currentTab(agent), second);
});

test("the person's tabs are listed without query or fragment", async () => {
  const url = titled("Inbox");
  const tab = await person.openTab(`${url}?token=hunter2#hunter2`);
  const agent = await rig.session();
  const tabs = await listed(agent, "user");
  assert.deepEqual(
    tabs.find((entry) => entry.tab_id === tab.id),
    { tab_id: tab.id, title: "Inbox", url, window_id: person.windowId, active: true, scope: "user" },
  );
  assert.ok(tabs.every((entry) => entry.scope === "user"));
  const table = await agent("tab", "list");
  assert.match(table, /^TAB +SCOPE +WIN +TITLE +URL\n/);
  assert.match(table, / agent .*about:blank/);
  assert.doesNotMatch(table, /hunter2/);
});

test("an untitled tab does not show its query through its title", async () => {
  await person.openTab(`${server.page("<p>No title")}?token=hunter2#hunter2`);
  const agent = await rig.session();
  assert.doesNotMatch(JSON.stringify(await listed(agent, "user")), /hunter2/);
});

test("incognito tabs are never listed", async () => {
  const url = server.page(
    `<title>Private</title><script>report("open"); setInterval(async () => {
      if ((await fetch("/may-close")).ok) close();
    }, 200)</script>`,
  );
  const agent = await rig.session();
  await person.openPrivateWindow(url);
  await server.reported("open");
  const all = JSON.stringify(await listed(agent, "all"));
  server.page("", { path: "/may-close" });
  assert.ok(!all.includes("Private") && !all.includes(url), all);
  // There a page may not close a tab that it did not open.
  if (isFirefox) await person.press("ctrl+w");
  await eventually(() => person.focusedWindow(), person.windowId);
});

const SECRET_PAGE = `<title>Bank</title><p>Balance 4242</p>
  <input><select><option>a<option>b</select><button>Pay</button>
  <script>
    report("loaded");
    for (const type of ["click", "input", "keydown"]) addEventListener(type, () => report("touched"), true);
  </script>`;

async function assertOutOfReach(agent, tabId) {
  const pageCommands = [
    ["observe"],
    ["snapshot"],
    ["get-html"],
    ["screenshot"],
    ["click", "button"],
    ["fill", "input", "--value", "x"],
    ["select", "select", "--value", "b"],
    ["press", "Enter"],
    ["navigate", titled("Elsewhere")],
    ["navigate-back"],
    ["navigate-forward"],
    ["reload"],
    ["wait-for-navigation"],
  ].map((command) => [...command, "--tab-id", tabId]);
  const tabCommands = ["select", "close", "return"].map((verb) => ["tab", verb, tabId]);
  for (const command of [...pageCommands, ...tabCommands]) {
    const error = await agent.fails("agent_window_scope", ...command);
    assert.equal(error.code, "permission_denied");
    assert.doesNotMatch(JSON.stringify(error), /Balance/);
  }
  assert.equal((await witness.tabs.get(tabId)).title, "Bank");
  await eventually(() => server.reports("loaded"), [true]);
  assert.deepEqual(server.reports("touched"), []);
}

test("every command refuses the person's tab", async () => {
  const tab = await person.openTab(server.page(SECRET_PAGE));
  await assertOutOfReach(await rig.session(), tab.id);
});

test("every command refuses another session's tab", async () => {
  const owner = await rig.session(server.page(SECRET_PAGE));
  await assertOutOfReach(await rig.session(), await currentTab(owner));
});

test("a tab that the person opens in the Agent Window stays theirs, and survives stop", async () => {
  const agent = await rig.session();
  const tab = await person.openTab(server.page(SECRET_PAGE), { windowId: agent.windowId });
  await assertOutOfReach(agent, tab.id);
  await agent("session", "stop", agent.id);
  assert.equal((await witness.tabs.get(tab.id)).title, "Bank");
});
