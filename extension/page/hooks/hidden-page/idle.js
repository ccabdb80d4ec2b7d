// A hidden page is given no idle periods, and its delayed tasks crawl like its timers.

/** @import { Job } from "../activity/work.js" */

import { applyTo, greatest, listenOn, pageTime, SavedMap, SavedPromise } from "../../shared/builtins.js";
import { append } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { continueAs, endJob, startJob } from "../activity/work.js";
import { isEmulatingClock, onModeChange, wrap } from "../probe-link.js";
import {
  FRAME_INTERVAL_MS,
  forgetOn,
  frameSteps,
  nextPageTask,
  reportingErrors,
  scheduleFrame,
} from "./timers.js";

/** The longest that the browser grants. */
const IDLE_PERIOD_MS = 50;

/** By the browser's own ids. @type {Map<number, { callback: IdleRequestCallback, timesOutAt: number, job: Job | null }>} */
const idleCallbacks = new SavedMap();
const cancelPageIdle = globalAtStart("cancelIdleCallback");
const deadlinePrototype = globalAtStart("IdleDeadline")?.prototype;
let isInIdlePeriod = false;

export function hookIdleTime() {
  wrap(window, "requestIdleCallback", requestIdle);
  forgetOn(["cancelIdleCallback"], idleCallbacks);
  append(frameSteps.after, runIdlePeriod);
  onModeChange(() => idleCallbacks.size > 0 && scheduleFrame());
  // The page's `setTimeout` as we have hooked it.
  const setPageTimer = setTimeout;
  wrap(/** @type {any} */ (window).Scheduler?.prototype, "postTask", (call, args) => {
    const [task, options] = args;
    if (!isEmulatingClock() || !(options?.delay > 0) || options.signal?.aborted) return call(...args);
    const { delay, priority, signal } = options;
    return new SavedPromise((resolve, reject) => {
      setPageTimer(() => signal?.aborted || resolve(call(task, { priority, signal })), delay);
      if (signal) listenOn(signal, "abort", () => reject(signal.reason), { once: true });
    });
  });
}

/**
 * @param {(...args: any[]) => number} call
 * @param {any[]} args
 */
function requestIdle(call, [callback, options]) {
  if (typeof callback !== "function") return call(callback, options);
  const id = call((/** @type {IdleDeadline} */ deadline) => runIdleCallback(id, deadline), options);
  const timesOutAt = options?.timeout > 0 ? pageTime() + +options.timeout : 1 / 0;
  idleCallbacks.set(id, { callback, timesOutAt, job: startJob("Frame", FRAME_INTERVAL_MS) });
  scheduleFrame();
  return id;
}

/**
 * @param {number} id
 * @param {IdleDeadline} deadline
 */
function runIdleCallback(id, deadline) {
  const request = idleCallbacks.get(id);
  if (!request) return;
  idleCallbacks.delete(id);
  endJob(request.job);
  continueAs(request.job);
  applyTo(request.callback, window, [deadline]);
}

/** Those that the period has no time left for wait for the next, unless they have timed out. */
async function runIdlePeriod() {
  if (isInIdlePeriod || idleCallbacks.size === 0) return;
  isInIdlePeriod = true;
  let end = 0;
  const timeRemaining = () => greatest(end - pageTime(), 0);
  for (const [id, { timesOutAt }] of [...idleCallbacks]) {
    await nextPageTask();
    end ||= pageTime() + IDLE_PERIOD_MS;
    const didTimeout = pageTime() >= timesOutAt;
    if (!isEmulatingClock() || (timeRemaining() === 0 && !didTimeout)) continue;
    cancelPageIdle(id);
    const deadline = { __proto__: deadlinePrototype, didTimeout, timeRemaining };
    reportingErrors(() => runIdleCallback(id, deadline));
  }
  isInIdlePeriod = false;
  if (idleCallbacks.size > 0) scheduleFrame();
}
