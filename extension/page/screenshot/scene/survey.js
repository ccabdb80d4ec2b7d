// Finds the part of a document that is near the view, so that a long page costs little more than a short one.

/** @import { Sketch } from "./sketch.js" */

import { shadowRootOf, wordSet } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";

/** Whatever these hold is not laid out as the page's own content. */
const SELF_DRAWN_TAGS = wordSet(
  "svg img canvas video audio iframe frame embed input select textarea progress meter",
);

/**
 * The elements and texts that are drawn directly inside an element.
 * @param {Element} element
 * @returns {Node[]}
 */
export function drawnChildren(element) {
  if (SELF_DRAWN_TAGS.has(native(element).localName)) return [];
  if (element instanceof HTMLDetailsElement && !element.open)
    return [...element.querySelectorAll(":scope > summary")].slice(0, 1);
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const nodes = [];
  const holder = shadowRootOf(element) ?? native(element);
  for (let node = holder.firstChild; node; node = native(node).nextSibling) nodes.push(node);
  return nodes;
}

/**
 * Notes every box, and answers whether the element is wanted.
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {number} floor The bottom of the box round it.
 */
export function surveyElement(sketch, element, floor) {
  const rect = native(element).getBoundingClientRect();
  const hasNoBox = rect.width === 0 && rect.height === 0 && rect.x === 0 && rect.y === 0;
  if (hasNoBox && getComputedStyle(element).display === "none") return false;
  sketch.rects.set(element, rect);
  // A float that hangs out of its block moves the text after it.
  const hangsOut =
    rect.bottom > floor + 1 && rect.y < innerHeight && getComputedStyle(element).float !== "none";
  let isWanted = hangsOut || (!hasNoBox && sketch.isNear(rect));
  for (const child of drawnChildren(element)) {
    if (child instanceof Element && surveyElement(sketch, child, hasNoBox ? floor : rect.bottom))
      isWanted = true;
  }
  if (isWanted) sketch.wanted.add(element);
  return isWanted;
}
