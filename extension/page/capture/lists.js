// Measures the rows of lists that may be only partly drawn, wherever they are.

import { FACT } from "./facts.js";
import { MARK } from "./kept/tree.js";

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
  const { tree, nodes } = builder;
  const count = nodes.length;
  let left = everywhere ? count : MAX_ROWS_MEASURED;
  const measure = (/** @type {number} */ index) => {
    const isBox = tree.factsOf(index) & (FACT.BLOCK | FACT.INLINE_BOX);
    if (isBox && !(tree.marksOf(index) & (MARK.BOXED | MARK.BOXLESS)) && left-- > 0)
      builder.addRect(index, /** @type {Element} */ (nodes[index]));
  };
  if (everywhere) {
    for (let index = 0; index < count; index++) measure(index);
    return;
  }
  const isRow = (/** @type {number} */ index) => nodes[index] instanceof HTMLTableRowElement;
  // An empty box keeps room for its neighbours, and a cell for those of its row.
  const scopeOf = (/** @type {number} */ sized) =>
    tree.endOf(sized) > sized + 1 && !isRow(sized)
      ? sized
      : tree.parentOf(isRow(tree.parentOf(sized)) ? tree.parentOf(sized) : sized);
  let end = 0;
  for (const scope of [...new Set(tree.withMarks(MARK.SIZED).map(scopeOf))].sort((a, b) => a - b)) {
    if (scope < end || tree.endOf(scope) - scope > MAX_LIST_NODES) continue;
    end = tree.endOf(scope);
    for (let index = scope; index < end; index++) measure(index);
  }
}
