// Each environment variable that a release read still has its effect.

import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK } from "../support/bsk.js";
import { startRig } from "../support/index.js";
import { assertStillOffered, RELEASES } from "./pins.js";
import { NEWER_RELEASE } from "./scenarios/set-up.js";

const rig = await startRig();
const { bsk } = rig;
const at = (name) => path.join(rig.dir, name);
const onlySession = async () => (await bsk.json("session", "list"))[0];

const skillGoesThere = (harness) => async (set) => {
  await mkdir(at(harness));
  const { results } = await set(at(harness)).json("install-skill", "--harness", harness);
  assert.ok(results[0].path.startsWith(`${at(harness)}/`), results[0].path);
};

/** Each check is given a function that makes a runner with the variable set to a value. */
const CHECKS = {
  async BSK_AGENT(set) {
    await set("Robin")("session", "start");
    assert.equal((await onlySession()).agent, "Robin");
  },
  async BSK_OWNER(set) {
    await set("robin")("session", "start");
    assert.equal((await onlySession()).owner, "robin");
  },
  async BSK_SESSION(set) {
    const id = await bsk("session", "start");
    assert.equal((await set(id).json("session", "receipt")).session_id, id);
  },
  async BSK_HOME(set) {
    assert.equal((await set(at("other")).json("install", "--user-data-dir", "spare")).home, at("other"));
  },
  async BSK_BROWSER_WAIT_MS(set) {
    assert.match((await set("soon").fails("invalid_argument", "status")).message, /BSK_BROWSER_WAIT_MS/);
    await set("1")("status");
  },
  async BSK_DOCTOR_BROWSER_WAIT_MS(set) {
    assert.match(
      (await set("soon").fails("invalid_argument", "doctor")).message,
      /BSK_DOCTOR_BROWSER_WAIT_MS/,
    );
  },
  async BSK_RELAY(set) {
    const relayed = set(`env BSK_HOME='${rig.env.BSK_HOME}' '${BSK}' relay`).with({
      env: { BSK_HOME: at("empty") },
    });
    assert.equal((await relayed.json("browsers"))[0].instance_id, rig.browser.id);
  },
  async BSK_CHROMIUM(set) {
    const launching = set(at("no-such-browser")).with({ env: { BSK_HOME: at("launching") } });
    assert.match((await launching.fails("launch_failed", "browser", "launch")).message, /no-such-browser/);
  },
  async BSK_UPDATE_MANIFEST_URL(set) {
    await writeFile(at("release.json"), NEWER_RELEASE);
    assert.equal((await set(at("release.json")).json("update", "--check")).latest_version, "999.0.0");
  },
  async XDG_DATA_HOME(set) {
    const { host_path } = await set(at("data")).json("install", "--user-data-dir", "spare-data");
    assert.ok(host_path.startsWith(at("data/lendtab/")), host_path);
  },
  XDG_CONFIG_HOME: skillGoesThere("opencode"),
  CLAUDE_CONFIG_DIR: skillGoesThere("claude-code"),
  PI_CODING_AGENT_DIR: skillGoesThere("pi"),
  HERMES_HOME: skillGoesThere("hermes"),
  DSH_HOME: skillGoesThere("deepseek"),
  KIMI_CODE_HOME: skillGoesThere("kimi-code"),
  async CODEX_HOME(set) {
    await mkdir(at("codex"));
    assert.equal(
      (await set(at("codex")).json("install-mcp", "--client", "codex")).path,
      at("codex/config.toml"),
    );
  },
  async BSK_LAUNCHED_PROFILE() {
    // The host reads it, from the environment of its browser.
    rig.env.BSK_LAUNCHED_PROFILE = "work";
    const { id, stop } = await rig.addBrowser().finally(() => delete rig.env.BSK_LAUNCHED_PROFILE);
    assert.equal((await bsk.json("browsers")).find((it) => it.instance_id === id).mode, "headed");
    await stop();
  },
};

test("every pinned variable has a check", () => {
  for (const release of RELEASES) assertStillOffered(release.lines("variables.txt"), Object.keys(CHECKS));
});

for (const [name, check] of Object.entries(CHECKS)) {
  test(name, () => check((value) => bsk.with({ env: { [name]: value } })));
}
