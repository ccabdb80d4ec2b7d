import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";

const rig = await startRig({ browser: false });
const installed = await rig.bsk.json("install", "--user-data-dir", path.join(rig.dir, "profile"));
const unpacked = path.join(rig.dir, "xpi");
await output("python3", ["-m", "zipfile", "--extract", installed.firefox_xpi, unpacked]);
const manifestIn = async (folder) => JSON.parse(await readFile(path.join(folder, "manifest.json"), "utf8"));
const manifests = {
  Chromium: await manifestIn(installed.extension_dir),
  Firefox: await manifestIn(unpacked),
};

for (const [browser, manifest] of Object.entries(manifests)) {
  test(`${browser}: the installed manifest never asks for debugger or cookies`, () => {
    const asked = [...manifest.permissions, ...(manifest.optional_permissions ?? [])];
    assert.ok(asked.includes("nativeMessaging"));
    assert.ok(!asked.includes("debugger") && !asked.includes("cookies"), asked.join(", "));
  });

  test(`${browser}: no script runs in a page by default, and no page or private window is let in`, () => {
    assert.equal(manifest.content_scripts, undefined);
    assert.equal(manifest.web_accessible_resources, undefined);
    assert.equal(manifest.incognito, "not_allowed");
  });
}

test("no other extension can reach in", () => {
  assert.deepEqual(manifests.Chromium.externally_connectable, { ids: [] });
});

test("both browsers run the same code, under the same policy", async () => {
  assert.deepEqual(manifests.Firefox.content_security_policy, manifests.Chromium.content_security_policy);
  for (const name of ["lendtab_bg.wasm", "probe.js", "hooks.js"]) {
    const [one, other] = [installed.extension_dir, unpacked].map((folder) => path.join(folder, name));
    assert.ok((await readFile(one)).equals(await readFile(other)), name);
  }
});
