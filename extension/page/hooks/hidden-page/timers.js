// Timers and animation frames: followed always, and run from the worker's clock while the page is hidden.

/** @import { Job } from "../activity/work.js" */

import {
  applyTo,
  greatest,
  least,
  pageTime,
  roundedUp,
  SavedMap,
  SavedPromise,
  sortList,
  spliceList,
} from "../../shared/builtins.js";
import { afterPromise, append, filtered, mapped } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { continueAs, endJob, startJob } from "../activity/work.js";
import { hooks, isEmulatingClock, onAsk, onModeChange, proxied, tellProbe, wrap } from "../probe-link.js";

const NEVER = 1 / 0;
export const FRAME_INTERVAL_MS = 16;
/** Chrome's own least delay for a timer that keeps setting itself. */
const MIN_INTERVAL_MS = 4;

/** @typedef {{ run: () => void, due: number, delay: number, repeats: boolean, job: Job | null }} Timer */

/** By the browser's own ids, so that either clock can serve each. @type {Map<number, Timer>} */
const timers = new SavedMap();
/** @type {Map<number, { callback: FrameRequestCallback, job: Job | null }>} */
const frames = new SavedMap();
/** What a real frame does before its callbacks, and after them. @type {Record<"before" | "after", (() => void)[]>} */
export const frameSteps = { before: [], after: [] };

const emulatedClock = {
  frameDue: NEVER,
  wakeDue: NEVER,
  lastFrame: 0,
  ticking: false,
};
// These go with the page's `setTimeout` and `requestAnimationFrame`, whoever made those.
const clearPageTimer = globalAtStart("clearTimeout");
const cancelPageFrame = globalAtStart("cancelAnimationFrame");
const reportUncaught = globalAtStart("reportError");
/** @type {() => Promise<void>} */
let postPageTask;
/** The page's `requestAnimationFrame`, as we have hooked it. @type {typeof requestAnimationFrame} */
let requestHookedFrame;

export function hookTimers() {
  const { port1, port2 } = new MessageChannel();
  const { postMessage } = port2;
  /** @type {(() => void)[]} */
  const waiters = [];
  port1.onmessage = () => spliceList(waiters, 0, 1)[0]?.();
  postPageTask = () =>
    new SavedPromise((resolve) => {
      append(waiters, resolve);
      applyTo(postMessage, port2, [null]);
    });
  wrap(window, "setTimeout", (call, args) => setTimer(call, args, false));
  wrap(window, "setInterval", (call, args) => setTimer(call, args, true));
  wrap(window, "requestAnimationFrame", requestFrame);
  requestHookedFrame = requestAnimationFrame;
  forgetOn(["clearTimeout", "clearInterval"], timers);
  forgetOn(["cancelAnimationFrame"], frames);
  onAsk("tick", () => void tick());
  onAsk("frame", () => void (isEmulatingClock() && runFrame()));
  onAsk("restlessFor", motionWatchMs);
  onModeChange(() => {
    // A wake-up asked for before the probe came was never heard.
    emulatedClock.wakeDue = NEVER;
    if (frames.size > 0) scheduleFrame();
    scheduleWake();
  });
}

export function nextPageTask() {
  return postPageTask();
}

/**
 * Runs `step` in the next frame, ours or a real one. An action waits for it.
 * @param {() => unknown} step
 */
export function inNextFrame(step) {
  requestHookedFrame(step);
}

/**
 * These stay hooked after the lease, or a timer cancelled then could still be run by the next lease.
 * @param {string[]} names
 * @param {Map<number, { job: Job | null }>} table
 */
export function forgetOn(names, table) {
  for (const name of names) {
    const apply = (
      /** @type {Function} */ target,
      /** @type {unknown} */ self,
      /** @type {any[]} */ args,
    ) => {
      endJob(table.get(+args[0])?.job ?? null);
      table.delete(+args[0]);
      return applyTo(target, self, args);
    };
    const globals = /** @type {any} */ (window);
    globals[name] = proxied(globals[name], { apply });
  }
}

/**
 * @param {(...args: any[]) => number} call
 * @param {any[]} args
 * @param {boolean} repeats
 */
