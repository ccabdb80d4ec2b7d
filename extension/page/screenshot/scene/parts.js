// Pseudo-elements: generated content, markers, scroll bars and the parts of controls.

/** @import { Styles } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { readableRules } from "./resources/sheets.js";
import { pinSize } from "./sizes.js";
import { copyLook, copyPlacement, inheritedChanges, inheritedValues, skinOf } from "./styles.js";

const SCROLL_BAR_PARTS = ["-thumb", "-track", "-corner"].map((part) => `::-webkit-scrollbar${part}`);
const CONTROL_PART =
  /::(-webkit-(slider|progress|meter|color|calendar|search|inner)[\w-]*|file-selector-button)$/;

/**
 * The whole style of a pseudo-element that is a box or a run of text.
 * @param {CSSStyleDeclaration} style
 * @param {string[]} around
 */
export function generatedStyles(style, around) {
  const styles = copyPlacement(style, inheritedChanges(inheritedValues(style), around));
  const isBox = styles.display !== "inline";
  if (isBox) pinSize(style, styles);
  return copyLook(style, isBox, Object.assign(styles, skinOf(style)));
}

/**
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {string} display
 * @param {string[]} inherited The element's own values.
 */
export function generatedParts(sketch, element, display, inherited) {
  /** @type {Record<string, Styles>} */
  const parts = {};
  for (const name of ["::before", "::after"]) {
    const style = getComputedStyle(element, name);
    const { content } = style;
    if (content === "none" || content === "normal" || style.display === "none") continue;
    parts[name] = { content, ...generatedStyles(style, inherited) };
  }
  if (display.includes("list-item")) {
    const style = getComputedStyle(element, "::marker");
    parts["::marker"] = { content: style.content, ...inheritedChanges(inheritedValues(style), inherited) };
  }
  sketch.usesCounters ||= Object.values(parts).some(({ content }) => /counters?\(/.test(content));
  return parts;
}

/**
 * A block's first letter and first line, where they stand out.
 * @param {Element} block
 * @param {CSSStyleDeclaration} own
 * @param {string[]} inherited
 */
export function openingParts(block, own, inherited) {
  /** @type {Record<string, Styles>} */
  const parts = {};
  for (const name of ["::first-line", "::first-letter"]) {
    const style = getComputedStyle(block, name);
    const differs = (/** @type {string} */ it) => style.getPropertyValue(it) !== own.getPropertyValue(it);
    if (!["font-size", "font-weight", "color", "text-transform", "font-variant-caps"].some(differs)) continue;
    const styles = copyPlacement(style, inheritedChanges(inheritedValues(style), inherited));
    parts[name] = { ...styles, ...skinOf(style) };
  }
  return parts;
}

/**
 * The parts of a scroll bar that the page draws itself.
 * @param {Element} box
 */
export function scrollBarParts(box) {
  const bar = getComputedStyle(box, "::-webkit-scrollbar");
  /** @type {Record<string, Styles>} */
  const parts = {};
  if (![bar.width, bar.height].some((side) => side.endsWith("px")) && bar.display !== "none") return parts;
  const { width, height, display } = bar;
  parts["::-webkit-scrollbar"] = { width, height, display, ...skinOf(bar) };
  for (const name of SCROLL_BAR_PARTS) parts[name] = skinOf(getComputedStyle(box, name));
  return parts;
}

/**
 * No computed style is given for the thumb of a slider and its like, so their rules are looked up.
 * @param {Element} control
 * @param {CSSStyleDeclaration} own
 */
export function controlParts(control, own) {
  /** @type {Record<string, Styles>} */
  const parts = {};
  for (const rule of readableRules(/** @type {Document} */ (control.getRootNode()))) {
    if (!(rule instanceof CSSStyleRule) || !rule.selectorText.includes("::")) continue;
    for (const selector of rule.selectorText.split(/,(?![^(]*\))/)) {
      const part = CONTROL_PART.exec(selector);
      if (!part || !control.matches(`:is(${selector.slice(0, part.index).trim() || "*"})`)) continue;
      parts[part[0]] ??= {};
      for (const [, name, value] of rule.style.cssText.matchAll(/([\w-]+): ((?:[^;"]|"[^"]*")*);/g)) {
        const known = value.replace(/var\((--[\w-]+)\)/g, (_, variable) => own.getPropertyValue(variable));
        parts[part[0]][name] = known.replace(" !important", "");
      }
    }
  }
  return parts;
}
