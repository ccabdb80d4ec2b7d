// The timing of keys: what happens within one, and what the page gets to do between two.

/** @import { Step } from "../../messages.js" */

import { isEditor } from "../../dom/fields.js";
import { nextFrame, nextTask, workerSleep } from "../../runtime/clock.js";
import { askHooks } from "../../runtime/hook-link.js";
import { isLeaving } from "../activity.js";
import { NO_EVENT_SENT, progress } from "../common/events.js";
import { isTextField } from "../words/text-map.js";
import { keyTarget } from "./editing.js";

/** The longest timers that a quick typist leaves time for, and one who waits for an editor to open. */
const TIMER_MS = { brisk: 20, patient: 120 };
/** What a timer or frame of the key's own sets off is waited for too, but not a loop. */
const MAX_GENERATION = 2;
const SLACK_MS = 50;
/** The worker hears this often how far typing has got, and can stop it. */
const BURST_MS = 250;

const burst = { focus: /** @type {Element | null} */ (null), endsAt: 0 };

export function beginKeys() {
  Object.assign(burst, { focus: keyTarget(), endsAt: performance.now() + BURST_MS });
}

/** @param {Extract<Step, { do: "Hold" }>} step */
export function holdKeys({ held }) {
  progress.held = held;
  return NO_EVENT_SENT;
}

/** @param {Extract<Step, { do: "CheckFocus" }>} step */
export function checkFocus({ follows }) {
  const focus = keyTarget();
  const moved = focus !== burst.focus;
  progress.cancelled.set("moved", moved).set("stayed", !moved);
  const takesText = isEditor(focus) || (isTextField(focus) && !focus.readOnly);
  progress.found.diverted = moved && !(follows && takesText);
  progress.stopped = progress.found.diverted;
  return NO_EVENT_SENT;
}

/** @param {Extract<Step, { do: "Rest" }>} step */
export async function restAfterKey({ patient }) {
  const longest = patient ? TIMER_MS.patient : TIMER_MS.brisk;
  const until = performance.now() + longest + SLACK_MS;
  const isAwaited = (/** @type {any} */ job) =>
    job?.generation <= MAX_GENERATION && job.delay <= longest && ["Timer", "Frame"].includes(job.kind);
  for (let turn = 0; !isLeaving() && (turn === 0 || performance.now() < until); turn++) {
    const pending = askHooks("work")?.pending;
    const awaited = Array.isArray(pending) ? pending.filter(isAwaited) : [];
    if (awaited.length === 0) break;
    const wantsFrame = awaited.some((job) => job.kind === "Frame");
    if (!document.hidden) {
      await (wantsFrame ? nextFrame() : workerSleep(1));
      continue;
    }
    // What is due runs at once, which is sooner than the worker's clock would have it.
    if (turn > 1 && !wantsFrame) await workerSleep(1);
    askHooks("tick");
    await nextTask().then(nextTask);
    if (wantsFrame) askHooks("frame");
    await nextTask();
  }
  return NO_EVENT_SENT;
}

export async function endKey() {
  await restAfterKey({ do: "Rest", patient: false });
  progress.found.keys++;
  progress.stopped = keyTarget() !== burst.focus || performance.now() > burst.endsAt || isLeaving();
  return NO_EVENT_SENT;
}
