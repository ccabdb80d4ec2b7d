// What the browser does for a real mouse press, and leaves out for ours.

/** @import { Step } from "../../messages.js" */

import { deepActiveElement, shadowRootOf } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { dispatchValueChange, NO_EVENT_SENT, progress } from "../common/events.js";
import { dispatchFocusEvents, isFocusable } from "../common/focus.js";
import { pointer } from "../common/pointer-state.js";
import { modifySelection } from "../keyboard/caret-moves.js";

/** A slider's value when it was pressed. */
let valueBeforeSlide = "";

/** @param {Extract<Step, { do: "PressDefault" }>} step */
export function pressDefault({ count }) {
  // What the page has drawn in place of the pressed element does not get its focus.
  const path = pointer.pressed.filter((it) => native(it).isConnected);
  const focusable = /** @type {HTMLElement | undefined} */ (path.find(isFocusable));
  const previous = /** @type {HTMLElement | null} */ (deepActiveElement());
  if (focusable) native(focusable).focus({ preventScroll: true });
  else native(previous)?.blur?.();
  dispatchFocusEvents();
  if (path[0] instanceof HTMLOptionElement) pickOption(path[0]);
  else if (focusable instanceof HTMLInputElement && focusable.type === "range")
    valueBeforeSlide = focusable.value;
  else if (!focusable || native(focusable).matches(":read-write, input, textarea")) placeCaret(path, count);
}

/**
 * @param {Element[]} path
 * @param {number} count
 */
function placeCaret(path, count) {
  const shadowRoots = path.map(shadowRootOf).filter((root) => root !== null);
  const caret = document.caretPositionFromPoint(pointer.x, pointer.y, { shadowRoots });
  const selection = getSelection();
  const [pressed] = path;
  if (!caret || !selection || !pressed) return;
  if (pressed instanceof HTMLInputElement || pressed instanceof HTMLTextAreaElement) {
    if (pressed !== deepActiveElement()) return;
    if (pressed.selectionStart !== null) pressed.setSelectionRange(caret.offset, caret.offset);
    else modifySelection("move", "forward", "lineboundary");
  } else if (getComputedStyle(pressed).userSelect === "none") {
    return;
  } else if (
    path.some((it) => native(it).contains(caret.offsetNode) && !native(it).matches("html, body:read-only"))
  ) {
    // Selecting inside some other editor would move focus there.
    const editable = (/** @type {Node} */ node) =>
      !!native(node instanceof Element ? node : node.parentElement)?.matches(":read-write");
    if (editable(caret.offsetNode) !== editable(pressed)) return;
    if (progress.held.shiftKey && selection.rangeCount > 0) selection.extend(caret.offsetNode, caret.offset);
    else selection.collapse(caret.offsetNode, caret.offset);
  }
  if (count === 1) return;
  const unit = count === 2 ? "word" : "paragraphboundary";
  modifySelection("move", "backward", unit);
  modifySelection("extend", "forward", unit);
}

/** @param {HTMLOptionElement} option */
function pickOption(option) {
  const select = option.closest("select");
  if (!select || option.disabled) return;
  const options = [...select.options];
  const before = options.map((it) => it.selected);
  const { ctrlKey, metaKey, shiftKey } = progress.held;
  const anchor =
    select.multiple && shiftKey && select.selectedIndex >= 0 ? select.selectedIndex : option.index;
  if (select.multiple && (ctrlKey || metaKey)) option.selected = !option.selected;
  else for (const it of options) it.selected = (it.index - anchor) * (it.index - option.index) <= 0;
  if (options.some((it, index) => it.selected !== before[index])) dispatchValueChange(select);
}

/** @param {Extract<Step, { do: "Slide" }>} step */
export function slideRange({ commit }) {
  const THUMB_PX = 16;
  const [slider] = pointer.pressed;
  if (!(slider instanceof HTMLInputElement) || slider.type !== "range") return NO_EVENT_SENT;
  const { left, width } = slider.getBoundingClientRect();
  const along = (pointer.x - left - THUMB_PX / 2) / (width - THUMB_PX);
  const [min, max, before] = [Number(slider.min || 0), Number(slider.max || 100), slider.value];
  slider.valueAsNumber = min + (max - min) * (slider.matches(":dir(rtl)") ? 1 - along : along);
  if (slider.value !== before) dispatchValueChange(slider, ["input"]);
  if (commit && slider.value !== valueBeforeSlide) dispatchValueChange(slider, ["change"]);
}
