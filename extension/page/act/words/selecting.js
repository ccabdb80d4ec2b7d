// Selecting a stretch of a passage, and finding it on the screen.

/** @import { Point, Step } from "../../messages.js" */

import { isEditor } from "../../dom/fields.js";
import { deepActiveElement, flatParent } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { elementFor } from "../../dom/refs.js";
import { revealElement } from "../common/scrolling.js";
import { dispatchSelectionChange } from "../keyboard/editing.js";
import { SELECTION_ENTERS_FIELDS, setFieldSelection } from "../keyboard/field-caret.js";
import { edgesOf, mapPassage, partOf, passageRoot } from "./passages.js";
import { guardSpaces } from "./spaces.js";
import { isTextField, pointAt, selectionEnds } from "./text-map.js";

/**
 * @param {Element} root
 * @param {number} start
 * @param {number} end
 * @param {boolean} leansBack
 */
function endsOf(root, start, end, leansBack) {
  const map = mapPassage(root);
  const from = pointAt(map, start, start === end && leansBack);
  const to = start === end ? from : pointAt(map, end, true);
  return from && to && { from, to };
}

/**
 * An email or number field has no offsets to set, but its caret can be walked.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {number} start
 * @param {number} end
 */
function selectInField(field, start, end) {
  if (field.selectionStart !== null) return field.setSelectionRange(start, end);
  if (!SELECTION_ENTERS_FIELDS) return setFieldSelection(field, start, end);
  getSelection()?.modify("move", "backward", "documentboundary");
  for (let at = 0; at < end; at++)
    getSelection()?.modify(at < start ? "move" : "extend", "forward", "character");
}

/** @param {Extract<Step, { do: "SelectRange" }>} step */
export function selectRange({ target, start, end, leans_back }) {
  const element = target === null ? document.body : elementFor(target);
  if (!element) return;
  const root = passageRoot(element);
  if (isTextField(root)) {
    selectInField(root, start, end);
  } else {
    const ends = endsOf(root, start, end, leans_back);
    if (!ends) return;
    // A person's press on the page's text takes the keys away from a field.
    const focused = /** @type {HTMLElement | null} */ (deepActiveElement());
    if (focused && !isEditor(root) && (isTextField(focused) || isEditor(focused))) native(focused).blur();
    getSelection()?.setBaseAndExtent(...ends.from, ...ends.to);
    if (isEditor(root)) guardSpaces(root, start, end);
    const parent = flatParent(ends.from[0]);
    const { top, bottom } = native(parent)?.getBoundingClientRect() ?? new DOMRect();
    if (parent && (bottom < 0 || top > innerHeight)) revealElement(parent, "center", null, true);
  }
  dispatchSelectionChange();
}

/** @param {Extract<Step, { do: "CaretInto" }>} step */
export function caretInto({ target }) {
  const element = elementFor(target);
  if (!element || !isEditor(element) || passageRoot(element) === element) return;
  const ends = selectionEnds(element);
  if (ends.length > 0 && ends.every(([node]) => native(element).contains(node))) return;
  const map = mapPassage(element, edgesOf(element));
  const [, end] = partOf(map);
  getSelection()?.collapse(...((end > 0 && pointAt(map, end, true)) || [element, 0]));
  dispatchSelectionChange();
}

/**
 * The middle of the first line of a stretch, with the node in which that begins.
 * @param {Element} root
 * @param {number} start
 * @param {number} end
 */
export function firstLineOf(root, start, end) {
  const ends = endsOf(root, start, end, false);
  if (!ends) return null;
  const range = new Range();
  range.setStart(...ends.from);
  range.setEnd(...ends.to);
  const line = [...range.getClientRects()].find((it) => it.width > 0 && it.height > 0);
  return line && { node: ends.from[0], x: line.x + line.width / 2, y: line.y + line.height / 2 };
}

/**
 * That point, from the target's corner.
 * @param {[number, number, number]} request
 * @returns {Point | null}
 */
export function pointInPassage([target, start, end]) {
  const element = elementFor(target);
  if (!element) return null;
  const own = native(element);
  const middle = () => {
    const line = firstLineOf(passageRoot(element), start, end);
    const box = own.getBoundingClientRect();
    if (!line) return null;
    const [x, y] = [line.x - box.x, line.y - box.y];
    const beyond = {
      left: x > 0 && x < box.width ? 0 : x - box.width / 2,
      top: y > 0 && y < box.height ? 0 : y - box.height / 2,
    };
    return { point: { x, y }, beyond, isInside: !beyond.left && !beyond.top };
  };
  const first = middle();
  if (first && !first.isInside && /auto|scroll/.test(getComputedStyle(element).overflow))
    own.scrollBy({ ...first.beyond, behavior: "instant" });
  const found = middle();
  return found?.isInside ? found.point : null;
}
