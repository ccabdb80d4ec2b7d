// The person's clicks and drags during a recording.

/** @import { CapturedTargets } from "./actions.js" */

import { selfAndAncestors } from "../dom/flat-tree.js";
import { deepElementAt } from "../dom/hit-test.js";
import { native } from "../dom/native.js";
import { captureTargets, modifiersOf, reportAction, SELF_REPORTING, sourceOf } from "./actions.js";
import { closestField, userTyping } from "./typing.js";

/** A hand moves a little during a click. */
const CLICK_TOLERANCE_PX = 8;

export const userPointer = {
  /** The button that is down. @type {{ element: Element, event: PointerEvent, targets: CapturedTargets } | null} */
  held: null,
  /** @type {Element | null} */
  lastPressed: null,
  /** What the pointer has been over since then. @type {WeakSet<Element>} */
  crossed: new WeakSet(),
};

/** @param {MouseEvent} event */
function elementUnder(event) {
  return deepElementAt({ x: event.clientX, y: event.clientY }) ?? document.documentElement;
}

/** @param {PointerEvent} event */
export function onPointerOver(event) {
  for (const element of event.composedPath())
    if (element instanceof Element) userPointer.crossed.add(element);
}

/** What the pointer passed over to bring up the floating menus around an element, outermost first. @param {Element} element */
function menuOpeners(element) {
  const floats = (/** @type {Element} */ box) =>
    !native(box).matches("a, button") && /absolute|fixed/.test(getComputedStyle(box).position);
  const { crossed, lastPressed } = userPointer;
  const openers = selfAndAncestors(element)
    .slice(1)
    .filter(floats)
    .map((box) => native(box).previousElementSibling);
  return /** @type {Element[]} */ (
    openers.filter(
      (it) => it && crossed.has(it) && !native(it).contains(lastPressed) && native(it).clientHeight < 80,
    )
  ).reverse();
}

/** @param {PointerEvent} event */
export function onPointerDown(event) {
  const element = elementUnder(event);
  const meant = selfAndAncestors(element).find((it) => native(it).matches("a, button, label, input, select"));
  const selfReporting = (meant instanceof HTMLLabelElement ? meant.control : meant)?.matches(SELF_REPORTING);
  const held = selfReporting
    ? null
    : { element, event, targets: captureTargets([element, ...menuOpeners(element)]) };
  Object.assign(userPointer, { held, lastPressed: element, crossed: new WeakSet() });
  userTyping.field = null;
}

/** @param {PointerEvent} [event] */
export function onPointerUp(event) {
  const { held } = userPointer;
  if (!held || !event || held.event.button > 1) return;
  userPointer.held = null;
  const [delta_x, delta_y] = [event.clientX - held.event.clientX, event.clientY - held.event.clientY];
  const offset = { x: held.event.offsetX, y: held.event.offsetY };
  const button = held.event.button === 1 ? "middle" : "left";
  const params = { offset, held: modifiersOf(held.event) };
  const stayedOn = native(held.element)
    .closest("a, button, input, [role=button]")
    ?.contains(elementUnder(event));
  if (stayedOn || Math.hypot(delta_x, delta_y) <= CLICK_TOLERANCE_PX) {
    reportAction({ command: "click", ...held.targets, params: { ...params, button } });
  } else {
    reportAction({ command: "drag", ...held.targets, params: { ...params, delta: { delta_x, delta_y } } });
  }
}

/** The browser's own menu is no part of the page. @param {MouseEvent} event */
export function onContextMenu(event) {
  const { held } = userPointer;
  userPointer.held = null;
  setTimeout(() => {
    if (held && event.defaultPrevented)
      reportAction({ command: "click", ...held.targets, params: { button: "right" } });
  });
}

/** The mouse, a label and the keyboard all end in a click on the box. @param {MouseEvent} event */
export function onCheckableClick(event) {
  const box = sourceOf(event);
  if (!(box instanceof HTMLInputElement) || !["checkbox", "radio"].includes(box.type)) return;
  reportAction({ command: box.checked ? "check" : "uncheck", ...captureTargets([box]) });
}

/** @param {MouseEvent} event */
export function onDoubleClick(event) {
  const element = elementUnder(event);
  if (native(element).matches("input") || closestField(element)) return;
  const params = { count: 2, offset: { x: event.offsetX, y: event.offsetY } };
  reportAction({ command: "click", ...captureTargets([element]), params });
}

/** @param {DragEvent} event */
export function onDrop(event) {
  const source = userPointer.held?.element;
  userPointer.held = null;
  if (source) reportAction({ command: "drop", ...captureTargets([source, elementUnder(event)]) });
}
