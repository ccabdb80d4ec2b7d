// Boxes that are out of view, which only have to take up their room and keep count.

/** @import { DrawnElement, Styles } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { native } from "../../dom/native.js";
import { isInFlowBlock, outerMargin, pinSize, scrollBarsOf } from "./sizes.js";
import { copyPlacement } from "./styles.js";
import { drawnChildren } from "./survey.js";
import { bareCopy } from "./tags.js";

const MIN_STACK = 10;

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

/**
 * The elements from `start` on that are out of view and stand one below the other, and the index after the last.
 * @param {Sketch} sketch
 * @param {Node[]} nodes
 * @param {number} start
 */
export function stackAt(sketch, nodes, start) {
  /** @type {Element[]} */
  const stack = [];
  let [end, floor] = [start + 1, -1 / 0];
  for (let index = start; index < nodes.length; index++) {
    const node = nodes[index];
    if (node instanceof Text && node.data.trim()) break;
    const rect = node instanceof Element && sketch.rects.get(node);
    if (!rect) continue;
    if (sketch.wanted.has(node) || rect.y < floor - 0.1 || native(node).hasAttribute("value")) break;
    stack.push(node);
    [end, floor] = [index + 1, rect.bottom];
  }
  return { stack, end };
}

/**
 * One box in place of a stack of them, if that keeps the layout and the numbering. A list may have thousands.
 * @param {Sketch} sketch
 * @param {Element} parent
 * @param {Element[]} stack
 * @returns {DrawnElement | null}
 */
export function describeStack(sketch, parent, stack) {
  if (stack.length < MIN_STACK || sketch.usesCounters) return null;
  const [first, last] = [stack[0], stack[stack.length - 1]];
  const isPlain = (/** @type {Element} */ row) => {
    const { display, position, float, transform } = getComputedStyle(row);
    const isScaled =
      Math.abs(sketch.rectOf(row).height - /** @type {HTMLElement} */ (native(row)).offsetHeight) > 1;
    const isInFlow = /^(static|relative)$/.test(position) && float === "none" && transform === "none";
    return isInFlow && !isScaled && !/inline|contents|cell|group/.test(display);
  };
  const isCountedOddly = native(parent).matches("ol[reversed], ol:has(> [value])");
  if (
    !isPlain(first) ||
    !isPlain(last) ||
    isCountedOddly ||
    getComputedStyle(parent).display.includes("grid")
  )
    return null;
  const copy = describeRoom(sketch, last, getComputedStyle(last));
  const height = `${sketch.rectOf(last).bottom - sketch.rectOf(first).top}px`;
  Object.assign(copy.styles, {
    height,
    "margin-top": outerMargin(sketch, first, "top"),
    "box-sizing": "border-box",
  });
  if (parent instanceof HTMLOListElement) {
    const place = [...parent.querySelectorAll(":scope > li")].indexOf(last);
    copy.attributes = { value: `${parent.start + place}` };
  }
  return copy;
}
