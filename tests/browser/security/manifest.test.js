import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ browser: false });
const { extension_dir } = await rig.bsk.json("install", "--user-data-dir", path.join(rig.dir, "profile"));
const manifest = JSON.parse(await readFile(path.join(extension_dir, "manifest.json"), "utf8"));

test("the installed manifest never asks for debugger or cookies", () => {
  const asked = [...manifest.permissions, ...(manifest.optional_permissions ?? [])];
  assert.ok(asked.includes("nativeMessaging"));
  assert.ok(!asked.includes("debugger") && !asked.includes("cookies"), asked.join(", "));
});

test("no script runs in a page by default, and no page or extension can reach in", () => {
  assert.equal(manifest.content_scripts, undefined);
  assert.equal(manifest.web_accessible_resources, undefined);
  assert.deepEqual(manifest.externally_connectable, { ids: [] });
});
