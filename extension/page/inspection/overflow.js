// The boxes and texts that reach beyond the side of the viewport.

import { flatParent, pageScroller, selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { drawnBox } from "./boxes.js";
import { withStatedStyles } from "./stated-styles.js";

/** @import { Overflow, Protrusion } from "../messages.js" */
/** @typedef {(element: Element, name: string) => string} StatedOf */

const MAX_PROTRUSIONS = 5000;
const SIZED_BY_CONTENT = "img, video, canvas, svg, iframe, embed, object";
const HIDES_OVERFLOW = /hidden|clip/;

/**
 * @param {Node[]} nodes Those of a capture.
 * @returns {Overflow | null}
 */
export function measureOverflow(nodes) {
  return withStatedStyles((statedOf) => overflowAmong(nodes, statedOf));
}

/**
 * @param {Node[]} nodes
 * @param {StatedOf} statedOf
 */
function overflowAmong(nodes, statedOf) {
  const { clientWidth, scrollWidth } = pageScroller();
  if (scrollWidth <= clientWidth || clientWidth === 0) return null;
  const [root, body] = [document.documentElement, document.body ?? document.documentElement];
  // The viewport takes the root's overflow, or else the body's.
  const viewportSource = getComputedStyle(root).overflowX === "visible" ? body : root;
  const isRightToLeft = getComputedStyle(body).direction === "rtl";
  /** @type {Protrusion[]} */
  const protrusions = [];
  for (const [index, node] of nodes.entries()) {
    const box = protrusions.length < MAX_PROTRUSIONS && drawnBox(node);
    if (!box) continue;
    const start = isRightToLeft ? clientWidth - box.right - scrollX : box.left + scrollX;
    const end = start + box.width;
    if (end < clientWidth + 0.5 || isContained(node, [root, viewportSource])) continue;
    protrusions.push({ node: index, start, end, rule: ruleBehind(node, statedOf) });
  }
  const isCutOff = HIDES_OVERFLOW.test(getComputedStyle(viewportSource).overflowX);
  return { viewport_width: clientWidth, page_width: scrollWidth, is_cut_off: isCutOff, protrusions };
}

/**
 * Whether it is fixed, or in a box that scrolls or clips it. Neither widens the page.
 * @param {Node} node
 * @param {Element[]} exempt
 */
function isContained(node, exempt) {
  let escapes = false;
  for (const element of selfAndAncestors(node instanceof Element ? node : flatParent(node))) {
    const { position, overflowX, transform, contain, display } = getComputedStyle(element);
    if (position === "fixed") return true;
    // What is placed absolutely passes through the boxes that it is not placed in.
    if (escapes && position === "static" && transform === "none") continue;
    const clips = (overflowX !== "visible" || /paint|strict|content/.test(contain)) && display !== "inline";
    if (clips && element !== node && !exempt.includes(element)) return true;
    escapes = position === "absolute";
  }
  return false;
}

/**
 * @param {Node} node
 * @param {StatedOf} statedOf
 */
function ruleBehind(node, statedOf) {
  const element = node instanceof Element ? node : flatParent(node);
  if (!element) return null;
  const style = getComputedStyle(element);
  const isText =
    element !== node || (style.display === "inline" && !native(element).matches(SIZED_BY_CONTENT));
  if (isText) return style.textWrapMode === "nowrap" ? `white-space: ${style.whiteSpace}` : null;
  const stated = (/** @type {string} */ name) => statedOf(element, name);
  const rule = (/** @type {string} */ name) => `${name}: ${stated(name)}`;
  const isSet = (/** @type {string} */ name) => !["auto", "none", "0px"].includes(stated(name));
  if (isSet("min-width") && Number.parseFloat(style.minWidth) >= Number.parseFloat(style.width))
    return rule("min-width");
  const isPadded = style.boxSizing === "content-box" && style.paddingLeft + style.paddingRight !== "0px0px";
  if (stated("width") === "100%" && isPadded)
    return "width: 100% plus padding, without box-sizing: border-box";
  const fillsParent = stated("width").endsWith("%") && Number.parseFloat(stated("width")) <= 100;
  if (isSet("width") && !fillsParent) return rule("width");
  if (style.display.endsWith("grid") && /\dpx/.test(stated("grid-template-columns")))
    return rule("grid-template-columns");
  if (native(element).matches(SIZED_BY_CONTENT) && !isSet("max-width"))
    return "its own size, with no max-width";
  if (Number.parseFloat(stated("margin-right")) < 0) return rule("margin-right");
  const moves = style.position === "static" ? ["transform"] : ["transform", "left", "right"];
  const move = moves.find(isSet);
  return move ? rule(move) : null;
}
