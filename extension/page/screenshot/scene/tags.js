// The tag and attributes of an element's copy.

/** @import { DrawnElement } from "../../../drawing.js" */

import { wordSet } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";

/** Tags that do something that no style says. Every other becomes a span. */
const LAYOUT_TAGS = wordSet("br wbr td th col colgroup ol ul li fieldset legend");
const LAYOUT_ATTRIBUTES = ["lang", "colspan", "rowspan", "span", "start", "reversed"];

/**
 * @param {Element} element
 * @returns {DrawnElement}
 */
export function bareCopy(element) {
  const { localName } = native(element);
  /** @type {DrawnElement} */
  const copy = { tag: LAYOUT_TAGS.has(localName) ? localName : "span", styles: {}, children: [] };
  const isMath = element instanceof MathMLElement;
  if (isMath) Object.assign(copy, { tag: localName, space: "math" });
  for (const name of native(element).getAttributeNames()) {
    if (isMath || LAYOUT_ATTRIBUTES.includes(name) || (name === "value" && localName === "li"))
      copy.attributes = { ...copy.attributes, [name]: native(element).getAttribute(name) ?? "" };
  }
  return copy;
}
