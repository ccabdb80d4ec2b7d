// A run of text, with where its lines are and which part is selected.

/** @import { DrawnElement, DrawnText } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { plainRect } from "./sketch.js";

/** As Chrome marks a selection in a window that has no focus. */
const SELECTED_STYLES = { "background-color": "rgb(176 176 176 / 0.7)", color: "#323232" };

const textRange = new Range();

/**
 * @param {Sketch} sketch
 * @param {Text} node
 * @param {number} start
 * @param {number} end
 * @returns {DrawnText}
 */
function describeSlice(sketch, node, start, end) {
  const text = node.data.slice(start, end);
  if (!text.trim()) return { text };
  textRange.setStart(node, start);
  textRange.setEnd(node, end);
  const rects = [...textRange.getClientRects()];
  // Such as what stands in for a script or a frame.
  if (rects.length === 0) return { text: "" };
  const shows = (/** @type {DOMRect} */ rect) => rect.width > 0 && sketch.isNear(rect, 0);
  const ends = [...new Set([rects.findIndex(shows), rects.findLastIndex(shows)])];
  return ends[0] < 0
    ? { text }
    : { text, lines: ends.map((index) => ({ index, box: plainRect(rects[index]) })) };
}

/**
 * @param {Sketch} sketch
 * @param {Text} node
 * @param {CSSStyleDeclaration} style Of the element that it is in.
 * @returns {(DrawnElement | DrawnText)[]}
 */
export function describeText(sketch, node, style) {
  if (!node.data.trim() || style.visibility !== "visible") return [{ text: node.data }];
  const { selected } = sketch;
  // In a flex or grid container, the parts would become items of their own.
  if (!selected?.intersectsNode(node) || style.userSelect === "none" || /flex|grid/.test(style.display))
    return [describeSlice(sketch, node, 0, node.length)];
  const start = selected.startContainer === node ? selected.startOffset : 0;
  const end = selected.endContainer === node ? selected.endOffset : node.length;
  return [
    describeSlice(sketch, node, 0, start),
    { tag: "span", styles: SELECTED_STYLES, children: [describeSlice(sketch, node, start, end)] },
    describeSlice(sketch, node, end, node.length),
  ];
}
