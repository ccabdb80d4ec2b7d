// What the host and the extension's worker hold, in bytes.

import { readFile } from "node:fs/promises";
import { output } from "../support/system/processes.js";

/** Resident memory that no file backs: heaps and stacks. */
async function anonymousBytes(pid) {
  return 1024 * Number((await readFile(`/proc/${pid}/status`, "utf8")).match(/^RssAnon:\s*(\d+)/m)[1]);
}

/** Of the browser's two extension processes, Lendtab's has worked far harder than the witness's. */
async function workerPid(browserPid) {
  const processes = await output("ps", ["-ww", "--sid", browserPid, "--sort=-time", "-o", "pid=,args="]);
  return processes.match(/^ *(\d+) .*--extension-process/m)[1];
}

export async function sampleMemory(rig) {
  const [{ host_pid, worker_memory_bytes }] = await rig.bsk.json("browsers");
  return {
    host: await anonymousBytes(host_pid),
    wasm: worker_memory_bytes,
    worker: await anonymousBytes(await workerPid(rig.browser.pid)),
  };
}

/** A measure's median in two stretches of the run. */
export function growth(samples, name, { early, late }) {
  const median = ([from, to]) => {
    const values = samples.filter(({ share }) => share >= from && share <= to).map((sample) => sample[name]);
    return values.sort((a, b) => a - b)[values.length >> 1];
  };
  return { from: median(early), to: median(late) };
}
