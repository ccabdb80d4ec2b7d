import { native } from "../dom/native.js";

/**
 * Whether an element is laid out, and no further from the viewport than these margins.
 * @param {Element} element
 * @param {number} across
 * @param {number} down
 */
export function isNearViewport(element, across, down) {
  // Measuring inside skipped content would lay it out.
  if (!native(element).checkVisibility({ contentVisibilityAuto: true })) return false;
  const { left, top, right, bottom } = native(element).getBoundingClientRect();
  return right >= -across && left <= innerWidth + across && bottom >= -down && top <= innerHeight + down;
}
