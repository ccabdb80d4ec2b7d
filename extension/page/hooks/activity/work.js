// Tells the work that an action started from the work that the page would have done anyway.

import { SavedSet, sortList, spliceList } from "../../shared/builtins.js";
import { forgetUserGesture } from "../dialogs.js";
import { hooks, onAsk } from "../probe-link.js";

/** @typedef {{ kind: "Timer" | "Interval" | "Frame" | "Request", generation: number, delay: number, watch: number }} Job */

/** A later timer is not a reaction. */
const MAX_JOB_DELAY_MS = 500;
/** How many microtasks after a callback still count as part of it, so that `await` keeps the thread. */
const MAX_MICROTASK_DEPTH = 12;
export const BACKGROUND = -1;

export const work = {
  watching: false,
  /** The generation of the job that is running now; 0 outside any. */
  cause: 0,
  /** The same for whatever ran last, though it is over. */
  lastCause: 0,
  /** @type {Set<Job>} */
  pending: new SavedSet(),
  stirs: 0,
  requests: 0,
  /** How many observers could react to a change of layout. */
  observers: 0,
};

let causeTurn = 0;
/** Rises as each action begins and ends. */
let watchNumber = 0;

/**
 * Notes a new job, if it belongs to the action.
 * @param {Job["kind"]} kind
 * @param {number} delay
 */
export function startJob(kind, delay) {
  if (!work.watching || work.cause === BACKGROUND || delay > MAX_JOB_DELAY_MS) return null;
  const job = { kind, generation: work.cause + 1, delay, watch: watchNumber };
  work.pending.add(job);
  return job;
}

/**
 * What the page's loading or an earlier action left running is background to this one.
 * @param {Job | null} job
 * @returns {job is Job}
 */
export function isOwn(job) {
  return job?.watch === watchNumber;
}

/** @param {Job | null} job */
export function endJob(job) {
  if (job) work.pending.delete(job);
}

/**
 * From here to the end of this task, what starts descends from `job`, or from the background if that is not the action's.
 * @param {Job | null} job
 */
export function continueAs(job) {
  const turn = ++causeTurn;
  work.cause = isOwn(job) ? job.generation : BACKGROUND;
  work.lastCause = work.cause;
  if (isOwn(job)) work.stirs++;
  lapse(turn, work.watching ? MAX_MICROTASK_DEPTH : 0);
}

/**
 * @param {number} turn
 * @param {number} microtasks
 */
async function lapse(turn, microtasks) {
  for (let left = microtasks; left >= 0 && turn === causeTurn; left--) await undefined;
  if (turn === causeTurn) work.cause = 0;
}

export function trackWork() {
  // A new document's first work is the reaction to whatever opened it.
  work.watching = hooks.early;
  onAsk("watch", (watching) => {
    watchNumber++;
    work.watching = watching;
    work.requests = 0;
    work.pending.clear();
    if (watching) forgetUserGesture();
  });
  onAsk("work", () => {
    const { stirs, requests } = work;
    const byGeneration = sortList([...work.pending], (a, b) => a.generation - b.generation);
    const pending = spliceList(byGeneration, 0, 100);
    return { pending, stirs, requests, early: hooks.early, observing: work.observers > 0 };
  });
}
