// One MiniWoB++ episode of each kind, in a covered window. all-tasks.test.js plays them all.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { serveMiniWob } from "../../support/apps/miniwob.js";
import { startRig } from "../../support/index.js";
import { play } from "./solvers/index.js";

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

test("a task's picture is redrawn as the browser draws it", async (t) => {
  const agent = await plainAgent(rig);
  await play(agent, "email-inbox-forward", episodeOf("email-inbox-forward", 1));
  await agent.checkPicture(t, "miniwob");
});
