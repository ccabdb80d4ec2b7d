// Starts programs so that none outlives the test process, however that ends.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

const running = new Set();

function killGroup(child) {
  running.delete(child);
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // The whole group has already gone.
  }
}

process.on("exit", () => running.forEach(killGroup));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

/** Starts a program in a process group of its own. */
export function launch(program, args, options) {
  const child = spawn(program, args, { stdio: "ignore", ...options, detached: true });
  running.add(child);
  child.on("exit", () => killGroup(child));
  return child;
}

/** Ends a launched program and its children. */
export async function end(child, signal = "SIGKILL") {
  if (!running.has(child) || !child.pid) return;
  const exited = once(child, "exit");
  child.kill(signal);
  const force = setTimeout(killGroup, 5000, child);
  await exited;
  clearTimeout(force);
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Runs a short-lived tool and returns what it printed. */
export async function output(program, args, options) {
  const { stdout } = await promisify(execFile)(program, args.map(String), { timeout: 120_000, ...options });
  return stdout.trim();
}

/** The processes of this name that `ancestor` has started, itself or through others. */
export async function descendantsNamed(ancestor, name) {
  const listing = await output("ps", ["-eo", "pid=,ppid=,comm="]);
  const all = [...listing.matchAll(/(\d+) +(\d+) (.*)/g)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
  const family = [{ pid: ancestor }];
  for (const { pid } of family) family.push(...all.filter(({ parent }) => parent === pid));
  return family.filter(({ command }) => command === name).map(({ pid }) => pid);
}
