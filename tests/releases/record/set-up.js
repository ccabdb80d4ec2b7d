// Records the JSON of the commands that look after Lendtab itself.

import test from "node:test";
import { startRig } from "../../support/index.js";
import { factLog, recording, withoutImplied } from "../pins.js";
import { runSetUpCommands } from "../scenarios/set-up.js";

const rig = await startRig({ browser: false });

test("results", async () => {
  const log = factLog();
  await runSetUpCommands(rig, log);
  recording().writeFacts("set-up-results.txt", withoutImplied(log.facts));
});
