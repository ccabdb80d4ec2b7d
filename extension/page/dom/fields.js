// Form fields and rich text editors.

import { flatDescendants, selfAndAncestors } from "./flat-tree.js";
import { native, nativeOfAnyKind } from "./native.js";

/** @param {Element} element */
export function isEditor(element) {
  return (
    !!nativeOfAnyKind(element).editContext ||
    /** @type {HTMLElement} */ (native(element)).isContentEditable === true
  );
}

/**
 * The field that an element stands for: its label's, its editor's, or the only one inside it.
 * @param {Element} element
 */
export function controlFor(element) {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (native(element).matches("input, textarea, select, button")) return element;
  if (isEditor(element))
    return (
      selfAndAncestors(element).find(
        (it) => !native(native(it).parentElement)?.isContentEditable || it === document.body,
      ) ?? element
    );
  const fields = [];
  for (const inner of flatDescendants(element)) {
    const isField =
      native(inner).matches("input, textarea, select") ||
      (isEditor(inner) && !native(native(inner).parentElement)?.isContentEditable);
    if (
      isField &&
      native(inner).checkVisibility() &&
      native(inner).ariaHidden !== "true" &&
      fields.push(inner) > 1
    )
      break;
  }
  return fields.length === 1 ? fields[0] : element;
}

/**
 * An editor's text with one line to a block. `innerText` would double the breaks around a paragraph.
 * @param {Element} editor
 */
export function editorText(editor) {
  const lines = [];
  /** The line being read, or null between lines. @type {string | null} */
  let line = null;
  /** A null ends a block. @type {(Node | null)[]} */
  const pending = [null, editor];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const display = node instanceof Element ? getComputedStyle(node).display : "";
    const isBlock = node instanceof Element && !/^(inline|contents|none)/.test(display);
    if (node instanceof Text) {
      line = (line ?? "") + node.data.replace(/[\u200b\ufeff]/g, "");
    } else if (node instanceof HTMLBRElement || ((isBlock || !node) && line !== null)) {
      lines.push(line ?? "");
      line = null;
    }
    if (
      !(node instanceof Element) ||
      display === "none" ||
      (node !== editor && native(node).ariaHidden === "true")
    )
      continue;
    if (isBlock) pending.push(null);
    for (let child = native(node).lastChild; child; child = native(child).previousSibling)
      pending.push(child);
  }
  return lines.join("\n");
}
