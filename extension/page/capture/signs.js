// How an element's text is drawn, as the bits of `SIGN`.

import { native } from "../dom/native.js";
import { FACT, SIGN } from "./facts.js";

const MIN_BOLD_WEIGHT = 600;
const MIN_MEDIUM_WEIGHT = 500;
const MONOSPACE = /mono|courier|consolas|menlo/i;
const BULLETS = /^(disc|circle|square|"|disclosure)/;

/** @param {CSSStyleDeclaration} style */
function weightSigns(style) {
  const weight = Number(style.fontWeight);
  if (weight >= MIN_BOLD_WEIGHT) return SIGN.BOLD;
  return weight >= MIN_MEDIUM_WEIGHT ? SIGN.MEDIUM : 0;
}

/** @typedef {{ style: CSSStyleDeclaration | null, facts: number, outer: TextHolder | null, isStruck?: boolean }} TextHolder */

/**
 * A line reaches down to all text but that of a box that is out of the flow, or is an inline box.
 * @param {TextHolder} holder
 */
function isStruck(holder) {
  const path = [];
  let answer = false;
  for (let at = /** @type {TextHolder | null} */ (holder); at?.style; at = at.outer) {
    path.push(at);
    answer = at.isStruck ?? at.style.textDecorationLine.includes("line-through");
    if (answer || at.isStruck === false || at.facts & (FACT.INLINE_BOX | FACT.FIXED | FACT.ABSOLUTE)) break;
  }
  for (const it of path) it.isStruck = answer;
  return answer;
}

/**
 * @param {CSSStyleDeclaration} style That of a text's parent.
 * @param {TextHolder} holder That parent.
 */
export function textSigns(style, holder) {
  // Unlike the standard property, this has the lines that ancestors draw too. Not every browser has it.
  const lines = style.getPropertyValue("-webkit-text-decorations-in-effect");
  return weightSigns(style) | ((lines ? lines.includes("line-through") : isStruck(holder)) ? SIGN.STRUCK : 0);
}

/**
 * @param {Element} element An editor, or an element in one.
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isRoot
 */
export function editorSigns(element, tag, style, isRoot) {
  const lines = style.textDecorationLine;
  let signs = weightSigns(style);
  if (style.fontStyle !== "normal") signs |= SIGN.ITALIC;
  if (lines.includes("line-through")) signs |= SIGN.STRUCK;
  if (lines.includes("underline")) signs |= SIGN.UNDERLINED;
  if (tag === "li" && isNumbered(element, style)) signs |= SIGN.NUMBERED;
  if (isRoot && (MONOSPACE.test(style.fontFamily) || style.whiteSpace === "pre")) signs |= SIGN.SET_AS_CODE;
  return signs;
}

/**
 * Some editors put all items in one kind of list, and draw the markers themselves.
 * @param {Element} item
 * @param {CSSStyleDeclaration} style
 */
function isNumbered(item, style) {
  if (style.listStyleType !== "none") return !BULLETS.test(style.listStyleType);
  const holders = [item, native(item).firstElementChild];
  return holders.some((it) => it && getComputedStyle(it, "::before").content.includes("counter"));
}
