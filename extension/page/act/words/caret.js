// Whether the caret or the selection has moved during an action, and where it is.

/** @import { Caret } from "../../messages.js" */

import { isEditor } from "../../dom/fields.js";
import { deepActiveElement, selfAndAncestors } from "../../dom/flat-tree.js";
import { native, nativeOfAnyKind } from "../../dom/native.js";
import { isSecret } from "../../dom/secrets.js";
import { isKeyProxy } from "./passages.js";
import { isTextField, mapText, selectionEnds } from "./text-map.js";

/** More than the longest secret, so that none is cut before it is masked. */
const MARGIN_CHARS = 4200;

/** @type {unknown[]} */
let caretAtStart = [];

/** @param {Element | null} element */
function contextOf(element) {
  return nativeOfAnyKind(element)?.editContext;
}

function caretState() {
  const focus = deepActiveElement();
  const own = contextOf(focus) ?? (isTextField(focus) ? focus : null);
  if (own) return [focus, own.selectionStart, own.selectionEnd, contextOf(focus)?.text];
  const ends = focus ? selectionEnds(focus).flat() : [];
  const isCaret = ends[0] === ends[2] && ends[1] === ends[3];
  // Outside an editor, a caret does not show.
  return focus && isCaret && !isEditor(focus) ? [] : ends;
}

export function watchCaret() {
  caretAtStart = caretState();
}

export function caretHasMoved() {
  const now = caretState();
  return now.length > 0 && now.some((part, index) => part !== caretAtStart[index]);
}

/**
 * @param {Element} focus
 * @returns {[string, (number | null)[]]}
 */
function textAndSelection(focus) {
  const context = contextOf(focus);
  if (context) return [context.text, [context.selectionStart, context.selectionEnd].sort((a, b) => a - b)];
  if (isTextField(focus))
    return [
      isSecret(focus) || isKeyProxy(focus) ? "" : focus.value,
      [focus.selectionStart, focus.selectionEnd],
    ];
  const ends = selectionEnds(focus);
  const [start, end] = ends.map(([node]) => (node instanceof Element ? node : node.parentElement));
  const holdsLines = (/** @type {Element} */ it) =>
    native(it).contains(end) && !getComputedStyle(it).display.startsWith("inline");
  const root = isEditor(focus) ? focus : selfAndAncestors(start ?? null).find(holdsLines);
  const map = root && mapText(root, ends);
  return map ? [map.text, map.marks] : ["", []];
}

/** @returns {Caret | null} */
export function readCaret() {
  const focus = deepActiveElement();
  if (!focus || "contentWindow" in native(focus) || !caretHasMoved()) return null;
  const [text, [start, end]] = textAndSelection(focus);
  if (!text || typeof start !== "number" || typeof end !== "number") return null;
  const from = Math.max(start - MARGIN_CHARS, 0);
  const skipped = Math.max(end - start - 2 * MARGIN_CHARS, 0);
  const cut = Math.min(start + MARGIN_CHARS, end);
  return {
    text: text.slice(from, cut) + text.slice(cut + skipped, end + MARGIN_CHARS),
    selection: [start - from, end - from - skipped],
    skipped,
  };
}
