// One MiniWoB++ episode of each kind, in a covered window. tests/long plays them all.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../harness/index.js";
import { serveMiniWob } from "../harness/miniwob.js";
import { plainAgent } from "../harness/plain-agent.js";
import { play } from "../miniwob/index.js";

const rig = await startRig({ covered: true });
const episodeOf = await serveMiniWob(rig);

for (const task of [
  "click-menu",
  "multi-layouts",
  "enter-date",
  "form-sequence",
  "use-autocomplete",
  "drag-items",
  "sign-agreement",
  "terminal",
  "email-inbox-forward",
]) {
  test(task, async () => assert.equal(await play(await plainAgent(rig), task, episodeOf(task, 1)), 1));
}
