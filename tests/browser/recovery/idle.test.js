// Chrome ends a worker after 30 s without work, and a single task after 5 minutes.

import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startRig } from "../../support/index.js";

const rig = await startRig();

test("commands work unaided after idling past 30 s and past 5 minutes", async () => {
  const agent = await rig.session(rig.server.page(`<button onclick="textContent += '!'">Count</button>`));
  const button = await agent.ref("button", "Count");
  for (const seconds of [45, 330]) {
    await sleep(seconds * 1000);
    await agent("click", button);
  }
  assert.match(await agent("observe"), /"Count!!"/);
});
