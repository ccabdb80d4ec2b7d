// The JSON of each command, and of its errors, still has every field that a release gave it.

import test from "node:test";
import { startRig } from "../support/index.js";
import { assertStillOffered, factLog, RELEASES } from "./pins.js";
import { prepare, runCommands, runOtherCommands } from "./scenarios/commands.js";

const rig = await startRig();

test("the commands that work in a browser", async () => {
  const log = factLog();
  await runCommands(rig, log, await prepare(rig));
  await runOtherCommands(rig, log);
  for (const release of RELEASES) assertStillOffered(release.lines("results.txt"), log.facts);
});
