import assert from "node:assert/strict";
import test from "node:test";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();

test("a loan ends after five quiet minutes, and the session goes on", async () => {
  const tab = await rig.person.openTab(rig.server.page("<h1>Mine</h1>"));
  const agent = await rig.session(undefined, "--idle", "60m");
  await agent.borrow(tab.id);
  const lentAt = Date.now();
  const isHome = async () => (await rig.witness.tabs.get(tab.id)).windowId === tab.windowId;
  await until(isHome, { timeout: 360_000, every: 2000 });
  assert.ok(Date.now() - lentAt > 295_000);
  assert.match((await agent.fails("no_current_tab", "observe")).message, /was given back after 5m/);
  await agent("tab", "create");
});
