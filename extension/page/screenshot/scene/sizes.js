// Holds each box of the copy to its live size, so that a difference in one cannot spread to the rest.

/** @import { Styles } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { native } from "../../dom/native.js";
import { drawnChildren } from "./survey.js";

/**
 * Layout counts in 64ths of a pixel, and a computed length has only six digits. A 64th less would wrap a line.
 * @param {number} length
 */
function layoutPixels(length) {
  const unit = 64 * devicePixelRatio;
  return `${(Math.round(length * unit) + 0.25) / unit}px`;
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {Styles} into
 * @param {number[]} [bars] The room that scroll bars take, which a content box's computed size leaves out.
 */
export function pinSize(style, into, bars = [0, 0]) {
  const { display, boxSizing } = style;
  // A table takes its height from its rows, and those their width from their cells.
  const hasWidth = !/^table-(row|.*-group)$/.test(display);
  const hasHeight = !/^(inline-)?table(-cell|-column|-.*-group)?$/.test(display);
  for (const [index, side] of ["width", "height"].entries()) {
    const length = style.getPropertyValue(side);
    if (!length.endsWith("px") || !(index === 0 ? hasWidth : hasHeight)) continue;
    const pixels = Number.parseFloat(length) + (boxSizing === "content-box" ? bars[index] : 0);
    into[side] = pixels === 0 ? "0" : layoutPixels(pixels);
  }
  if (display === "table-cell") into["max-width"] = into.width;
  into["box-sizing"] = boxSizing;
  into.flex = "none";
}

/**
 * The thickness of an element's vertical scroll bar, and of its horizontal one.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function scrollBarsOf(element, style) {
  if (!(element instanceof HTMLElement) || !/auto|scroll/.test(style.overflow)) return [0, 0];
  const { offsetWidth, offsetHeight, clientWidth, clientHeight, clientTop } = native(element);
  const sides = Number.parseFloat(style.borderLeftWidth) + Number.parseFloat(style.borderRightWidth);
  const ends = clientTop + Number.parseFloat(style.borderBottomWidth);
  const bars = [offsetWidth - clientWidth - sides, offsetHeight - clientHeight - ends];
  return bars.map((bar) => (bar > 1.5 ? Math.round(bar) : 0));
}

/**
 * A block's margin on one side, joined with those of its content that reach through that edge.
 * They no longer do once the block has a fixed height, or has lost its content.
 * @param {Sketch} sketch
 * @param {Element} block
 * @param {"top" | "bottom"} side
 */
export function outerMargin(sketch, block, side) {
  const margins = marginsThrough(sketch, block, side, sketch.rectOf(block)[side]);
  return `${Math.max(0, ...margins) + Math.min(0, ...margins)}px`;
}

/**
 * @param {Sketch} sketch
 * @param {Element} block
 * @param {"top" | "bottom"} side
 * @param {number} edge
 * @returns {number[]}
 */
function marginsThrough(sketch, block, side, edge) {
  const style = getComputedStyle(block);
  const margins = [Number.parseFloat(style.getPropertyValue(`margin-${side}`)) || 0];
  if (!/^(block|list-item|contents|inline)$/.test(style.display) || /hidden|auto|scroll/.test(style.overflow))
    return margins;
  const children = drawnChildren(block);
  for (const child of side === "top" ? children : children.reverse()) {
    if (child instanceof Text && child.data.trim()) break;
    const rect = child instanceof Element && sketch.rects.get(child);
    if (!rect) continue;
    const { display, position, float } = getComputedStyle(child);
    if (float !== "none" || position === "absolute" || position === "fixed") continue;
    if (display.startsWith("inline-") || (rect.height > 0 && Math.abs(rect[side] - edge) > 0.1)) break;
    margins.push(...marginsThrough(sketch, child, side, edge));
    if (rect.height > 0) break;
  }
  return margins;
}

/** @param {Styles} styles */
export function isInFlowBlock({ display, float, position }) {
  return /^(block|list-item)$/.test(display) && !float && position !== "absolute" && position !== "fixed";
}
