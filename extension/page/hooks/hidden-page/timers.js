// Timers and animation frames: followed always, and run from the worker's clock while the page is hidden.

/** @import { Job } from "../activity/work.js" */

import { continueAs, endJob, startJob } from "../activity/work.js";
import { hooks, isEmulatingClock, onAsk, onModeChange, tellProbe, wrap } from "../probe-link.js";

const FRAME_INTERVAL_MS = 16;
/** Chrome's own least delay for a timer that keeps setting itself. */
const MIN_INTERVAL_MS = 4;

/** @typedef {{ run: () => void, due: number, delay: number, repeats: boolean, job: Job | null }} Timer */

/** By the browser's own ids, so that either clock can serve each. @type {Map<number, Timer>} */
const timers = new Map();
/** @type {Map<number, { callback: FrameRequestCallback, job: Job | null }>} */
const frames = new Map();
/** What a real frame does before its callbacks, and after them. @type {Record<"before" | "after", (() => void)[]>} */
export const frameSteps = { before: [], after: [] };

const emulatedClock = {
  frameDue: Number.POSITIVE_INFINITY,
  wakeDue: Number.POSITIVE_INFINITY,
  lastFrame: 0,
  ticking: false,
};
/** @type {{ clearTimeout: (id: number) => void, cancelAnimationFrame: (id: number) => void, now: () => number, nextTask: () => Promise<void> }} */
let native;

export function hookTimers() {
  const channel = new MessageChannel();
  const post = channel.port2.postMessage.bind(channel.port2, null);
  /** @type {(() => void)[]} */
  const waiters = [];
  channel.port1.onmessage = () => waiters.shift()?.();
  native = {
    clearTimeout: clearTimeout.bind(window),
    cancelAnimationFrame: cancelAnimationFrame.bind(window),
    now: performance.now.bind(performance),
    nextTask: () => new Promise((resolve) => waiters.push(resolve) && post()),
  };
  wrap(window, "setTimeout", (call, args) => setTimer(call, args, false));
  wrap(window, "setInterval", (call, args) => setTimer(call, args, true));
  wrap(window, "requestAnimationFrame", requestFrame);
  forgetOn(["clearTimeout", "clearInterval"], timers);
  forgetOn(["cancelAnimationFrame"], frames);
  onAsk("tick", () => void tick());
  onAsk("frame", () => void (isEmulatingClock() && runFrame()));
  onAsk("restlessFor", motionWatchMs);
  onModeChange(() => {
    // A wake-up asked for before the probe came was never heard.
    emulatedClock.wakeDue = Number.POSITIVE_INFINITY;
    if (frames.size > 0) scheduleFrame();
    scheduleWake();
  });
}

/**
 * These stay hooked after the lease, or a timer cancelled then could still be run by the next lease.
 * @param {string[]} names
 * @param {Map<number, { job: Job | null }>} table
 */
function forgetOn(names, table) {
  for (const name of names) {
    const apply = (
      /** @type {Function} */ target,
      /** @type {unknown} */ self,
      /** @type {any[]} */ args,
    ) => {
      endJob(table.get(Number(args[0]))?.job ?? null);
      table.delete(Number(args[0]));
      return Reflect.apply(target, self, args);
    };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name), { apply }));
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
  const delay = Math.max(wanted | 0, repeats ? MIN_INTERVAL_MS : 0);
  const job = startJob(repeats ? "Interval" : "Timer", delay);
  const timer = { run: () => callback.apply(window, rest), due: native.now() + delay, delay, repeats, job };
  const id = call(() => {
    // While we emulate the clock, the browser's late tick would be one too many.
    if (!(repeats && isEmulatingClock() && native.now() < timer.due)) fire(id, timer);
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
    timer.due = native.now() + timer.delay;
    if (timer.job) timer.job.generation++;
  } else {
    timers.delete(id);
    native.clearTimeout(id);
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
  frame.callback.call(window, time);
}

/**
 * Asks for one of our frames, if the page is hidden.
 * @param {number} [notBefore] In ms from now.
 */
export function scheduleFrame(notBefore = 0) {
  if (!isEmulatingClock()) return;
  const due = Math.max(native.now() + notBefore, emulatedClock.lastFrame + FRAME_INTERVAL_MS);
  emulatedClock.frameDue = Math.min(emulatedClock.frameDue, due);
  scheduleWake(emulatedClock.frameDue);
}

/** @param {number} [due] */
function scheduleWake(due) {
  if (!isEmulatingClock() || emulatedClock.ticking) return;
  const next =
    due ?? [...timers.values()].reduce((first, timer) => Math.min(first, timer.due), emulatedClock.frameDue);
  if (next >= emulatedClock.wakeDue) return;
  emulatedClock.wakeDue = next;
  tellProbe("wake", Math.ceil(next - native.now()));
}

/** Runs all that is due, each in a task of its own. */
async function tick() {
  if (emulatedClock.ticking) return;
  emulatedClock.ticking = true;
  const now = native.now();
  const due = [...timers].filter(([, timer]) => timer.due <= now).sort(([, a], [, b]) => a.due - b.due);
  for (const [id, timer] of due) {
    await native.nextTask();
    if (isEmulatingClock() && timers.has(id) && timer.due <= now) reportingErrors(() => fire(id, timer));
  }
  await native.nextTask();
  if (isEmulatingClock() && emulatedClock.frameDue <= native.now()) runFrame();
  Object.assign(emulatedClock, { ticking: false, wakeDue: Number.POSITIVE_INFINITY });
  scheduleWake();
}

function runFrame() {
  const time = native.now();
  Object.assign(emulatedClock, { lastFrame: time, frameDue: Number.POSITIVE_INFINITY });
  frameSteps.before.forEach(reportingErrors);
  for (const id of [...frames.keys()]) {
    native.cancelAnimationFrame(id);
    reportingErrors(() => runFrameCallback(id, time));
  }
  // Frameworks render in a microtask, and observers must see the result.
  native.nextTask().then(() => frameSteps.after.forEach(reportingErrors));
}

/**
 * One callback's error must not stop the next.
 * @param {() => void} run
 */
export function reportingErrors(run) {
  try {
    run();
  } catch (error) {
    reportError(error);
  }
}

/** How long to watch an element to know that no script is moving it; null if none can be. */
function motionWatchMs() {
  const quick = [...timers.values()].map((timer) => timer.delay).filter((delay) => delay <= 100);
  return hooks.early && quick.length + frames.size === 0 ? null : quick.reduce((a, b) => Math.max(a, b), 0);
}
