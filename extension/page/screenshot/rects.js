import { pageScroller } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";

/**
 * A box without its borders and scroll bars.
 * @param {Element} box
 */
export function clientRectOf(box) {
  if (box === pageScroller()) return new DOMRect(0, 0, native(box).clientWidth, native(box).clientHeight);
  const { x, y } = native(box).getBoundingClientRect();
  return new DOMRect(
    x + native(box).clientLeft,
    y + native(box).clientTop,
    native(box).clientWidth,
    native(box).clientHeight,
  );
}

/**
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
export function intersection(one, other) {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return new DOMRect(x, y, Math.max(right - x, 0), Math.max(bottom - y, 0));
}
