// Runs each command that looks after Lendtab itself, from install to uninstall. Add steps; never change one.

import { writeFile } from "node:fs/promises";
import { machine } from "node:os";
import path from "node:path";
import { endAtExit, launchEnv } from "../../support/system/user.js";

/** A `release.json` that offers a far newer release. */
export const NEWER_RELEASE = JSON.stringify({
  version: 1,
  release: "999.0.0",
  assets: { [`${machine()}-linux`]: { file: "next.tar.gz", sha256: "0".repeat(64) } },
});

export async function runSetUpCommands(rig, { step }) {
  await rig.useDisplay();
  const bsk = rig.bsk.with({ env: launchEnv(rig) });
  await step("status !no_browser", bsk.with({ env: { BSK_BROWSER_WAIT_MS: "1" } }), "status");
  await step("install", bsk, "install", "--user-data-dir", "profile", "--prefix", "tools");
  await step("install-skill", bsk, "install-skill", "--harness", "claude-code");
  await step("install-skill --list", bsk, "install-skill", "--list");
  await step("install-mcp", bsk, "install-mcp", "--client", "cursor");
  await step("install-mcp --print", bsk, "install-mcp", "--client", "cursor", "--print");
  await step("mcp token add", bsk, "mcp", "token", "add", "robin");
  await step("mcp token add !invalid_argument", bsk, "mcp", "token", "add", "robin");
  await step("mcp token show", bsk, "mcp", "token", "show", "robin");
  await step("mcp token list", bsk, "mcp", "token", "list");
  await step("mcp token remove", bsk, "mcp", "token", "remove", "robin");
  await writeFile(path.join(rig.dir, "release.json"), NEWER_RELEASE);
  await step("update --check", bsk, "update", "--check", "--from", "release.json");
  await step("update !update_failed", bsk, "update", "--yes", "--from", "release.json");

  endAtExit(await step("browser launch", bsk, "browser", "launch"));
  await step("browser focus", bsk, "browser", "focus");
  await step("doctor", bsk, "doctor");
  await step("daemon start", bsk, "daemon", "start");
  await step("daemon restart", bsk, "daemon", "restart");
  await bsk("session", "start");
  await step("daemon stop", bsk, "daemon", "stop");
  await step("browser stop", bsk, "browser", "stop");
  await step("uninstall", bsk, "uninstall");
}
