// What can stand between the pointer and an element.

/** @import { Cover } from "../../messages.js" */

import { selfAndAncestors } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { refOf } from "../../dom/refs.js";
import { nextFrame } from "../../runtime/clock.js";
import { askHooks } from "../../runtime/hook-link.js";

const MOVING_PROPERTY = /transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height/i;

/**
 * @param {Element} surface
 * @param {Element} obstacle
 */
export function isClippedBy(surface, obstacle) {
  const around = selfAndAncestors(surface);
  const box = native(surface).getBoundingClientRect();
  const cutsOff = (/** @type {Element} */ it) => {
    const { left, top, right, bottom, width, height } = native(it).getBoundingClientRect();
    const outside = box.left >= right || box.right <= left || box.top >= bottom || box.bottom <= top;
    return (outside || !width || !height) && getComputedStyle(it).overflow !== "visible";
  };
  return around.slice(1, -2).some(cutsOff) && !native(obstacle).closest("dialog");
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const around = selfAndAncestors(control);
  const nativelyDisabled = around.some((it) => native(it).matches(":disabled:not(fieldset)"));
  return (
    nativelyDisabled ||
    around.map(native).find((own) => own.hasAttribute("aria-disabled"))?.ariaDisabled === "true"
  );
}

/**
 * Whether the pointer has met nothing but the page's background, so that nothing covers its target.
 * @param {Element} hit
 */
export function isBarePage(hit) {
  const { documentElement, body } = document;
  if (hit !== documentElement && hit !== body) return false;
  const hasVeil = ["::before", "::after"].some((pseudo) => getComputedStyle(hit, pseudo).content !== "none");
  return !hasVeil && getComputedStyle(body ?? hit).pointerEvents !== "none";
}

/** @param {Element} surface */
export function ignoresPointer(surface) {
  const ignores = (/** @type {Element} */ it) => getComputedStyle(it).pointerEvents === "none";
  // A menu that is open may have taken the pointer from the whole page.
  return ignores(surface) && !(document.body && ignores(document.body));
}

/**
 * The outermost element by which this one is inert.
 * @param {Element} element
 * @returns {Cover | null}
 */
export function describeInert(element) {
  const around = selfAndAncestors(element);
  const isInert = (/** @type {Element} */ it) =>
    native(it).hasAttribute("inert") || getComputedStyle(it).getPropertyValue("interactivity") === "inert";
  const modalAt = around.findIndex((it) => native(it).matches(":modal"));
  const root = around.slice(0, modalAt < 0 ? undefined : modalAt + 1).findLast(isInert);
  return root ? { reference: refOf(root), selector: selectorOf(root), text: "" } : null;
}

/** @param {Element} element */
function selectorOf(element) {
  const { localName, id, classList } = native(element);
  const classes = [...classList].slice(0, 2).map((name) => `.${name}`);
  return localName + (id ? `#${id}` : classes.join(""));
}

/**
 * @param {Element} surface
 * @param {DOMRect} before
 */
export async function isMoving(surface, before) {
  const moves = selfAndAncestors(surface)
    .flatMap((it) => native(it).getAnimations())
    .filter(({ playState, effect }) => {
      const frames = effect instanceof KeyframeEffect ? effect.getKeyframes() : [];
      return (
        playState === "running" &&
        frames.some((frame) => Object.keys(frame).some((key) => MOVING_PROPERTY.test(key)))
      );
    });
  // An endless animation, such as a pulsing button, is as still as it will ever be.
  if (moves.length > 0)
    return moves.some(({ effect }) => Number.isFinite(effect?.getComputedTiming().endTime));
  // A script can only move it from a timer or a frame, and the hooks know when the next is due.
  const watchMs = askHooks("restlessFor");
  if (watchMs === null) return false;
  const until = performance.now() + Math.min(Number(watchMs) || 0, 100);
  do await nextFrame();
  while (performance.now() < until);
  const after = native(surface).getBoundingClientRect();
  return (
    after.x !== before.x ||
    after.y !== before.y ||
    after.width !== before.width ||
    after.height !== before.height
  );
}

/**
 * Names the whole bar or dialog in the way, not the part of it that was hit.
 * @param {Element} obstacle
 * @param {Element} surface
 * @returns {Cover}
 */
export function describeCover(obstacle, surface) {
  const shared = new Set(selfAndAncestors(surface));
  const own = selfAndAncestors(obstacle).filter((it) => !shared.has(it));
  const whole = own.findLast((it) => /fixed|sticky|absolute/.test(getComputedStyle(it).position)) ?? obstacle;
  const { ariaLabel, innerText } = native(/** @type {HTMLElement} */ (whole));
  const text = own.length > 0 ? (ariaLabel ?? innerText ?? "") : "";
  return { reference: refOf(whole), selector: selectorOf(whole), text: text.slice(0, 400) };
}
