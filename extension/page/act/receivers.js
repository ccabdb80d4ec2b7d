// Which elements a click or a key would activate, found before it is sent.

/** @import { Planned, Point } from "../messages.js" */

import { controlFor } from "../dom/fields.js";
import { selfAndAncestors } from "../dom/flat-tree.js";
import { deepElementAt } from "../dom/hit-test.js";
import { native } from "../dom/native.js";
import { elementFor, indexInCapture, isKept, refOf } from "../dom/refs.js";
import { keyTarget } from "./keyboard/editing.js";
import { defaultButton } from "./keyboard/forms.js";

const BUTTONS = "button, [type=button], [type=reset], [type=submit], [type=image]";

/**
 * The refs from the element that would get the input outwards, and that of the button which submits its form.
 * Without a point or a target, that element is the focused one.
 * @param {[Point | null, number | null]} request
 * @returns {[number[], number | null]}
 */
export function inputReceivers([point, target]) {
  const hit = point ? deepElementAt(point) : target === null ? keyTarget() : elementFor(target);
  if (!hit) return [[], null];
  const labelled = native(hit).closest("label")?.control;
  const receiver = labelled?.matches(BUTTONS) ? labelled : point ? hit : controlFor(hit);
  const isField = native(receiver).matches("input, textarea") && !native(receiver).matches(BUTTONS);
  const form = isField ? /** @type {HTMLInputElement} */ (receiver).form : null;
  const button = form && defaultButton(form);
  return [selfAndAncestors(receiver).flatMap((it) => refOf(it) ?? []), button ? refOf(button) : null];
}

/**
 * The number in a capture of what a plan's pointer or first key is about to reach.
 * @param {Planned[]} steps
 * @param {number} capture
 */
export function receiverInCapture(steps, capture) {
  for (const { step } of isKept(capture) ? steps : []) {
    const hit = step.do === "Key" ? keyTarget() : step.do === "Move" && step.to && deepElementAt(step.to);
    if (hit) return indexInCapture(capture, selfAndAncestors(hit));
  }
  return null;
}
