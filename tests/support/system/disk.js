// Small disks that a test can fill or make read-only. They are mounted in a namespace that ends with the test file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { end, launch } from "./processes.js";

const UNSHARE = process.getuid() === 0 ? ["--mount"] : ["--mount", "--map-root-user"];
const canMount = spawnSync("unshare", [...UNSHARE, "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0;

/** Options for a test that needs such a disk. */
export const needsDisk = { skip: !canMount && "this user cannot mount a tmpfs in a namespace of its own" };

/** Mounts a disk on `folder`. Any program reaches it as `path`, and its surroundings through `reach(file)`. */
export async function smallDisk(folder, size = "1m") {
  mkdirSync(folder, { recursive: true });
  if (!canMount) return { path: folder, reach: (file) => file };
  const shell = launch("unshare", [...UNSHARE, "sh"], { stdio: ["pipe", "pipe", "inherit"] });
  after(() => end(shell));
  const lines = createInterface(shell.stdout);
  async function mount(options) {
    shell.stdin.write(`mount -t tmpfs -o ${options} none '${folder}'; echo $?\n`);
    assert.deepEqual(await once(lines, "line"), ["0"]);
  }
  await mount(`size=${size},mode=700`);
  const reach = (file) => `/proc/${shell.pid}/root${file}`;
  const filler = path.join(reach(folder), "filler");
  return {
    path: reach(folder),
    reach,
    fill: () => assert.throws(() => writeFileSync(filler, Buffer.alloc(2 ** 24)), { code: "ENOSPC" }),
    makeReadOnly: () => mount("remount,ro"),
    async mend() {
      await mount("remount,rw");
      rmSync(filler, { force: true });
    },
  };
}
