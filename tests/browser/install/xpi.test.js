// The XPI of a release, as Mozilla's add-on site would check it.

import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK, ROOT, runner } from "../../support/bsk.js";
import { startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";

const rig = await startRig({ browser: false });
const LINTER = path.join(ROOT, "tests/browser/install/linter/node_modules/.bin/addons-linter");

test("it passes addons-linter, with only the warnings that docs/internals/releasing.md explains", async () => {
  const dist = path.join(rig.dir, "dist");
  const env = { ...rig.env, GZIP: "-1" };
  await output(`${ROOT}/installers/package`, ["--binary", BSK, "--out", dist], { env });
  const xpi = (await readdir(dist)).find((name) => name.endsWith(".xpi"));
  assert.ok((await readFile(path.join(dist, "SHA256SUMS"), "utf8")).includes(xpi));

  const linter = runner({ command: [LINTER], env, cwd: dist });
  const { errors, warnings } = JSON.parse((await linter.run("--output", "json", xpi)).stdout);
  assert.deepEqual(errors, []);
  assert.deepEqual(
    warnings.filter(({ code }) => code !== "UNSUPPORTED_API"),
    [],
  );
});
