// Tab and Shift+Tab within one frame.

import { flatChildren, selfAndAncestors, shadowRootOf } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { refOf } from "../../dom/refs.js";
import { dispatchFocusEvents, focusedElement, isFocusable } from "../common/focus.js";
import { pointer } from "../common/pointer-state.js";
import { revealElement } from "../common/scrolling.js";
import { selectWholeField } from "./field-caret.js";

/**
 * Says whether focus ran off this frame's end, and which frame element it went into, if any.
 * @param {{ backward: boolean, from_edge: boolean }} request
 * @returns {{ left: boolean, frame: number | null }}
 */
export function moveFocus({ backward, from_edge }) {
  const current = from_edge ? null : focusedElement();
  // With nothing focused, Tab goes on from the last click.
  const start = from_edge
    ? null
    : (current ?? pointer.pressed.find((it) => native(it).isConnected && it !== document.body));
  const order = scopeOrder(document.documentElement);
  if (backward) order.reverse();
  for (const next of order.slice(start ? order.indexOf(start) + 1 : 0)) {
    if (!isTabStop(next, current) || (selfAndAncestors(current).includes(next) && shadowRootOf(next)))
      continue;
    /** @type {HTMLElement} */ (native(next)).focus({ preventScroll: true });
    // It refuses if it is hidden, inert or behind a modal dialog.
    if (focusedElement() !== next) continue;
    if (next instanceof HTMLInputElement) selectWholeField(next);
    revealElement(next, "nearest", null, false);
    dispatchFocusEvents();
    return { left: false, frame: "contentWindow" in native(next) ? refOf(next) : null };
  }
  /** @type {HTMLElement | null} */ (native(focusedElement()))?.blur();
  pointer.pressed = [];
  dispatchFocusEvents();
  return { left: true, frame: null };
}

/**
 * Every element of a focus scope in order. Shadow roots and slots are scopes of their own.
 * @param {Element} owner
 * @returns {Element[]}
 */
function scopeOrder(owner) {
  const members = [];
  const pending = flatChildren(owner).reverse();
  for (let element = pending.pop(); element; element = pending.pop()) {
    const isScope = element instanceof HTMLSlotElement || shadowRootOf(element) !== null;
    const index = Number.parseInt(native(element).getAttribute("tabindex") ?? "", 10);
    const skipped = isScope && index < 0 && !selfAndAncestors(focusedElement()).includes(element);
    members.push({
      rank: index > 0 ? index : Number.MAX_VALUE,
      all: [element, ...(isScope && !skipped ? scopeOrder(element) : [])],
    });
    if (!isScope) for (const child of flatChildren(element).reverse()) pending.push(child);
  }
  return members.sort((a, b) => a.rank - b.rank).flatMap((member) => member.all);
}

/**
 * @param {Element} element
 * @param {Element | null} current
 */
function isTabStop(element, current) {
  if (!isFocusable(element) || shadowRootOf(element)?.delegatesFocus) return false;
  if (Number.parseInt(native(element).getAttribute("tabindex") ?? "", 10) < 0) return false;
  if (!(element instanceof HTMLInputElement) || element.type !== "radio") return true;
  const group = radioGroup(element);
  return (
    !group.some((radio) => radio === current) && (element.checked || !group.some((radio) => radio.checked))
  );
}

/** @param {HTMLInputElement} radio */
export function radioGroup(radio) {
  const inputs = [.../** @type {Document} */ (radio.getRootNode()).querySelectorAll("input")];
  const peer = (/** @type {HTMLInputElement} */ it) =>
    it.type === "radio" && it.name === radio.name && it.form === radio.form;
  return radio.name ? inputs.filter(peer) : [radio];
}
