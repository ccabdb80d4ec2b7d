// The real Claude Code, Codex and Gemini CLIs read what `install-mcp` and `install-skill` wrote. None signs in
// or calls a model, and all run in a network namespace that has only loopback.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK, ROOT } from "../../support/bsk.js";
import { startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";

const rig = await startRig({ browser: false });
const PACKAGES = path.join(ROOT, "tests/apps/harnesses/node_modules");

const ISOLATED = ["--user", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
const canIsolate = await output("unshare", [...ISOLATED, "ip", "link", "set", "lo", "up"]).then(
  () => true,
  () => false,
);
const options = { skip: !canIsolate && "this system allows no network namespace" };

/** Each program, and a configuration of the person's own that also turns off its reports and update checks. */
const CLIENTS = {
  "claude-code": {
    // The package's own command is put in place by an install script, and those are not run.
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    file: [".claude.json", '{\n  "autoUpdates": false\n}\n'],
    lists: /^lendtab: .* Connected$/m,
  },
  codex: {
    program: ".bin/codex",
    file: [
      ".codex/config.toml",
      "check_for_update_on_startup = false # mine\r\n[analytics]\r\nenabled = false\r\n",
    ],
    lists: /^lendtab .* enabled/m,
  },
  "gemini-cli": {
    program: ".bin/gemini",
    file: [
      ".gemini/settings.json",
      `{
  // mine
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "privacy": { "usageStatisticsEnabled": false },
  "security": { "folderTrust": { "enabled": false } }
}\n`,
    ],
    lists: /lendtab: .* Connected$/m,
  },
};

/** Runs a script in a new home, in which `client` is the real program and `bsk` is ours. */
async function inScratchHome({ program, file: [name, content] }, script) {
  const HOME = await mkdtemp(path.join(rig.dir, "home é "));
  await mkdir(path.dirname(path.join(HOME, name)), { recursive: true });
  await writeFile(path.join(HOME, name), content, { mode: 0o600 });
  const env = {
    HOME,
    BSK,
    CLIENT: path.join(PACKAGES, program),
    PATH: process.env.PATH,
    TMPDIR: rig.env.TMPDIR,
    NO_COLOR: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    GEMINI_TELEMETRY_ENABLED: "false",
  };
  const whole = `set -e; ip link set lo up; exec </dev/null
    bsk() { "$BSK" "$@" >/dev/null; }; client() { "$CLIENT" "$@" 2>&1; }
    bsk install --user-data-dir profile; ${script}`;
  return output("unshare", [...ISOLATED, "bash", "-c", whole], { env, cwd: HOME }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
}

for (const [id, client] of Object.entries(CLIENTS)) {
  test(`${id} lists the server on standard input`, options, async () => {
    const listed = await inScratchHome(
      client,
      `bsk install-mcp --client ${id} --browser Work; client mcp list`,
    );
    assert.match(listed, client.lists);
    assert.match(listed, /home é .*bsk +mcp --browser=Work/);
  });

  test(`${id} lists the server over HTTP`, options, async () => {
    const script = `bsk install-mcp --client ${id} --http; read -r < <("$BSK" mcp --http); client mcp list`;
    const listed = await inScratchHome(client, script);
    assert.match(listed, client.lists);
    assert.match(listed, /http:\/\/127\.0\.0\.1:7341\/mcp/);
  });
}

test("gemini-cli lists the skill", options, async () => {
  const listed = await inScratchHome(
    CLIENTS["gemini-cli"],
    "bsk install-skill -H gemini; client skills list",
  );
  assert.match(listed, /lendtab \[Enabled\]\s+Description: Work in the user's own signed-in Chrome/);
});

test("codex offers the skill to its model", options, async () => {
  const prompt = await inScratchHome(CLIENTS.codex, "bsk install-skill -H codex; client debug prompt-input");
  assert.match(prompt, /- lendtab: .*lendtab\/SKILL\.md/);
});
