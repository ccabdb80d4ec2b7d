// What one element's style and live state say, as the bits of `FACT`.

import { wordSet } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { isSecret } from "../dom/secrets.js";
import { FACT } from "./facts.js";

/** Drawn by their parent, without a box of their own. */
export const BOXLESS_TAGS = wordSet("option optgroup");
const VISIBILITY_OPTIONS = { visibilityProperty: true };

/**
 * Each read of a computed property costs, so those that only a box can have are read only for boxes.
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 */
function styleFacts(style, display) {
  let facts = 0;
  const cursor = style.cursor;
  if (cursor !== "auto") {
    if (cursor.endsWith("pointer")) facts |= FACT.POINTER;
    else if (/(grab|grabbing|move|resize)$/.test(cursor)) facts |= FACT.GRAB;
  }
  if (display === "inline" || display === "contents" || display.startsWith("ruby")) return facts;
  facts |= display.startsWith("inline") || display === "math" ? FACT.INLINE_BOX : FACT.BLOCK;
  if (display.startsWith("table-")) return facts;
  const position = style.position;
  if (position === "fixed") facts |= FACT.FIXED;
  else if (position === "absolute") facts |= FACT.ABSOLUTE;
  else if (position === "sticky") facts |= FACT.STICKY;
  return style.overflowY === "visible" ? facts : facts | FACT.CLIPS;
}

/**
 * @param {Element} element
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 */
export function drawnFacts(element, tag, style) {
  const display = style.display;
  if (display === "none" && tag !== "area") return FACT.UNRENDERED;
  if (element.checkVisibility(VISIBILITY_OPTIONS)) return styleFacts(style, display);
  const isDrawn =
    display === "contents" || tag === "area" || BOXLESS_TAGS.has(tag) || element.checkVisibility();
  if (!isDrawn) return FACT.UNRENDERED;
  return styleFacts(style, display) | (style.visibility === "visible" ? 0 : FACT.INVISIBLE);
}

/** @param {CSSStyleDeclaration} style */
export function fallbackFacts(style) {
  if (style.display === "none" || style.visibility !== "visible") return FACT.UNRENDERED;
  return styleFacts(style, style.display) & (FACT.BLOCK | FACT.INLINE_BOX);
}

/** @param {CSSStyleDeclaration} style */
export function spaceFacts(style) {
  const collapse = style.whiteSpaceCollapse;
  if (collapse === "collapse") return 0;
  return collapse === "preserve-breaks" ? FACT.KEEPS_BREAKS : FACT.KEEPS_BREAKS | FACT.KEEPS_SPACES;
}

/** @param {CSSStyleDeclaration} style */
export function caseFacts(style) {
  const transform = style.textTransform;
  if (transform === "uppercase") return FACT.UPPERCASE;
  if (transform === "lowercase") return FACT.LOWERCASE;
  return transform === "capitalize" ? FACT.CAPITALIZE : 0;
}

/**
 * The state of a form control, which its attributes do not follow.
 * @param {Element} element
 */
export function controlFacts(element) {
  let facts = element.matches(":disabled") ? FACT.DISABLED : 0;
  if (element instanceof HTMLOptionElement) return element.selected ? facts | FACT.SELECTED : facts;
  if (element instanceof HTMLInputElement) {
    if (element.checked) facts |= FACT.CHECKED;
    if (element.indeterminate) facts |= FACT.MIXED;
  }
  if (isSecret(element)) facts |= FACT.SECRET;
  const validity = /** @type {HTMLInputElement} */ (element).validity;
  if (validity && !validity.valid && !(facts & FACT.DISABLED)) {
    // A required field that nobody has touched is not yet wrong.
    if (!validity.valueMissing || element.matches(":user-invalid")) facts |= FACT.INVALID;
  }
  return facts;
}

/**
 * A form control's present value, or null where it has none of its own.
 * @param {Element} element
 * @param {number} facts
 */
export function controlValue(element, facts) {
  if (element instanceof HTMLInputElement && element.type === "file") {
    return Array.from(element.files ?? [], (file) => file.name).join(", ");
  }
  if (element instanceof HTMLInputElement && element.type === "hidden") return null;
  if (element instanceof HTMLProgressElement && element.position < 0) return null;
  const value = String(/** @type {HTMLInputElement} */ (element).value ?? "");
  return facts & FACT.SECRET && value ? "•••" : value;
}

/** @param {HTMLImageElement} image */
export function isBroken(image) {
  return image.complete && image.naturalWidth === 0 && (image.currentSrc || image.src) !== "";
}

/**
 * How far a box is scrolled and how far it can be, as left, top, most left, most top.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {[number, number, number, number] | null}
 */
export function scrollRange(element, style) {
  const scrolls = (/** @type {string} */ overflow) => overflow === "auto" || overflow === "scroll";
  const box = native(element);
  const across = scrolls(style.overflowX) ? box.scrollWidth - box.clientWidth : 0;
  const down = scrolls(style.overflowY) ? box.scrollHeight - box.clientHeight : 0;
  if (across <= 0 && down <= 0) return null;
  return [Math.round(box.scrollLeft), Math.round(box.scrollTop), across, down];
}
