// Each release's commands, flags, MCP tools and HTTP routes are still there.

import assert from "node:assert/strict";
import test from "node:test";
import { stdioClient } from "../support/agent/mcp.js";
import { startRig } from "../support/index.js";
import { assertStillOffered, RELEASES } from "./pins.js";
import { accepts, httpFacts, stdioFacts } from "./scenarios/mcp.js";

const rig = await startRig({ browser: false });

for (const release of RELEASES) {
  test(`${release.name}: every command, flag, alias, positional and choice is accepted`, async () => {
    const refused = [];
    for (const line of release.lines("command-lines.txt")) {
      // The parser checks each word in turn, and stops at --help before anything runs.
      const { code, stderr } = await rig.bsk.run(...line.split(" ").slice(1), "--help");
      if (code !== 0) refused.push(`${line}: ${stderr.split("\n")[0]}`);
    }
    assert.deepEqual(refused, []);
    for (const flag of ["--version", "-V"]) assert.match(await rig.bsk(flag), /^bsk \d+\.\d+\.\d+$/);
    for (const word of ["help", "-h"]) assert.match(await rig.bsk(word), /observe/);
  });

  test(`${release.name}: every MCP tool and argument is listed, and every HTTP route answers`, async (t) => {
    assertStillOffered(release.lines("mcp.txt"), [
      ...(await stdioFacts(rig, t)),
      ...(await httpFacts(rig, t)),
    ]);
  });

  test(`${release.name}: every MCP argument is accepted, listed or not`, async (t) => {
    const mcp = await stdioClient(rig, t);
    const refused = [];
    for (const line of release.lines("mcp-calls.jsonl")) {
      if (!(await accepts(mcp, ...JSON.parse(line)))) refused.push(line);
    }
    assert.deepEqual(refused, []);
  });
}
