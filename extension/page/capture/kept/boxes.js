// What is remembered of a box, by which the next capture can tell that all inside it has stayed in place.

import { isWithin } from "../paint.js";
import { MARK } from "./tree.js";

/** @import { Area } from "../../messages.js" */
/** @import { WalkScope } from "../capture.js" */
/** @import { CapturedTree } from "./tree.js" */

/**
 * All that an element's capture takes from those around it, apart from styles, as the bits of `HANDED_DOWN`.
 * @param {WalkScope} outer
 * @param {DOMRect} box
 * @param {Area | null} pageRoom
 */
export function handedDown({ whole, naming, editing, shadowed, fallback, below, layer }, box, pageRoom) {
  const room = layer ? layer.room : pageRoom;
  const place = !room ? 0 : isWithin(box, room) ? 1 : 2;
  return (
    +whole |
    (+naming << 1) |
    (+editing << 2) |
    (+shadowed << 3) |
    (+fallback << 4) |
    (+below << 5) |
    (place << 6)
  );
}

/**
 * @param {CapturedTree} tree
 * @param {number} index
 * @param {DOMRect} box
 * @param {number} handed
 */
export function rememberBox(tree, index, box, handed) {
  tree.setBox(index, box);
  tree.mark(index, handed | MARK.WHOLE_BOX);
}

/**
 * Has the first cell of each column watched, since a change in any row can move all the others' cells.
 * @param {CapturedTree} tree
 * @param {number} cell
 * @param {DOMRect} box
 * @param {Set<number> | null} columns
 */
export function noteColumn(tree, cell, box, columns) {
  if (!columns || columns.has(box.x)) return;
  columns.add(box.x);
  tree.mark(cell, MARK.COLUMN | MARK.POLLED);
}
