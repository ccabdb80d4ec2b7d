// installers/with-toolchain, on a PATH where every Rust and conda tool is a stand-in.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import test from "node:test";
import { ROOT } from "../../support/bsk.js";
import { output } from "../../support/system/processes.js";

const ADD_TARGET = ": > $HOME/bin/libcore-0.rlib";
const CREATE_PREFIX = `while [ $1 != --prefix ]; do shift; done
  mkdir -p $2/bin && cp $HOME/bin/cargo $HOME/bin/rustc $2/bin && : > $2/bin/libcore-0.rlib`;

/** A machine with a Rust that lacks the target, and with these tools, given as shell scripts. */
async function machine(t, tools) {
  const home = await mkdtemp(path.join(tmpdir(), "lendtab-"));
  t.after(() => rm(home, { recursive: true }));
  const bin = path.join(home, "bin");
  await mkdir(bin);
  for (const name of ["cp", "dirname", "ls", "mkdir", "rm", "timeout"]) {
    await symlink(await output("which", [name]), path.join(bin, name));
  }
  const logged = Object.entries(tools).map(([name, script]) => [
    name,
    `echo ${name} >> $HOME/log\n${script}`,
  ]);
  for (const [name, script] of [["cargo", 'echo "$0" "$@"'], ["rustc", 'dirname "$0"'], ...logged]) {
    await writeFile(path.join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const script = path.join(ROOT, "installers/with-toolchain");
  return {
    build: async () =>
      (await output(script, ["cargo", "build"], { env: { HOME: home, PATH: bin } })).replace(home, "~"),
    toolsUsed: () => readFile(path.join(home, "log"), "utf8"),
  };
}

test("rustup adds the target, once", async (t) => {
  const { build, toolsUsed } = await machine(t, { rustup: ADD_TARGET, micromamba: CREATE_PREFIX });
  for (const _ of [1, 2]) assert.equal(await build(), "~/bin/cargo build");
  assert.equal(await toolsUsed(), "rustup\n");
});

test("when rustup fails, conda-forge's toolchain is installed, then reused without asking rustup", async (t) => {
  const { build, toolsUsed } = await machine(t, { rustup: "exit 1", conda: CREATE_PREFIX });
  for (const _ of [1, 2]) assert.equal(await build(), "~/.cache/lendtab/toolchain/bin/cargo build");
  assert.equal(await toolsUsed(), "rustup\nconda\n");
});

test("with no way to get the target, it says what to install", async (t) => {
  const { build } = await machine(t, {});
  await assert.rejects(build(), { code: 1, stdout: "", stderr: /Install rustup .* or micromamba/ });
});
