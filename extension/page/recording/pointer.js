// The person's clicks, ticks and drags during a recording.

/** @import { Sighting } from "./actions.js" */

import { lineage } from "../dom/flat-tree.js";
import { deepElementAt } from "../dom/hit-test.js";
import { keysHeldIn, SELF_REPORTING, sight, sourceOf, tellDeed } from "./actions.js";
import { fieldRound, personsTyping } from "./typing.js";

/** A hand moves a little during a click. */
const CLICK_SLIP = 8;

export const personsPointer = {
  /** The button that is down. @type {{ element: Element, event: PointerEvent, sighting: Sighting } | null} */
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
export function notePointerOver(event) {
  for (const element of event.composedPath())
    if (element instanceof Element) personsPointer.crossed.add(element);
}

/** What the pointer passed over to bring up the floating menus round an element, outermost first. @param {Element} element */
function menuOpeners(element) {
  const floats = (/** @type {Element} */ box) =>
    !box.matches("a, button") && /absolute|fixed/.test(getComputedStyle(box).position);
  const { crossed, lastPressed } = personsPointer;
  const openers = lineage(element)
    .slice(1)
    .filter(floats)
    .map((box) => box.previousElementSibling);
  return /** @type {Element[]} */ (
    openers.filter((it) => it && crossed.has(it) && !it.contains(lastPressed) && it.clientHeight < 80)
  ).reverse();
}

/** @param {PointerEvent} event */
export function notePointerDown(event) {
  const element = elementUnder(event);
  const meant = lineage(element).find((it) => it.matches("a, button, label, input, select"));
  const speaksForItself = (meant instanceof HTMLLabelElement ? meant.control : meant)?.matches(
    SELF_REPORTING,
  );
  const held = speaksForItself
    ? null
    : { element, event, sighting: sight([element, ...menuOpeners(element)]) };
  Object.assign(personsPointer, { held, lastPressed: element, crossed: new WeakSet() });
  personsTyping.field = null;
}

/** @param {PointerEvent} [event] */
export function notePointerUp(event) {
  const { held } = personsPointer;
  if (!held || !event || held.event.button > 1) return;
  personsPointer.held = null;
  const [delta_x, delta_y] = [event.clientX - held.event.clientX, event.clientY - held.event.clientY];
  const offset = { x: held.event.offsetX, y: held.event.offsetY };
  const button = held.event.button === 1 ? "middle" : "left";
  const params = { offset, held: keysHeldIn(held.event) };
  const stayedOn = held.element.closest("a, button, input, [role=button]")?.contains(elementUnder(event));
  if (stayedOn || Math.hypot(delta_x, delta_y) <= CLICK_SLIP) {
    tellDeed({ command: "click", ...held.sighting, params: { ...params, button } });
  } else {
    tellDeed({ command: "drag", ...held.sighting, params: { ...params, delta: { delta_x, delta_y } } });
  }
}

/** The browser's own menu is no part of the page. @param {MouseEvent} event */
export function noteContextMenu(event) {
  const { held } = personsPointer;
  personsPointer.held = null;
  setTimeout(() => {
    if (held && event.defaultPrevented)
      tellDeed({ command: "click", ...held.sighting, params: { button: "right" } });
  });
}

/** The mouse, a label and the keyboard all end in a click on the box. @param {MouseEvent} event */
export function noteTick(event) {
  const box = sourceOf(event);
  if (!(box instanceof HTMLInputElement) || !["checkbox", "radio"].includes(box.type)) return;
  tellDeed({ command: box.checked ? "check" : "uncheck", ...sight([box]) });
}

/** @param {MouseEvent} event */
export function noteDoubleClick(event) {
  const element = elementUnder(event);
  if (element.matches("input") || fieldRound(element)) return;
  const params = { count: 2, offset: { x: event.offsetX, y: event.offsetY } };
  tellDeed({ command: "click", ...sight([element]), params });
}

/** @param {DragEvent} event */
export function noteDrop(event) {
  const source = personsPointer.held?.element;
  personsPointer.held = null;
  if (source) tellDeed({ command: "drop", ...sight([source, elementUnder(event)]) });
}
