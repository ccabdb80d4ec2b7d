// From install to uninstall, with each command that looks after Lendtab itself. The suites beside it have their failures.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK } from "../../support/bsk.js";
import { noteCommand } from "../../support/coverage.js";
import { startRig } from "../../support/index.js";
import { endAtExit, launchEnv, submitForm } from "../../support/system/user.js";

const rig = await startRig({ browser: false });
await rig.useDisplay();
const { server } = rig;
const bsk = rig.bsk.with({ env: launchEnv(rig) });
const SKILL = path.join(rig.env.HOME, ".claude/skills/lendtab/SKILL.md");

test("a launched browser works, also through a relay and after its host is replaced", async () => {
  await bsk("install");
  endAtExit(await bsk.json("browser", "launch"));
  await bsk("browser", "focus");
  assert.match(await bsk("doctor"), /^ok +page /m);
  await bsk("daemon", "start");
  const { pid } = await bsk.json("status");
  await bsk("daemon", "restart");
  assert.notEqual((await bsk.json("status")).pid, pid);
  await submitForm(bsk.with({ env: { BSK_RELAY: `${BSK} relay` } }), server);
  // Those commands started it, out of the rig's sight.
  noteCommand(["relay"]);
  await bsk("session", "start");
  await bsk("daemon", "stop");
  assert.deepEqual(await bsk.json("session", "list"), []);
});

test("a harness gets the skill, the server and a token", async () => {
  await bsk("install-skill", "--harness", "claude-code");
  assert.match(await readFile(SKILL, "utf8"), /bsk navigate/);
  await bsk("install-mcp", "--client", "cursor");
  assert.ok(JSON.parse(await readFile(path.join(rig.env.HOME, ".cursor/mcp.json"))).mcpServers.lendtab);
  assert.equal(await bsk("mcp", "token", "add", "robin"), await bsk("mcp", "token", "show", "robin"));
  await bsk("mcp", "token", "remove", "robin");
  assert.doesNotMatch(await bsk("mcp", "token", "list"), /robin/);
});

test("the shell gets completions and a man page", async () => {
  assert.match(await bsk("completions", "bash"), /request-help/);
  assert.match(await bsk("man"), /^\.TH bsk/m);
});

test("an update that is no release changes nothing", async () => {
  await writeFile(path.join(rig.dir, "next.tar.gz"), "not an archive");
  await bsk.fails("update_failed", "update", "--yes", "--from", "next.tar.gz", "--sha256", "0".repeat(64));
  await submitForm(bsk, server);
});

test("uninstall takes away what was installed", async () => {
  await bsk("browser", "stop");
  await bsk("uninstall");
  assert.equal(existsSync(SKILL), false);
});
