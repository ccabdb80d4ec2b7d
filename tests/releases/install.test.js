// A release's install can still be updated and removed, and the set-up commands keep their JSON.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK } from "../support/bsk.js";
import { startRig } from "../support/index.js";
import { assertContains, assertStillOffered, factLog, RELEASES } from "./pins.js";
import { NEWER_RELEASE, runSetUpCommands } from "./scenarios/set-up.js";
import { inFixedHome } from "./scenarios/stored.js";

const rig = await startRig({ browser: false });
const APP = ".local/share/lendtab/app";

/** A home with the release's records. Today's programs stand in for the release's, which are not kept. */
async function installed(release) {
  const folder = await mkdtemp(path.join(rig.dir, "srv-"));
  const user = inFixedHome(rig, folder);
  const at = (name) => path.join(folder, "user", name.replace("/srv/user/", ""));
  await user("install", "--user-data-dir", "user/profile", "--prefix", "user/tools");
  for (const name of [".local", "profile"]) await rm(at(name), { recursive: true });
  const files = release.json("files/install.json");
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(at(name)), { recursive: true, mode: 0o700 });
    await writeFile(at(name), text, { mode: 0o600 });
  }
  await copyFile(BSK, at(`${APP}/bsk`));
  await writeFile(path.join(folder, "release.json"), NEWER_RELEASE);
  return { user, at, files, record: JSON.parse(files[`${APP}/written.json`]) };
}

test("the set-up commands", async () => {
  const log = factLog();
  await runSetUpCommands(rig, log);
  for (const release of RELEASES) assertStillOffered(release.lines("set-up-results.txt"), log.facts);
});

for (const release of RELEASES) {
  test(`${release.name}: an install over it keeps all that it recorded`, async () => {
    const { user, at, files, record } = await installed(release);
    assert.equal((await user.json("update", "--check")).release_url, record.update_url);
    await user("install", "--user-data-dir", "user/profile");
    const read = async (name) => JSON.parse(await readFile(at(name), "utf8"));
    for (const name of [`${APP}/install.json`, record.manifests[0].path.replace("/srv/user/", "")]) {
      assertContains(await read(name), JSON.parse(files[name]));
    }
    const [{ folders, ...rest }, now] = [record, await read(`${APP}/written.json`)];
    assertContains(now, rest);
    assertStillOffered(folders, now.folders);
  });

  test(`${release.name}: its skill and MCP entries are known as unedited`, async () => {
    const { user } = await installed(release);
    await user("install-skill", "--harness", "claude-code");
    for (const client of [["cursor"], ["hermes"], ["codex", "--http"]]) {
      assert.equal((await user.json("install-mcp", "--client", ...client)).status, "unchanged", client[0]);
    }
  });

  test(`${release.name}: uninstall removes all that it wrote, for each home`, async () => {
    const { user, at, files, record } = await installed(release);
    const left = () =>
      [...Object.keys(files), record.command, ...record.files].filter((name) => existsSync(at(name)));
    const ofOtherHome = left().filter((name) => /^other-profile|\/app-/.test(name));
    await user("uninstall", "--purge");
    assert.deepEqual(left(), ofOtherHome);
    assert.equal(existsSync(at("tools")), false);
    await user.otherHome("uninstall");
    assert.deepEqual(left(), []);
  });
}
