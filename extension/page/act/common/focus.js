// In an unfocused window focus moves without its events, so we send them.

/** @import { Step } from "../../messages.js" */

import { controlFor, isEditor } from "../../dom/fields.js";
import { deepActiveElement, selectionAround, selfAndAncestors, shadowRootOf } from "../../dom/flat-tree.js";
import { native, nativeOfAnyKind } from "../../dom/native.js";
import { elementFor } from "../../dom/refs.js";
import { onHook } from "../../runtime/hook-link.js";
import { WHILE_LEASED } from "../../runtime/lease.js";
import { markState } from "./css-states.js";

const NATURALLY_FOCUSABLE =
  "a[href], area[href], button, input, select, textarea, summary, iframe, audio[controls], video[controls], [tabindex]";

/** The element that the page last heard take focus. @type {Element | null} */
let lastFocusEventTarget = null;
let dispatchingFocusEvents = false;
let suppressingFocusEvents = false;
/** The editor that held the selection at the last look, and what had focus. @type {Record<string, Element | null>} */
const lastSeen = {};

/** The focused element, unless focus is nowhere in particular. */
export function focusedElement() {
  const active = deepActiveElement();
  return active === document.body && !document.body?.isContentEditable ? null : active;
}

export function focusedField() {
  const element = focusedElement();
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : null;
}

/** @param {Element} element */
export function isFocusable(element) {
  if (native(element).matches(NATURALLY_FOCUSABLE)) return !native(element).matches(":disabled");
  const { isContentEditable, editContext, parentElement } = nativeOfAnyKind(element);
  return (
    !!editContext ||
    !!shadowRootOf(element)?.delegatesFocus ||
    (isContentEditable && !native(parentElement)?.isContentEditable)
  );
}

/** In a focused window, a script that moves the selection into an editor moves focus there too. */
function followSelection() {
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = getSelection() ?? {};
  const around = selfAndAncestors(
    anchorNode instanceof Text ? anchorNode.parentElement : /** @type {Element} */ (anchorNode ?? null),
  );
  const host = around.find((it) => !isEditor(it) || isFocusable(it));
  const [editor, focused] = [host && isEditor(host) ? host : null, focusedElement()];
  const hasMovedAlone = editor !== lastSeen.editor && focused === lastSeen.focused;
  if (
    editor &&
    hasMovedAlone &&
    anchorNode &&
    focusNode &&
    !around.some((it) => it === focused) &&
    !document.hasFocus()
  ) {
    /** @type {HTMLElement} */ (native(editor)).focus({ preventScroll: true });
    getSelection()?.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  }
  Object.assign(lastSeen, { editor, focused: focusedElement() });
}

/**
 * The first or the last place for a caret inside a node.
 * @param {Node} node
 * @param {boolean} last
 * @returns {[Node, number]}
 */
export function edgeOf(node, last) {
  if (node instanceof Text) return [node, last ? node.length : 0];
  const isDrawn = (/** @type {Node} */ it) =>
    it instanceof Element ? native(it).checkVisibility() : it instanceof Text && /[^ \t\r\n]/.test(it.data);
  const isLeaf = (/** @type {Node} */ it) =>
    it instanceof Element && native(it).matches("br, hr, img, input, svg, [contenteditable=false]");
  if (isLeaf(node) && node.parentNode) {
    const index = [...native(node.parentNode).childNodes].indexOf(/** @type {ChildNode} */ (node));
    // A break that ends a block only holds its line open.
    return [node.parentNode, index + Number(last && !(node instanceof HTMLBRElement))];
  }
  const children = [...native(node).childNodes];
  const child = last ? children.findLast(isDrawn) : children.find(isDrawn);
  return child ? edgeOf(child, last) : [node, last ? children.length : 0];
}

/**
 * Some browsers give the selection to what takes focus only in a focused window, and edit wherever it was left.
 * @param {Element | null} focused
 */
function bringSelection(focused) {
  const selection = focused && selectionAround(focused);
  if (!focused || !selection || focused !== focusedElement()) return;
  if (/** @type {HTMLElement} */ (native(focused)).isContentEditable) {
    const isHost = !native(native(focused).parentElement)?.isContentEditable;
    if (isHost && !native(focused).contains(selection.anchorNode))
      selection.collapse(...edgeOf(focused, false));
  } else if (native(focused).matches("textarea, input:read-write")) {
    if (selection.rangeCount > 0 && !selection.getRangeAt(0).collapsed) selection.removeAllRanges();
  }
}

/** Sends the events for any move of focus that the page has not heard of. */
export function dispatchFocusEvents() {
  if (!dispatchingFocusEvents) followSelection();
  if (dispatchingFocusEvents || focusedElement() === lastFocusEventTarget) return;
  dispatchingFocusEvents = true;
  // A handler may move focus again.
  for (let turn = 0; turn < 10 && focusedElement() !== lastFocusEventTarget; turn++) {
    const [from, to] = [lastFocusEventTarget, focusedElement()];
    lastFocusEventTarget = to;
    markState("focus", selfAndAncestors(to));
    if (document.hasFocus()) break;
    bringSelection(to);
    if (from && native(from).isConnected) sendFocusPair(from, ["blur", "focusout"], to);
    if (to && to === focusedElement())
      sendFocusPair(to, ["focus", "focusin"], native(from)?.isConnected ? from : null);
    else lastFocusEventTarget = null;
  }
  dispatchingFocusEvents = false;
}

/**
 * @param {Element} target
 * @param {[string, string]} names
 * @param {Element | null} relatedTarget
 */
function sendFocusPair(target, names, relatedTarget) {
  if ("contentWindow" in native(target)) return;
  for (const [index, name] of names.entries()) {
    native(target).dispatchEvent(
      new FocusEvent(name, { bubbles: index === 1, composed: true, view: window, relatedTarget }),
    );
  }
}

/**
 * Runs `move` so that the page hears no focus event from it, even in a focused window.
 * @param {() => void} move
 */
export function withoutFocusEvents(move) {
  suppressingFocusEvents = true;
  move();
  suppressingFocusEvents = false;
}

/** @param {Extract<Step, { do: "Focus" }>} step */
export function focusTarget({ target, field }) {
  const element = elementFor(target);
  if (!element) return;
  const receiver = field || !isFocusable(element) ? controlFor(element) : element;
  /** @type {HTMLElement} */ (native(receiver)).focus({ preventScroll: true });
}

/** @param {Extract<Step, { do: "Blur" }>} step */
export function blurTarget({ target }) {
  // The page must have heard of the focus that it is about to lose.
  dispatchFocusEvents();
  const focused = /** @type {HTMLElement | null} */ (focusedElement());
  if (selfAndAncestors(focused).some((element) => element === elementFor(target))) native(focused)?.blur();
}

onHook("focus", dispatchFocusEvents);

for (const name of ["blur", "focusout", "focus", "focusin"]) {
  addEventListener(
    name,
    (event) => {
      if (!event.isTrusted) return;
      if (suppressingFocusEvents) event.stopImmediatePropagation();
      else if (name === "focusout") lastFocusEventTarget = null;
      else if (name === "focusin") lastFocusEventTarget = focusedElement();
    },
    WHILE_LEASED,
  );
}
