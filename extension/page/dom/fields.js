// Form fields and rich text editors.

import { flatDescendants, selfAndAncestors } from "./flat-tree.js";

/** @param {Element} element */
export function isEditor(element) {
  return (
    !!(/** @type {any} */ (element).editContext) ||
    /** @type {HTMLElement} */ (element).isContentEditable === true
  );
}

/**
 * The field that an element stands for: its label's, its editor's, or the only one inside it.
 * @param {Element} element
 */
export function controlFor(element) {
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (element.matches("input, textarea, select, button")) return element;
  if (isEditor(element))
    return (
      selfAndAncestors(element).find((it) => !it.parentElement?.isContentEditable || it === document.body) ??
      element
    );
  const fields = [];
  for (const inner of flatDescendants(element)) {
    const isField =
      inner.matches("input, textarea, select") ||
      (isEditor(inner) && !inner.parentElement?.isContentEditable);
    if (isField && inner.checkVisibility() && inner.ariaHidden !== "true" && fields.push(inner) > 1) break;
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
    if (!(node instanceof Element) || display === "none" || (node !== editor && node.ariaHidden === "true"))
      continue;
    if (isBlock) pending.push(null);
    for (let child = node.lastChild; child; child = child.previousSibling) pending.push(child);
  }
  return lines.join("\n");
}
