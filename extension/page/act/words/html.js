// Pasted markup. As from a person's clipboard, nothing in it may run.

/** @import { Clipping, Step } from "../../messages.js" */

import { wordSet } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { editSelection, keyTarget } from "../keyboard/editing.js";

const PASTED_BLOCKS = `address article aside blockquote caption dd details div dl dt figcaption figure footer h1 h2 h3 h4
  h5 h6 header hr li ol p pre section summary table tr ul`;
const PASTED_TAGS =
  wordSet(`${PASTED_BLOCKS} a abbr b bdi bdo br cite code col colgroup del dfn em font i img ins
  kbd mark q rp rt ruby s samp small span strike strong sub sup tbody td tfoot th thead time u var wbr`);
const PASTED_ATTRIBUTES =
  wordSet(`align alt class color colspan dir face height href lang rel reversed rowspan size
  src start style target title type value width`);
/** What these hold is no text. Any other element that is not pasted leaves its contents behind. */
const DROPPED_TAGS = "script, style, template, noscript, iframe, object, embed, svg, math, select, textarea";
const PASTED_SCHEMES = /^(https?:|mailto:|tel:|data:image\/(png|jpeg|gif|webp|avif)[;,])/;

/** @param {string} html */
function cleanBody(html) {
  // Nothing in this document loads or runs.
  const body = new DOMParser().parseFromString(`<body>${html}`, "text/html").querySelector("body");
  const inside = (/** @type {string} */ selector) => [...(body?.querySelectorAll(selector) ?? [])];
  for (const element of inside(DROPPED_TAGS)) native(element).remove();
  for (const element of inside("*")) {
    const own = native(element);
    if (!PASTED_TAGS.has(own.localName)) own.replaceWith(...own.childNodes);
    for (const { name, value } of [...own.attributes]) {
      const isAddress = name === "href" || name === "src";
      const isSafe = !isAddress || PASTED_SCHEMES.test(URL.parse(value, "https://a.invalid/")?.href ?? "");
      if (!PASTED_ATTRIBUTES.has(name) || !isSafe) own.removeAttribute(name);
    }
  }
  const comments = document.createNodeIterator(body ?? new Text(), NodeFilter.SHOW_COMMENT);
  for (let it = comments.nextNode(); it; it = comments.nextNode())
    if (/[<>]/.test(it.nodeValue ?? "")) it.nodeValue = "";
  return body;
}

/**
 * A block to a line, and a tab between cells.
 * @param {Element} body It is changed.
 */
function pastedPlainText(body) {
  const [line, cell] = ["\u2028", "\u2029"];
  const texts = document.createNodeIterator(body, NodeFilter.SHOW_TEXT);
  for (let it = texts.nextNode(); it; it = texts.nextNode())
    if (!it.parentElement?.closest("pre")) it.nodeValue = it.nodeValue?.replace(/[ \t\n\r]+/g, " ") ?? "";
  for (const it of body.querySelectorAll("br")) it.replaceWith("\n");
  for (const it of body.querySelectorAll(":is(td, th) + :is(td, th)")) it.before(cell);
  for (const it of body.querySelectorAll([...wordSet(PASTED_BLOCKS)].join())) {
    if (it.parentElement?.closest("td, th")) continue;
    it.before(line);
    it.after(line);
  }
  return (body.textContent ?? "")
    .replace(/^[ \u2028]+|[ \u2028]+$/g, "")
    .replace(/ *\u2028[ \u2028]*/g, "\n")
    .replace(/ *\u2029 */g, "\t");
}

/**
 * @param {string} html
 * @returns {Clipping}
 */
export function clippingOfHtml(html) {
  const body = cleanBody(html);
  return { html: body?.innerHTML ?? "", text: body ? pastedPlainText(body) : "", others: [] };
}

/** @param {Extract<Step, { do: "InsertClipping" }>} step */
export function insertClipping({ content: { text, html } }) {
  const { isContentEditable, contentEditable } = native(keyTarget());
  const takesMarkup = html && isContentEditable && contentEditable !== "plaintext-only";
  if (takesMarkup)
    editSelection({ do: "Edit", command: "insertHTML", text: cleanBody(html)?.innerHTML ?? "" });
  else editSelection({ do: "Edit", command: "insertText", text });
}
