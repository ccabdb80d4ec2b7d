// Carries out a plan from `lendtab_core::input`.

/** @import { Performed, Plan, Step } from "../messages.js" */

import { nextTask } from "../runtime/clock.js";
import { lease } from "../runtime/lease.js";
import { progress, UNHEARD } from "./common/events.js";
import { announceFocus, blurTarget, focusTarget } from "./common/focus.js";
import { scrollFrom } from "./common/scrolling.js";
import {
  beforeInput,
  commitField,
  editSelection,
  moveCaret,
  sendClipboard,
  sendKey,
} from "./keyboard/editing.js";
import {
  activateFocused,
  chooseOptions,
  dismissTop,
  nudgeFocused,
  seekOption,
  setFocusedValue,
  submitForm,
} from "./keyboard/forms.js";
import { pressDefault, slideRange } from "./mouse/defaults.js";
import { movePointer, sendMouse, sendWheel } from "./mouse/mouse.js";

/** @type {{ [Name in Step["do"]]: (step: Extract<Step, { do: Name }>) => unknown }} */
const STEPS = {
  Move: movePointer,
  Mouse: sendMouse,
  PressDefault: pressDefault,
  Slide: slideRange,
  Wheel: sendWheel,
  Scroll: scrollFrom,
  Focus: focusTarget,
  Blur: blurTarget,
  Key: sendKey,
  BeforeInput: beforeInput,
  Edit: editSelection,
  Caret: moveCaret,
  Clipboard: sendClipboard,
  Commit: commitField,
  Activate: activateFocused,
  SubmitForm: submitForm,
  Dismiss: dismissTop,
  Nudge: nudgeFocused,
  Seek: seekOption,
  SetValue: setFocusedValue,
  Choose: chooseOptions,
};

/** Each of these begins a new gesture, so what was cancelled in the last one no longer counts. */
const GESTURE_STARTS = ["pointerdown", "keydown"];

/**
 * @param {Plan} plan
 * @returns {Promise<Performed>}
 */
export async function perform({ steps, held }) {
  progress.held = held;
  progress.found = { missed: false, slipped: false, copied: null, scrolled: null, links: [] };
  let pageHeard = false;
  for (const { step, unless } of steps) {
    if (unless.some((name) => progress.cancelled.get(name))) continue;
    // After a real event the page's microtasks run, and frameworks render in them or in the next task.
    if (pageHeard) await nextTask();
    if (lease.signal.aborted || progress.found.missed) break;
    if ("event" in step && GESTURE_STARTS.includes(step.event)) progress.cancelled.clear();
    pageHeard = /** @type {(step: Step) => unknown} */ (STEPS[step.do])(step) !== UNHEARD;
    announceFocus();
  }
  return { ...progress.found, sent: [...progress.cancelled] };
}
