// Boxes that are out of view, which only have to take up their room and keep count.

/** @import { DrawnElement, Styles } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { isInFlowBlock, outerMargin, pinSize, scrollBarsOf } from "./sizes.js";
import { copyPlacement } from "./styles.js";
import { drawnChildren } from "./survey.js";
import { bareCopy } from "./tags.js";

/**
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function describeRoom(sketch, element, style) {
  const copy = bareCopy(element);
  const styles = copyPlacement(style, copy.styles);
  if (styles.display === "inline") styles.display = "inline-block";
  pinSize(style, styles, scrollBarsOf(element, style));
  if (style.borderStyle !== "none")
    Object.assign(styles, { "border-style": "solid", "border-width": style.borderWidth });
  if (isInFlowBlock(styles)) {
    styles["margin-top"] = outerMargin(sketch, element, "top");
    styles["margin-bottom"] = outerMargin(sketch, element, "bottom");
  }
  if (style.overflow !== "visible") styles.overflow = "hidden";
  if (style.transform !== "none") styles.transform = style.transform;
  styles.visibility = "hidden";
  if (sketch.usesCounters) Object.assign(copy, countersIn(sketch, element));
  return copy;
}

/**
 * What counts inside an element, so that a number in view has its value.
 * @param {Sketch} sketch
 * @param {Element} element
 * @returns {Pick<DrawnElement, "parts" | "children">}
 */
function countersIn(sketch, element) {
  /** @type {(of: Element, part?: string) => Styles | null} */
  const counting = (of, part) => {
    const { counterReset: reset, counterIncrement: increment, counterSet: set } = getComputedStyle(of, part);
    if (reset === "none" && increment === "none" && set === "none") return null;
    return { "counter-reset": reset, "counter-increment": increment, "counter-set": set };
  };
  const before = counting(element, "::before");
  const children = drawnChildren(element).flatMap((child) => {
    if (!(child instanceof Element && sketch.rects.has(child))) return [];
    const [own, inner] = [counting(child), countersIn(sketch, child)];
    const styles = { ...own, position: "absolute" };
    return own || inner.parts || inner.children.length > 0 ? [{ tag: "span", styles, ...inner }] : [];
  });
  return {
    children,
    parts: before ? { "::before": { ...before, content: '""', position: "absolute" } } : undefined,
  };
}
