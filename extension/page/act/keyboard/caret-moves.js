// Moves the caret by a character, a word or a line, in a field, an editor or the page.

import { isEditor } from "../../dom/fields.js";
import { flatParent, selfAndAncestors } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { edgeOf, focusedElement, focusedField } from "../common/focus.js";
import { moveInField, SELECTION_ENTERS_FIELDS } from "./field-caret.js";

/**
 * `Selection.modify`, with the parts that some browsers leave to their own key handling.
 * @param {"move" | "extend"} how
 * @param {string} direction
 * @param {string} unit
 */
export function modifySelection(how, direction, unit) {
  const selection = /** @type {Selection} */ (getSelection());
  if (SELECTION_ENTERS_FIELDS) return selection?.modify(how, direction, unit);
  const [field, focus] = [focusedField(), focusedElement()];
  const isMirrored = !!focus && getComputedStyle(focus).direction === "rtl";
  const forward = direction === "forward" || direction === (isMirrored ? "left" : "right");
  if (field) return moveInField(field, how === "extend", forward, unit);
  if (!selection?.focusNode) return;
  const editor = focus && isEditor(focus) ? focus : null;
  const goTo = (/** @type {[Node, number]} */ point) =>
    how === "extend" ? selection.extend(...point) : selection.collapse(...point);
  if (how === "move" && unit === "character" && !selection.isCollapsed) {
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const [node, offset] = forward ? [endContainer, endOffset] : [startContainer, startOffset];
    const beside = native(node).childNodes[forward ? offset - 1 : offset];
    goTo(beside ? edgeOf(beside, forward) : [node, offset]);
  } else if (unit === "documentboundary") {
    goTo(edgeOf(editor ?? document.documentElement, forward));
  } else if (unit === "paragraphboundary") {
    goTo(edgeOf(blockAround(selection.focusNode), forward));
  } else {
    selection.modify(how, direction, unit);
  }
  // Only in a focused window does the editor keep its caret in.
  if (!editor || native(editor).contains(selection.focusNode)) return;
  goTo(edgeOf(editor, forward));
  if (focusedElement() !== editor) /** @type {HTMLElement} */ (native(editor)).focus({ preventScroll: true });
}

/** @param {Node} node */
function blockAround(node) {
  const around = selfAndAncestors(node instanceof Element ? node : flatParent(node));
  return around.find((it) => !/^(inline|contents)/.test(getComputedStyle(it).display)) ?? node;
}
