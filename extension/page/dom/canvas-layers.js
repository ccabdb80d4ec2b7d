// Applications that draw on a canvas often take the pointer in clear boxes that they lay over it.

import { selfAndAncestors } from "./flat-tree.js";
import { native } from "./native.js";

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], [role=menu], :popover-open";
const CONTROLS = "a[href], button, input, select, textarea, iframe, img, video, [role=button]";
/** A selection is tinted no more than this. A veil is darker. */
const MAX_TINT = 0.2;
/** A layer may be larger than its canvas by a scroll bar or a row of headings. */
const MARGIN_PX = 64;

/**
 * Whether `hit` is in a see-through layer that has the canvas's place and size.
 * @param {Element} hit
 * @param {HTMLCanvasElement} canvas
 */
export function isLayerOf(hit, canvas) {
  const around = selfAndAncestors(canvas);
  const own = selfAndAncestors(hit).filter((it) => !around.includes(it));
  const layer = own.at(-1);
  if (!layer || !own.every(isClear) || hasOwnText(hit)) return false;
  const holdsDialog = [...native(layer).querySelectorAll(DIALOGS)].some((it) => native(it).checkVisibility());
  // A layer that stays as the page scrolls belongs only to a canvas that does too.
  const isBackdrop = own.some(isFixed) && !around.some(isFixed);
  return !holdsDialog && !isBackdrop && own.some((it) => fits(it, canvas));
}

/** @param {Element} element */
function isFixed(element) {
  return getComputedStyle(element).position === "fixed";
}

/** @param {Element} element */
function isClear(element) {
  if (native(element).matches(`${DIALOGS}, ${CONTROLS}, [aria-busy=true]`)) return false;
  const { backgroundColor, backgroundImage, backdropFilter, opacity } = getComputedStyle(element);
  const alpha = Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1);
  const isBare = backgroundImage === "none" && backdropFilter === "none";
  return opacity === "0" || (isBare && alpha * Number(opacity) <= MAX_TINT);
}

/** @param {Element} element */
function hasOwnText(element) {
  const isWords = (/** @type {Node} */ node) => node instanceof Text && node.data.trim() !== "";
  return !(element instanceof HTMLCanvasElement) && [...native(element).childNodes].some(isWords);
}

/**
 * @param {Element} layer
 * @param {Element} canvas
 */
function fits(layer, canvas) {
  const [one, other] = [layer, canvas].map((it) => native(it).getBoundingClientRect());
  const sides = /** @type {const} */ (["left", "top", "right", "bottom"]);
  return sides.every((side) => Math.abs(one[side] - other[side]) <= MARGIN_PX);
}
