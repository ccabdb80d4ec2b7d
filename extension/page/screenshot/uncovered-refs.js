// Which refs can be drawn on a screenshot.

import { pageScroller } from "../dom/flat-tree.js";
import { deepElementAt, isHitOn } from "../dom/hit-test.js";
import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { clientRectOf, intersection } from "./rects.js";

/**
 * Those of the refs whose elements show, with nothing over them.
 * @param {number[]} refs
 */
export function uncoveredRefs(refs) {
  return refs.filter((ref) => {
    const element = elementFor(ref);
    return [...(native(element)?.getClientRects() ?? [])].some((box) => {
      const { x, y, width, height } = intersection(box, clientRectOf(pageScroller()));
      const hitAt = (/** @type {number} */ share) =>
        deepElementAt({ x: x + width * share, y: y + height * share });
      return element && [0.5, 0.1, 0.9].some((share) => isHitOn(hitAt(share), element));
    });
  });
}
