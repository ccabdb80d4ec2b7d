// The state of a captured element that changes without a mutation.

import { native, nativeOfAnyKind } from "../../dom/native.js";
import { isSecret } from "../../dom/secrets.js";
import { isSkipped, SCRIPTED_SCROLLER } from "../paint.js";
import { MARK } from "./tree.js";

/** @import { Changes } from "./changes.js" */
/** @import { CapturedTree } from "./tree.js" */

/** As it was when the element was last read for the kept capture. @type {WeakMap<Node, string>} */
const liveStates = new WeakMap();

/**
 * @param {Element} element
 * @param {number} marks
 */
function liveState(element, marks) {
  const own = nativeOfAnyKind(element);
  let state = "";
  if (marks & MARK.SCROLLS) state += `${own.scrollLeft} ${own.scrollTop} ${own.matches(SCRIPTED_SCROLLER)} `;
  if (marks & MARK.COLUMN) state += `${own.offsetLeft} ${own.offsetWidth} `;
  if (marks & MARK.SKIPS) state += `${isSkipped(element)} `;
  if (element instanceof HTMLImageElement)
    return `${state}${own.complete} ${own.naturalWidth} ${own.currentSrc}`;
  if (element instanceof HTMLVideoElement) return `${state}${own.videoWidth}`;
  if (element instanceof HTMLOptionElement) return `${state}${own.selected}`;
  if (!own.validity) return state;
  const { value, checked, indeterminate, files, validity } = own;
  const invalid = !validity.valid && `${validity.valueMissing} ${element.matches(":user-invalid")}`;
  const names = files && Array.from(files, (file) => file.name);
  return `${state}${checked} ${indeterminate} ${invalid} ${value && isSecret(element)} ${names} ${value}`;
}

/**
 * @param {CapturedTree} tree
 * @param {number[]} read Its polled nodes that have just been read.
 */
export function noteLiveStates(tree, read) {
  for (const index of read) {
    const element = /** @type {Element} */ (tree.nodes[index]);
    liveStates.set(element, liveState(element, tree.marksOf(index)));
  }
}

/**
 * @param {CapturedTree} tree
 * @param {Changes} changes
 */
export function compareLiveStates(tree, changes) {
  for (const index of tree.withMarks(MARK.POLLED)) {
    const marks = tree.marksOf(index);
    const element = /** @type {Element} */ (tree.nodes[index]);
    if (liveStates.get(element) === liveState(element, marks)) continue;
    changes.touch(element);
    changes.hasMoved ||= (marks & MARK.SCROLLS) !== 0 || element instanceof HTMLImageElement;
    // A row keeps its size while its cells change theirs.
    let whole = index;
    while (marks & MARK.COLUMN && whole > 0 && !(tree.nodes[whole] instanceof HTMLTableElement))
      whole = tree.parentOf(whole);
    if (marks & (MARK.COLUMN | MARK.SKIPS)) changes.restyle(/** @type {Element} */ (tree.nodes[whole]));
  }
  for (const index of tree.withMarks(MARK.FLAT)) {
    const element = /** @type {Element} */ (tree.nodes[index]);
    if (!tree.hadSize(index, native(element).getBoundingClientRect())) changes.touch(element);
  }
  // Then something else may lie behind a text that has stayed where it was.
  const isShuffled = changes.hasMoved || changes.restyled.size + changes.rearranged.size > 0;
  for (const index of isShuffled ? tree.withMarks(MARK.BACKED) : [])
    changes.touch(/** @type {Element} */ (tree.nodes[tree.parentOf(index)]));
}
