// In an unfocused window focus moves without its events, so we send them.

/** @import { Step } from "../../messages.js" */

import { controlFor, isEditor } from "../../dom/fields.js";
import { deepActiveElement, selfAndAncestors, shadowRootOf } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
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

/** @param {Element} element */
export function isFocusable(element) {
  if (native(element).matches(NATURALLY_FOCUSABLE)) return !native(element).matches(":disabled");
  const { isContentEditable, editContext, parentElement } = /** @type {any} */ (native(element));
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
