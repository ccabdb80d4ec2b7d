// `cargo install --git` of the last commit, by an ordinary user. BSK_CARGO_DEBUG=1 makes it a debug build.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../../support/bsk.js";
import { startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";
import { endAtExit, ordinaryUser, submitForm } from "../../support/system/user.js";

const rig = await startRig({ browser: false });

test("a git URL installs, and does the main job once the checkout is gone", {
  timeout: 1_800_000,
}, async () => {
  const toolchain = path.join(rig.dir, "toolchain");
  const user = ordinaryUser(
    rig,
    // What cargo needs to reach its registry on this machine.
    Object.fromEntries(Object.entries(process.env).filter(([name]) => /^SSL_CERT_|_proxy$/i.test(name))),
  );
  const [checkout, cargoHome] = ["checkout", ".cargo"].map((name) => path.join(user.home, name));
  const slowly = { timeout: 600_000 };
  // The user gets copies of this machine's Rust and of the crates that it has fetched, as they may be in root's home.
  await output("cargo", ["fetch", "--locked"], { cwd: ROOT, ...slowly });
  const sysroot = await output("rustc", ["--print", "sysroot"]);
  await Promise.all([mkdir(toolchain), mkdir(`${cargoHome}/registry`, { recursive: true })]);
  await output("cp", ["-a", `${sysroot}/bin`, `${sysroot}/lib`, toolchain], slowly);
  const registry = path.join(process.env.CARGO_HOME ?? path.join(homedir(), ".cargo"), "registry");
  await output("cp", ["-a", `${registry}/index`, `${registry}/cache`, `${cargoHome}/registry`], slowly);
  await output("git", ["clone", "--quiet", "--no-local", ROOT, checkout]);
  if (user.ids.uid) await output("chown", ["-R", `${user.ids.uid}:${user.ids.gid}`, user.home]);

  const cargo = async (...args) => {
    const { code, output } = await user.run(
      "env",
      `PATH=${toolchain}/bin:${user.env.PATH}`,
      "cargo",
      ...args,
    );
    assert.equal(code, 0, output);
  };
  const profile = process.env.BSK_CARGO_DEBUG ? ["--debug"] : [];
  await cargo("install", "--locked", ...profile, "--git", pathToFileURL(checkout).href, "lendtab");
  for (const folder of [checkout, toolchain, `${cargoHome}/git`, `${cargoHome}/registry`]) {
    await rm(folder, { recursive: true });
  }

  const { bsk } = user;
  assert.ok(existsSync(`${cargoHome}/bin/bsk`));
  await bsk("install");
  endAtExit(await bsk.json("browser", "launch", "--headless"));
  await submitForm(bsk, rig.server);
  assert.match(await bsk("doctor"), /^ok +page /m);
  await bsk("browser", "stop");
});
