// Has the hooks list or call the page's WebMCP tools. A polyfill's can be reached only from the page's own world.

import { workerSleep } from "./clock.js";
import { askHooks, onHook } from "./hook-link.js";
import { reportToWorker } from "./reports.js";

const MAX_OUTCOME_CHARS = 8_000_000;
/** The worker takes a longer silence for a hung page. */
const TOOL_TURN_MS = 500;

/** The latest job. Commands on a tab run one at a time. */
let toolJob = { ticket: "", ...Promise.withResolvers() };

/** @param {unknown} job */
export function startToolJob(job) {
  toolJob = { ticket: `${Math.random()}`, ...Promise.withResolvers() };
  if (askHooks("toolJob", { ticket: toolJob.ticket, job }) !== true)
    throw new Error("Lendtab's hooks are not in this page; reload it");
  return toolJob.ticket;
}

/** @param {string} ticket */
export async function awaitToolJob(ticket) {
  if (ticket !== toolJob.ticket) return [false, null];
  return [true, await Promise.race([toolJob.promise, workerSleep(TOOL_TURN_MS)])];
}

onHook("toolOutcome", ({ ticket, outcome }) => {
  const isSound = typeof outcome === "string" && outcome.length <= MAX_OUTCOME_CHARS;
  if (ticket === toolJob.ticket) toolJob.resolve(isSound ? outcome : "");
});

onHook("tools", (count) => window === top && reportToWorker({ Tools: Math.min(count >>> 0, 9999) }));
