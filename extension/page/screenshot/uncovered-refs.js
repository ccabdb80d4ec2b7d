// Which refs can be drawn on a screenshot.

import { pageScroller } from "../dom/flat-tree.js";
import { deepElementAt, reaches } from "../dom/hit-test.js";
import { elementFor } from "../dom/refs.js";
import { insideOf, overlap } from "./rects.js";

/**
 * Those of the refs whose elements show, with nothing over them.
 * @param {number[]} refs
 */
export function inPlainSight(refs) {
  return refs.filter((ref) => {
    const element = elementFor(ref);
    return [...(element?.getClientRects() ?? [])].some((box) => {
      const { x, y, width, height } = overlap(box, insideOf(pageScroller()));
      const hitAt = (/** @type {number} */ share) =>
        deepElementAt({ x: x + width * share, y: y + height * share });
      return element && [0.5, 0.1, 0.9].some((share) => reaches(hitAt(share), element));
    });
  });
}
