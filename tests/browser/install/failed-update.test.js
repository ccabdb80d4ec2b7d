// An update after which the browser stays away, and the two commands that talk to a person at a terminal.

import assert from "node:assert/strict";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK, ROOT } from "../../support/bsk.js";
import { isFirefox, needs, startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";
import { endAtExit, ordinaryUser, submitForm } from "../../support/system/user.js";

const rig = await startRig({ browser: false });
const user = ordinaryUser(rig);
const { bsk } = user;
const dist = path.join(rig.dir, "dist");

/** Runs a shell line on a terminal, with this typed. */
const atTerminal = (line, typed = "") =>
  user.run("sh", "-c", `echo ${typed} | script -qec '${line}' /dev/null`);

test("on a terminal, install waits until the browser has connected", async () => {
  await mkdir(dist);
  await cp(BSK, `${dist}/bsk`);
  await user.run(`${dist}/bsk`, "install", "--prefix", ".local");
  const waiting = atTerminal("bsk install");
  endAtExit(await bsk.json("browser", "launch", "--headless"));
  const connected = new RegExp(
    `Waiting for the extension.*Connected to ${isFirefox ? "Firefox" : "Chrom"}`,
    "s",
  );
  assert.match((await waiting).output, connected);
});

test("a release whose extension never connects is taken back", needs("reloading from disk"), async () => {
  let program = (await readFile(BSK)).toString("latin1");
  program = program.replace(/("version_name": "[^"]*)\w{8}\)/g, "$1broken00)");
  program = program.replaceAll("  hostPort.connect();", "//hostPort.connect();");
  await writeFile(`${dist}/bsk`, program, "latin1");
  await output(`${ROOT}/installers/package`, ["--binary", `${dist}/bsk`, "--out", dist]);
  const archive = path.join(
    dist,
    (await readdir(dist)).find((name) => name.endsWith(".tar.gz")),
  );

  assert.match((await atTerminal(`bsk update --from ${archive}`, "n")).output, /Nothing was changed/);
  const update = await atTerminal(`bsk update --from ${archive}`, "y");
  assert.match(update.output, /did not connect again.*back in place/s);
  assert.ok((await readFile(`${user.home}/.local/bin/bsk`)).equals(await readFile(BSK)));
  await bsk("browser", "stop");
  endAtExit(await bsk.json("browser", "launch", "--headless"));
  await submitForm(bsk, rig.server);
  await bsk("browser", "stop");
});