function setTimer(call, args, repeats) {
  const [callback, wanted, ...rest] = args;
  if (typeof callback !== "function") return call(...args);
  const delay = greatest(wanted | 0, repeats ? MIN_INTERVAL_MS : 0);
  const job = startJob(repeats ? "Interval" : "Timer", delay);
  const timer = { run: () => applyTo(callback, window, rest), due: pageTime() + delay, delay, repeats, job };
  const id = call(() => {
    // While we emulate the clock, the browser's late tick would be one too many.
    if (!(repeats && isEmulatingClock() && pageTime() < timer.due)) fire(id, timer);
  }, wanted);
  timers.set(id, timer);
  scheduleWake(timer.due);
  return id;
}

/**
 * @param {number} id
 * @param {Timer} timer
 */
function fire(id, timer) {
  continueAs(timer.job);
  if (timer.repeats) {
    timer.due = pageTime() + timer.delay;
    if (timer.job) timer.job.generation++;
  } else {
    timers.delete(id);
    clearPageTimer(id);
    endJob(timer.job);
  }
  timer.run();
}

/**
 * @param {(...args: any[]) => number} call
 * @param {any[]} args
 */
function requestFrame(call, [callback]) {
  if (typeof callback !== "function") return call(callback);
  const id = call((/** @type {number} */ time) => runFrameCallback(id, time));
  frames.set(id, { callback, job: startJob("Frame", FRAME_INTERVAL_MS) });
  scheduleFrame();
  return id;
}

/**
 * @param {number} id
 * @param {number} time
 */
function runFrameCallback(id, time) {
  const frame = frames.get(id);
  if (!frame) return;
  frames.delete(id);
  endJob(frame.job);
  continueAs(frame.job);
  applyTo(frame.callback, window, [time]);
}

/**
 * Asks for one of our frames, if the page is hidden.
 * @param {number} [notBefore] In ms from now.
 */
export function scheduleFrame(notBefore = 0) {
  if (!isEmulatingClock()) return;
  const due = greatest(pageTime() + notBefore, emulatedClock.lastFrame + FRAME_INTERVAL_MS);
  emulatedClock.frameDue = least(emulatedClock.frameDue, due);
  scheduleWake(emulatedClock.frameDue);
}

/** @param {number} [due] */
function scheduleWake(due) {
  if (!isEmulatingClock() || emulatedClock.ticking) return;
  let next = due ?? emulatedClock.frameDue;
  if (due === undefined) for (const timer of timers.values()) next = least(next, timer.due);
  if (next >= emulatedClock.wakeDue) return;
  emulatedClock.wakeDue = next;
  tellProbe("wake", roundedUp(next - pageTime()));
}

/** Runs all that is due, each in a task of its own. */
async function tick() {
  if (emulatedClock.ticking) return;
  emulatedClock.ticking = true;
  const now = pageTime();
  const due = filtered(timers, ([, timer]) => timer.due <= now);
  sortList(due, ([, a], [, b]) => a.due - b.due);
  for (const [id, timer] of due) {
    await nextPageTask();
    if (isEmulatingClock() && timers.has(id) && timer.due <= now) reportingErrors(() => fire(id, timer));
  }
  await nextPageTask();
  if (isEmulatingClock() && emulatedClock.frameDue <= pageTime()) runFrame();
  emulatedClock.ticking = false;
  emulatedClock.wakeDue = NEVER;
  scheduleWake();
}

function runFrame() {
  const time = pageTime();
  emulatedClock.lastFrame = time;
  emulatedClock.frameDue = NEVER;
  for (const step of frameSteps.before) reportingErrors(step);
  for (const id of [...frames.keys()]) {
    cancelPageFrame(id);
    reportingErrors(() => runFrameCallback(id, time));
  }
  // Frameworks render in a microtask, and observers must see the result.
  afterPromise(nextPageTask(), () => {
    for (const step of frameSteps.after) reportingErrors(step);
    tellProbe("frame");
  });
}

/**
 * One callback's error must not stop the next.
 * @param {() => void} run
 */
export function reportingErrors(run) {
  try {
    run();
  } catch (error) {
    reportUncaught(error);
  }
}

/** How long to watch an element to know that no script is moving it; null if none can be. */
function motionWatchMs() {
  const quick = filtered(timers.values(), (timer) => timer.delay <= 100);
  // In a hidden page, the frames and timers that we do not know of stand still or crawl.
  if ((hooks.early || isEmulatingClock()) && quick.length + frames.size === 0) return null;
  return greatest(0, ...mapped(quick, (timer) => timer.delay));
}
