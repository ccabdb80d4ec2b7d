// Between a point of the viewport and an offset in an element. A frame's offsets scale and turn with it.

/** @import { Point } from "../../messages.js" */

import { selfAndAncestors } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";

/**
 * @param {Element} element
 * @param {Point} offset
 * @returns {Point}
 */
export function pointIn(element, offset) {
  const { x, y } = offsetsToViewport(element).transformPoint(offset);
  return { x, y };
}

/**
 * @param {Element} element
 * @param {Point} point
 * @returns {Point}
 */
export function offsetIn(element, point) {
  const { x, y } = offsetsToViewport(element).inverse().transformPoint(point);
  return { x, y };
}

/** @param {Element} element */
function offsetsToViewport(element) {
  const { x, y, width } = native(element).getBoundingClientRect();
  const fromCorner = new DOMMatrix().translate(x, y);
  if (!("contentWindow" in native(element) && element instanceof HTMLElement)) return fromCorner;
  const turn = turnOf(element);
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = element;
  const upright = DOMQuad.fromRect({ width: offsetWidth, height: offsetHeight });
  const corners = [upright.p1, upright.p2, upright.p3, upright.p4].map((it) => turn.transformPoint(it));
  const turned = new DOMQuad(...corners).getBounds();
  const { paddingLeft, paddingTop } = getComputedStyle(element);
  // What is left of the difference in size is `zoom` or `scale`.
  return fromCorner
    .scale(width / turned.width || 1)
    .translate(-turned.x, -turned.y)
    .multiply(turn)
    .translate(clientLeft + Number.parseFloat(paddingLeft), clientTop + Number.parseFloat(paddingTop));
}

/**
 * The transforms of an element and those around it, flattened and without their shifts.
 * @param {Element} element
 */
function turnOf(element) {
  const turn = new DOMMatrix();
  for (const box of selfAndAncestors(element)) {
    const { transform, rotate } = getComputedStyle(box);
    const { a, b, c, d } = new DOMMatrix(transform);
    const degrees = Number.parseFloat(rotate) || 0;
    turn.preMultiplySelf(new DOMMatrix().rotate(degrees).multiply(new DOMMatrix([a, b, c, d, 0, 0])));
  }
  return turn;
}
