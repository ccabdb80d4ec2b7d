import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { isSecret } from "../dom/secrets.js";

/**
 * The HTML of an element or of the document, without the values of secret fields.
 * @param {{ target: number | null, max_bytes: number }} request
 */
export function outerHtml({ target, max_bytes }) {
  const root = target === null ? document.documentElement : elementFor(target);
  if (!root) throw new Error("the element has left the page");
  // A copy in a document of its own loads nothing and runs no constructor.
  const copy = document.implementation.createHTMLDocument().importNode(root, true);
  const fieldsIn = (/** @type {Element} */ element) => [
    element,
    ...native(element).querySelectorAll("input, textarea"),
  ];
  const copies = fieldsIn(copy);
  fieldsIn(root).forEach((field, index) => {
    if (!isSecret(field)) return;
    if (field.getAttribute("value")) copies[index].setAttribute("value", "•••");
    if (field.textContent) copies[index].textContent = "•••";
  });
  const doctype = target === null && document.doctype ? `<!DOCTYPE ${document.doctype.name}>` : "";
  const bytes = new TextEncoder().encode(doctype + native(copy).outerHTML);
  // As a stream, the decoder holds back a character that the cut has split.
  const html = new TextDecoder().decode(bytes.subarray(0, max_bytes), { stream: true });
  return { html, byte_size: bytes.length, truncated: bytes.length > max_bytes };
}
