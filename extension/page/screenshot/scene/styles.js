// An element's computed style, as the few declarations that give the same look without the page's style sheets.

/** @import { Styles } from "../../../drawing.js" */

import { wordSet } from "../../dom/flat-tree.js";

const INHERITED_PROPERTIES = [
  ...wordSet(`color font-family font-size font-weight font-style font-stretch font-variant font-feature-settings
  font-variation-settings font-kerning font-optical-sizing font-size-adjust line-height letter-spacing word-spacing
  text-align text-align-last text-indent text-transform text-shadow text-rendering white-space-collapse text-wrap
  word-break overflow-wrap line-break hyphens tab-size direction writing-mode text-orientation visibility
  list-style-type list-style-position list-style-image border-collapse border-spacing caption-side empty-cells quotes
  color-scheme accent-color scrollbar-color image-rendering text-underline-offset text-underline-position
  -webkit-text-security -webkit-text-stroke-width -webkit-text-stroke-color -webkit-text-fill-color
  -webkit-font-smoothing`),
];

/** A property, the value that needs no mention, and the properties that matter once it has another. @typedef {string[]} Row */

/**
 * @param {string} text A line for each row.
 * @returns {Row[]}
 */
function propertyRows(text) {
  return text.split("\n").map((line) => line.trim().split(/ *\| */));
}

const FLOW_ROWS = propertyRows(`position | static | top | right | bottom | left
  float | none | shape-outside | shape-margin
  clear | none
  margin | 0px
  padding | 0px
  vertical-align | baseline
  counter-reset | none
  counter-increment | none
  counter-set | none
  zoom | 1`);
const ITEM_ROWS = propertyRows(`order | 0
  grid-area | auto
  align-self | auto
  justify-self | auto
  break-inside | auto
  column-span | none`);
export const BACKGROUND_ROWS = propertyRows(`background-color | rgba(0, 0, 0, 0) | background-clip
  background-image | none | background-size | background-position | background-repeat | background-origin | background-clip | background-attachment | background-blend-mode`);
const SKIN_ROWS = propertyRows(`border-style | none | border-width | border-color
  border-radius | 0px
  border-image-source | none | border-image-slice | border-image-width | border-image-outset | border-image-repeat`);
const PAINT_ROWS = propertyRows(`opacity | 1
  z-index | auto
  box-shadow | none
  outline-style | none | outline-width | outline-color | outline-offset
  text-decoration-line | none | text-decoration-style | text-decoration-color | text-decoration-thickness
  filter | none
  backdrop-filter | none
  mix-blend-mode | normal
  clip-path | none
  mask-image | none | mask-size | mask-position | mask-repeat | mask-origin | mask-clip | mask-mode | mask-composite
  content | normal
  unicode-bidi | normal
  box-decoration-break | slice`);
const BOX_ROWS = propertyRows(`overflow | visible | text-overflow | scrollbar-width | scrollbar-gutter
  transform | none | transform-origin | backface-visibility
  translate | none
  rotate | none | transform-origin
  scale | none | transform-origin
  perspective | none | perspective-origin
  transform-style | flat
  isolation | auto
  contain | none
  container-type | normal
  will-change | auto
  clip | auto
  resize | none
  align-content | normal
  object-fit | fill | object-position
  columns | auto | column-gap | column-rule | column-fill
  -webkit-line-clamp | none`);
const ALIGNMENT = ["justify-content", "align-items", "row-gap", "column-gap"];
/** @type {[RegExp, string[]][]} */
const CONTAINER_PROPERTIES = [
  [/flex/, ["flex-direction", "flex-wrap", ...ALIGNMENT]],
  [
    /grid/,
    [
      ...ALIGNMENT,
      ...wordSet("grid-template-columns grid-template-rows grid-template-areas grid-auto-flow justify-items"),
    ],
  ],
  [/-webkit-.*box/, ["-webkit-box-orient", "-webkit-box-align", "-webkit-box-pack"]],
];

/**
 * @param {CSSStyleDeclaration} style
 * @param {Row[]} rows
 * @param {Styles} [into]
 */
export function copyUnusual(style, rows, into = {}) {
  for (const row of rows) {
    const value = style.getPropertyValue(row[0]);
    if (value === row[1] || value === "") continue;
    into[row[0]] = value;
    for (let index = 2; index < row.length; index++) into[row[index]] = style.getPropertyValue(row[index]);
  }
  return into;
}

/**
 * The values that an element passes down.
 * @param {CSSStyleDeclaration} style
 */
export function inheritedValues(style) {
  const values = INHERITED_PROPERTIES.map((name) => style.getPropertyValue(name));
  // These follow `color` unless they are set.
  return values.map((value, index) => (index > 0 && value === values[0] ? "currentcolor" : value));
}

/**
 * @param {string[]} own
 * @param {string[]} around With none, nothing is left to inheritance.
 */
export function inheritedChanges(own, around) {
  /** @type {Styles} */
  const styles = {};
  for (let index = 0; index < own.length; index++)
    if (own[index] !== around[index]) styles[INHERITED_PROPERTIES[index]] = own[index];
  return styles;
}

/**
 * What decides where a box goes among its siblings.
 * @param {CSSStyleDeclaration} style
 * @param {Styles} into
 */
export function copyPlacement(style, into) {
  into.display = style.display;
  copyUnusual(style, FLOW_ROWS, into);
  return into.display === "inline" ? into : copyUnusual(style, ITEM_ROWS, into);
}

/** @param {CSSStyleDeclaration} style */
export function skinOf(style) {
  const skin = copyUnusual(style, SKIN_ROWS, copyUnusual(style, BACKGROUND_ROWS));
  // A frame's or a rule's border is pale unless its colour is stated.
  if (skin["border-style"] === "inset" && skin["border-color"] === style.color) delete skin["border-color"];
  return skin;
}

/**
 * All that is neither placement, skin nor inherited.
 * @param {CSSStyleDeclaration} style
 * @param {boolean} isBox
 * @param {Styles} into
 */
export function copyLook(style, isBox, into) {
  copyUnusual(style, PAINT_ROWS, into);
  if (!isBox) return into;
  copyUnusual(style, BOX_ROWS, into);
  // Clamped lines read as `flow-root`, but are asked for in the old way.
  if (into["-webkit-line-clamp"] && style.getPropertyValue("-webkit-box-orient") === "vertical")
    into.display = into.display.includes("inline") ? "-webkit-inline-box" : "-webkit-box";
  for (const name of CONTAINER_PROPERTIES.find(([kind]) => kind.test(into.display))?.[1] ?? [])
    into[name] = style.getPropertyValue(name);
  return into;
}
