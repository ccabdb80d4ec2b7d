// The host and the worker may end at any time. The next command must work unaided.

import assert from "node:assert/strict";
import test from "node:test";
import { openScript } from "../../support/browser/extension.js";
import { EXTENSION_ID, isFirefox, startRig, until } from "../../support/index.js";
import { isRunning } from "../../support/system/processes.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

const hostPid = async () => (await bsk.json("status")).pid;

/** Presses Stop on Chrome's page of service workers. The host ends with the worker's port. */
async function stopWorker() {
  const pid = await hostPid();
  if (isFirefox) return stopBackgroundPage(pid);
  // The page lists the workers some time after it has loaded, so a search may come too early.
  await until(
    async () => {
      const page = await person.openTab("chrome://serviceworker-internals/");
      await person.click(680, 300);
      await person.press("ctrl+f");
      await person.type(`${EXTENSION_ID}/worker.js`);
      // Leaving the search puts the caret at the match, and Stop follows the log box.
      await person.press("Return", "Escape", "Tab", "Tab", "Return");
      return until(() => !isRunning(pid), { timeout: 5000 }).finally(() => witness.tabs.remove(page.id));
    },
    { what: "the worker to stop" },
  );
}

/** A background page that loads again starts as one that Firefox had put to sleep. */
async function stopBackgroundPage(pid) {
  const tab = await openScript(rig, "(await chrome.runtime.getBackgroundPage()).location.reload()");
  await until(() => !isRunning(pid));
  await witness.tabs.remove(tab.id);
}

const MISHAPS = {
  "the host is killed": async () => {
    const pid = await hostPid();
    process.kill(pid, "SIGKILL");
    await until(() => !isRunning(pid));
  },
  "the worker is stopped": stopWorker,
  "the worker panics": async () => {
    assert.equal((await bsk.fails("worker_panicked", "crash-worker")).exit_code, 3);
    assert.match(await bsk("logs"), /panic/);
  },
};

for (const [mishap, strike] of Object.entries(MISHAPS)) {
  test(`when ${mishap}, the session, its refs and its loan survive`, async () => {
    const tab = await person.openTab(server.page(`<button onclick="report('saved')">Save</button>`));
    await witness.tabs.update(tab.id, { pinned: true });
    const agent = await rig.session();
    await agent.borrow(tab.id);
    const save = await agent.ref("button", "Save");

    await strike();

    await agent("click", save);
    await server.reported("saved");
    await agent("reload");
    assert.notEqual(await agent.ref("button", "Save"), save, "a ref was used twice");
    await agent("tab", "return", tab.id);
    const { windowId, index, pinned } = await witness.tabs.get(tab.id);
    assert.deepEqual({ windowId, index, pinned }, { windowId: person.windowId, index: 0, pinned: true });
    assert.deepEqual(server.reports("saved"), [true]);
  });
}

test("a command in flight when the host dies fails as unknown, and is not repeated", async () => {
  const agent = await rig.session();
  const page = server.held();
  const call = agent.start("navigate", page.url);
  await page.requested();
  process.kill(await hostPid(), "SIGKILL");
  assert.equal((await call.fails("connection_lost")).data.effect_state, "unknown");
  await agent("navigate", server.page("<h1>Next</h1>"));
  assert.equal(server.requests.filter((request) => page.url.endsWith(request.url)).length, 1);
});
