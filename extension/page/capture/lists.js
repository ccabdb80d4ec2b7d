// Measures the rows of lists that may be only partly drawn, wherever they are.

import { FACT } from "./facts.js";

/** @import { CaptureBuilder } from "./builder.js" */

/** An inline style by which a script may keep room for the rows that it has not drawn. */
const LARGE_LENGTH = /(height|padding|basis|translate|margin-(top|bottom))[^;]*(\d{3}(\.\d+)?px|e\+\d)/;
/** A list that draws only what is in view has fewer nodes. */
const MAX_LIST_NODES = 3000;
const MAX_ROWS_MEASURED = 5000;

/** @param {string | null} style */
export function keepsRoom(style) {
  return style !== null && LARGE_LENGTH.test(style);
}

/**
 * The walk leaves out most boxes below the viewport. This adds those near each box that keeps room, or else all.
 * @param {CaptureBuilder} builder
 * @param {boolean} everywhere
 */
export function measureRows(builder, everywhere) {
  if (!everywhere && builder.sized.length === 0) return;
  const { nodes, boxes } = builder.out;
  const count = nodes.length / 3;
  const isMeasured = new Uint8Array(count);
  for (let at = 0; at < boxes.length; at += 5) isMeasured[boxes[at]] = 1;
  let left = everywhere ? count : MAX_ROWS_MEASURED;
  const measure = (/** @type {number} */ index) => {
    if (isMeasured[index] || !(nodes[index * 3 + 2] & (FACT.BLOCK | FACT.INLINE_BOX)) || left-- <= 0) return;
    isMeasured[index] = 1;
    if (!builder.boxless.has(index)) builder.addRect(index, /** @type {Element} */ (builder.nodes[index]));
  };
  if (everywhere) {
    for (let index = 0; index < count; index++) measure(index);
    return;
  }
  const parentOf = (/** @type {number} */ index) => nodes[index * 3];
  const isRow = (/** @type {number} */ index) => builder.out.strings[nodes[index * 3 + 1]] === "tr";
  // An empty box keeps room for its neighbours, and a cell for those of its row.
  const scopeOf = (/** @type {number} */ sized) =>
    parentOf(sized + 1) === sized && !isRow(sized)
      ? sized
      : parentOf(isRow(parentOf(sized)) ? parentOf(sized) : sized);
  let end = 0;
  for (const scope of [...new Set(builder.sized.map(scopeOf))].sort((a, b) => a - b)) {
    if (scope < end) continue;
    let next = scope + 1;
    while (next < count && parentOf(next) >= scope && next - scope <= MAX_LIST_NODES) next++;
    if (next - scope > MAX_LIST_NODES) continue;
    for (let index = scope; index < next; index++) measure(index);
    end = next;
  }
}
