// Copies the flat tree: in full near the view, and as empty boxes elsewhere.

/** @import { DrawnElement, DrawnText } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { wordSet } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { describeControl } from "./controls.js";
import { describeFrame } from "./frames.js";
import { generatedParts, generatedStyles, openingParts, scrollBarParts } from "./parts.js";
import { describePicture } from "./pictures.js";
import { describeRoom, describeStack, stackAt } from "./rooms.js";
import { isInFlowBlock, outerMargin, pinSize, scrollBarsOf } from "./sizes.js";
import { plainRect } from "./sketch.js";
import { copyLook, copyPlacement, inheritedChanges, inheritedValues, skinOf } from "./styles.js";
import { drawnChildren, surveyElement } from "./survey.js";
import { bareCopy } from "./tags.js";
import { describeText } from "./text.js";
import { describeVector, withReferences } from "./vectors.js";

export const MAX_DRAWN_ELEMENTS = 20_000;
const DRAWN_CONTROLS = wordSet("button input select textarea progress meter");
const DRAWN_PICTURES = wordSet("img canvas video audio");
const TOP_Z_INDEX = "2147483647";

/**
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string[]} inherited
 */
function describeChildren(sketch, element, style, inherited) {
  if (style.contentVisibility === "hidden") return [];
  const nodes = drawnChildren(element);
  const lastWanted = nodes.findLastIndex((node) => sketch.wanted.has(/** @type {Element} */ (node)));
  /** @type {(DrawnElement | DrawnText)[]} */
  const children = [];
  let isPastView = false;
  let stackEnd = 0;
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    if (node instanceof Text && !isPastView) children.push(...describeText(sketch, node, style));
    if (!(node instanceof Element && sketch.rects.has(node))) continue;
    if (index >= stackEnd && !sketch.wanted.has(node)) {
      const { stack, end } = stackAt(sketch, nodes, index);
      const room = describeStack(sketch, element, stack);
      stackEnd = end;
      if (room) {
        children.push(room);
        index = end - 1;
        continue;
      }
    }
    // Lines below the view move nothing in it, and a long text may have thousands of links.
    const isBelow = index > lastWanted && sketch.rectOf(node).y > innerHeight;
    if (isBelow && getComputedStyle(node).display === "inline") isPastView = true;
    else children.push(describeElement(sketch, node, inherited) ?? { text: "" });
  }
  return children;
}

/**
 * Has scroll bars show in the copy exactly where they do in the page.
 * @param {Element} box
 * @param {number[]} bars
 * @param {DrawnElement} copy
 */
function describeScrolling(box, bars, copy) {
  const { scrollLeft, scrollTop } = native(box);
  if (scrollLeft || scrollTop) copy.scroll = [scrollLeft, scrollTop];
  if (!/auto|scroll/.test(copy.styles.overflow)) return;
  const [vertical, horizontal] = bars.map((bar) => (bar > 0 ? "scroll" : "hidden"));
  copy.styles.overflow = `${horizontal} ${vertical}`;
  if (bars[0] + bars[1] > 0) copy.parts = { ...copy.parts, ...scrollBarParts(box) };
}

/**
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {DrawnElement} copy
 */
export function noteFilesAndFonts(sketch, element, copy) {
  for (const styles of [copy.styles, copy.skin ?? {}, ...Object.values(copy.parts ?? {})]) {
    for (const name in styles)
      if (styles[name]?.includes("url(")) styles[name] = withReferences(sketch, element, styles[name]);
    const family = styles["font-family"];
    if (
      family &&
      !(sketch.families.has(family) && sketch.isNear(/** @type {DOMRect} */ (sketch.families.get(family)), 0))
    )
      sketch.families.set(family, plainRect(sketch.rectOf(element)));
  }
}

/**
 * For HTML inside SVG, which the survey has not entered.
 * @param {Sketch} sketch
 */
export function embeddedDescriber(sketch) {
  return (/** @type {Element} */ element) =>
    surveyElement(sketch, element, 1 / 0) ? describeElement(sketch, element, []) : null;
}

/**
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {string[]} around The values that its parent passes down.
 * @returns {DrawnElement | null} Null for one that has gone to the top layer.
 */
export function describeElement(sketch, element, around) {
  if (sketch.elementCount > MAX_DRAWN_ELEMENTS) return null;
  const style = getComputedStyle(element);
  const { display } = style;
  const tag = native(element).localName;
  const isFrame =
    /^(i?frame|embed)$/.test(tag) || (element instanceof HTMLObjectElement && !!element.contentWindow);
  const isPicture =
    DRAWN_PICTURES.has(tag) || (element instanceof HTMLInputElement && element.type === "image");
  const isReplaced =
    isFrame || style.content.startsWith("url(") || isPicture || tag === "svg" || DRAWN_CONTROLS.has(tag);
  const isBox = display !== "contents" && (display !== "inline" || isReplaced);
  if (isBox && !sketch.wanted.has(element)) return describeRoom(sketch, element, style);
  sketch.elementCount++;
  const isOnTop = native(element).matches(":modal, :popover-open");
  const inherited = inheritedValues(style);
  const copy =
    element instanceof SVGElement
      ? describeVector(sketch, element, [], embeddedDescriber(sketch))
      : bareCopy(element);
  const isControl = DRAWN_CONTROLS.has(tag) && !isPicture;
  const styles = Object.assign(copy.styles, inheritedChanges(inherited, isControl || isOnTop ? [] : around));
  copyLook(style, isBox, copyPlacement(style, isControl ? styles : Object.assign(styles, skinOf(style))));
  copy.parts = generatedParts(sketch, element, display, inherited);
  if (isBox) {
    const bars = scrollBarsOf(element, style);
    pinSize(style, styles, bars);
    if (isInFlowBlock(styles)) styles["margin-bottom"] = outerMargin(sketch, element, "bottom");
    if (styles.overflow) describeScrolling(element, bars, copy);
    if (style.contentVisibility === "auto") styles.contain ??= "layout style";
  }
  if (isBox || (display === "inline" && sketch.shows(element))) copy.box = plainRect(sketch.rectOf(element));
  if (element === document.body) sketch.body = copy;
  if (isOnTop) raiseToTop(sketch, element, copy);
  if (element instanceof SVGElement) styles.overflow = style.overflow;
  else copy.children = describeChildren(sketch, element, style, inherited);
  if (isBox && copy.children.some((child) => "text" in child && child.lines))
    Object.assign(copy.parts, openingParts(element, style, inherited));
  if (isControl) describeControl(sketch, element, style, inherited, Object.assign(copy, { tag }));
  else if (isPicture) describePicture(sketch, element, copy);
  else if (isFrame) describeFrame(sketch, /** @type {HTMLElement} */ (element), style, copy);
  else if (tag === "object" && copy.children.length === 0) sketch.addGap("frame", element);
  noteFilesAndFonts(sketch, element, copy);
  return isOnTop ? null : copy;
}

/**
 * @param {Sketch} sketch
 * @param {Element} element A modal dialog or a popover.
 * @param {DrawnElement} copy
 */
function raiseToTop(sketch, element, copy) {
  const styles = { ...generatedStyles(getComputedStyle(element, "::backdrop"), []), "z-index": TOP_Z_INDEX };
  copy.styles["z-index"] = TOP_Z_INDEX;
  // Of several dialogs, the one that opened last has the focus.
  const layer = [{ tag: "span", styles, children: [] }, copy];
  const isLast = native(element).matches(":popover-open") || native(element).contains(document.activeElement);
  sketch.topLayer.splice(isLast ? sketch.topLayer.length : 0, 0, ...layer);
}
