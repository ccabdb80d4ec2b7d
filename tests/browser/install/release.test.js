// From an archive to the main job, through an update, to nothing left. cli/tests has the releases that are refused.

import assert from "node:assert/strict";
import { chmod, cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK, ROOT } from "../../support/bsk.js";
import { isFirefox, startRig, until } from "../../support/index.js";
import { output } from "../../support/system/processes.js";
import { endAtExit, ordinaryUser, submitForm } from "../../support/system/user.js";

const rig = await startRig({ browser: false });
const { server } = rig;
const user = ordinaryUser(rig);
const { bsk } = user;
const [dist, next] = ["dist", "next"].map((name) => path.join(rig.dir, name));
const updateUrl = server.url("/next/release.json");
// The fastest level, as a debug build is large.
const pack = (root, ...flags) =>
  output(`${root}/installers/package`, flags, { env: { ...rig.env, GZIP: "-1" } });

/** Packages the same program with another build of the extension inside. */
async function publishNext() {
  const program = await readFile(BSK);
  const field = '"version_name": "';
  assert.equal(program.indexOf(field), program.lastIndexOf(field), "the extension is embedded twice");
  const stamp = program.indexOf(")", program.indexOf(field));
  const build = program.toString("latin1", stamp - 9, stamp + 1);
  for (let at = program.indexOf(build); at >= 0; at = program.indexOf(build)) program.write("(next1234)", at);
  await writeFile(`${next}-bsk`, program, { mode: 0o755 });
  await pack(ROOT, "--binary", `${next}-bsk`, "--out", next);
  for (const name of await readdir(next)) {
    server.route(`/next/${name}`, async (_, response) => response.end(await readFile(path.join(next, name))));
  }
  return server.url(`/next/${(await readdir(next)).find((name) => name.endsWith(".tar.gz"))}`);
}

test("an archive installs for an ordinary user, and does the main job once the checkout and it are gone", async () => {
  const checkout = path.join(rig.dir, "checkout");
  for (const part of ["installers", "docs", "skill", "README.md", "LICENSE"]) {
    await cp(path.join(ROOT, part), path.join(checkout, part), { recursive: true });
  }
  await pack(checkout, "--binary", BSK, "--out", dist, "--update-url", updateUrl);
  await rm(checkout, { recursive: true });
  await output("sha256sum", ["--check", "SHA256SUMS"], { cwd: dist });
  const zip = (await readdir(dist)).find((name) => name.endsWith(".zip"));
  const read = "import sys, zipfile; print(zipfile.ZipFile(sys.argv[1]).read('manifest.json').decode())";
  const { name, key } = JSON.parse(await output("python3", ["-c", read, path.join(dist, zip)]));
  assert.deepEqual([name, key], ["Lendtab", undefined]);

  const refused = await user.run(`${dist}/install.sh`, "--sha256", "0".repeat(64));
  assert.match(refused.output, /does not match its checksum/);
  assert.deepEqual([refused.code, await readdir(user.home)], [1, []]);
  const installed = await user.run(`${dist}/install.sh`);
  assert.equal(installed.code, 0, installed.output);
  assert.match(installed.output, /Load unpacked.*Zoë Day/);
  await rm(dist, { recursive: true });

  endAtExit(await bsk.json("browser", "launch", "--headless"));
  await submitForm(bsk, server);
  assert.match(await bsk("status"), /^Mode: headless$/m);
  assert.equal((await bsk.json("browser", "launch", "--headless")).status, "running");
  await bsk.fails("invalid_argument", "browser", "focus");
});

test("with a read-only log folder a new host still serves, and the doctor warns", async () => {
  const logs = path.join(user.home, ".local/share/lendtab/home/logs");
  await rm(path.join(logs, "host.log"));
  await chmod(logs, 0o500);
  await bsk("daemon", "restart");
  assert.match(await bsk("doctor"), /^warn +log .*^ok +page .*^ok +path /ms);
  await chmod(logs, 0o700);
});

test("an update waits for the live session, then the same browser runs the new extension", async () => {
  const archive = await publishNext();
  assert.equal((await bsk.json("update", "--check")).release_url, updateUrl);
  const manifest = path.join(user.home, ".local/share/lendtab/app/extension/manifest.json");
  const isNew = async () => (await readFile(manifest, "utf8")).includes("next1234");
  const session = await bsk("session", "start");
  await bsk.fails("sessions_live", "update", "--yes", "--from", archive, "--timeout", "1ms");
  await bsk.fails("sessions_live", "uninstall");

  const update = bsk.start("update", "--yes", "--from", archive);
  await until(() => /waiting/.test(update.warnings()));
  assert.equal(await isNew(), false);
  await bsk("session", "stop", session);
  assert.equal((await update.json()).status, "updated");
  assert.ok(await isNew());
  if (isFirefox) {
    assert.match(update.warnings(), /still runs the old extension: run `bsk browser stop/);
    await bsk("browser", "stop");
    endAtExit(await bsk.json("browser", "launch", "--headless"));
  }
  assert.match(await bsk("self-check"), /outdated=false/);
  assert.match(await bsk("doctor"), /^ok +binary .*^ok +versions /ms);
  await submitForm(bsk, server);
  assert.equal((await bsk.json("update", "--from", archive)).status, "up_to_date");
});

test("uninstall with --purge leaves nothing of ours", async () => {
  await bsk.fails("profile_in_use", "uninstall");
  await bsk("browser", "stop");
  await bsk("uninstall", "--purge");
  const left = await readdir(user.home, { recursive: true });
  // The browser keeps a cache of its own.
  assert.deepEqual(
    left.filter((name) => /lendtab|bsk/.test(name) && !name.startsWith(".cache")),
    [],
  );
});
