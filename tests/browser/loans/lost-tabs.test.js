// A lent tab comes back as it was, and nothing else does, whatever closes around it.

import assert from "node:assert/strict";
import { appendFile, readdir, readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { attachment, systemWindows } from "../../support/files.js";
import { eventually, needs, reloadExtension, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, server } = rig;

const MAIL = server.page("<title>Mail</title>");

async function lend(options) {
  const tab = await rig.person.openTab(MAIL, options);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  return { tab, agent };
}

test("when the Agent Window is closed during a loan, only the tab comes back", async () => {
  const { agent } = await lend();
  const { person, witness } = rig;
  await agent("tab", "create", "--url", server.page("The agent's"));
  await witness.windows.remove(agent.windowId);
  const everyTab = async () =>
    (await witness.tabs.query({})).map((tab) => [tab.windowId, tab.url, tab.groupId]);
  const wanted = ["about:blank", MAIL].map((url) => [person.windowId, url, -1]);
  await eventually(everyTab, wanted);
  await eventually(() => person.focusedWindow(), person.windowId);
  await agent("session", "stop");
  assert.deepEqual(await everyTab(), wanted);
});

test("two lent tabs that close with the Agent Window both come back, once", async () => {
  const { person, witness } = rig;
  const { agent } = await lend();
  const notes = await person.openTab(server.page("<title>Notes</title>"));
  await agent.borrow(notes.id);
  await witness.windows.remove(agent.windowId);
  const everyTab = async () => (await witness.tabs.query({})).map((tab) => [tab.windowId, tab.url]);
  await eventually(
    everyTab,
    ["about:blank", MAIL, notes.url].map((url) => [person.windowId, url]),
  );
});

test("half of a split view goes back into its split", needs("split views"), async () => {
  const { person, witness } = rig;
  const halves = [await person.openTab(MAIL), await person.openTab(server.page("Calendar"))].map(
    ({ id }) => id,
  );
  await witness.tabs.createSplit(halves);
  const agent = await rig.session();
  for (const half of halves) {
    await agent.borrow(half);
    await agent("tab", "return", half);
    const [left, right] = await Promise.all(halves.map((id) => witness.tabs.get(id)));
    assert.deepEqual([left.index, right.index, left.splitViewId], [1, 2, right.splitViewId]);
    assert.notEqual(left.splitViewId, -1);
  }
});

test("a download with an overlong name is saved under a shorter one, with no dialog", async () => {
  const name = `${"quarterly-report-".repeat(20)}.csv`;
  const url = server.route("/long", (_, response) => response.writeHead(200, attachment(name)).end("1,2"));
  const agent = await rig.session(server.page(`<a href="${url}">Report</a>`));
  const saved = await agent("download", "a", "--out", "reports/");
  assert.match(path.basename(saved), /^quarterly-report-.*\.csv$/);
  assert.equal(await readFile(saved, "utf8"), "1,2");
  assert.match(await agent("download", "--url", url, "--out", "by-url/"), /quarterly-report-.*\.csv$/);
  await agent("click", "a");
  await until(async () =>
    (await readdir(path.join(rig.env.HOME, "Downloads"))).some((it) => it.endsWith(".csv")),
  );
  assert.deepEqual(await systemWindows(rig), []);
});

test("after a panic the worker greets the host as after any restart", async () => {
  await bsk.fails("worker_panicked", "crash-worker");
  await until(async () => (await bsk.json("browsers"))[0].connected_at_ms > 0);
});

// Chrome takes SIGINT as Quit. On SIGTERM it leaves at once, as when the system shuts down.
const QUITS = {
  "quits and restores its session": {
    signal: "SIGINT",
    flags: ["--restore-last-session"],
    prefs: { "browser.startup.page": 3 },
  },
  quits: { signal: "SIGINT" },
  "ends with the system": { signal: "SIGTERM" },
  "is killed": {},
};

for (const [how, restart] of Object.entries(QUITS)) {
  test(`a pinned tab that is on loan when the browser ${how} is back, pinned`, async () => {
    const { agent } = await lend({ pinned: true });
    await agent("observe");
    await rig.restartBrowser(restart);
    const copies = async () =>
      (await rig.witness.tabs.query({}))
        .filter(({ url }) => url === MAIL)
        .map((tab) => [tab.pinned, tab.groupId]);
    await eventually(copies, [[true, -1]]);
    await rig.session(server.page("Next"));
    assert.deepEqual(await copies(), [[true, -1]]);
  });
}

test("a worker that panics as it starts is started again", async () => {
  // Only the rig's copy of the extension is changed: its first two reads of the storage panic.
  const saboteur = `{
    const area = bridge.ownStorage ?? chrome.storage.local;
    const get = area.get.bind(area);
    let panics = 2;
    area.get = (...args) => {
      if (panics-- <= 0) return get(...args);
      fetch("${server.url("/panicked")}");
      bridge.panicked("while starting");
      return new Promise(() => {});
    };
  }`;
  await appendFile(path.join(rig.browser.extensionDir, "worker.js"), saboteur);
  await reloadExtension(rig);
  await until(() => server.requests.filter(({ url }) => url === "/panicked").length === 2);
  await until(() => rig.session(MAIL));
});
