// Scrolls the subject of a screenshot through the viewport, and restores the page afterwards.

/** @import { Framing, FramingRequest } from "../messages.js" */

import { withScrollEvents } from "../act/common/scrolling.js";
import { flatDescendants, pageScroller, selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { lease } from "../runtime/lease.js";
import { clientRectOf, intersection } from "./rects.js";

/** If the worker dies halfway, the page puts itself back after this long. */
const RESTORE_TIMEOUT_MS = 30_000;

/** Where each box was scrolled to. @type {Map<Element, ScrollToOptions>} */
const scrollsBefore = new Map();
/** Styles go on as animations, which change no markup and start no transition. @type {Animation[]} */
const screenshotStyles = [];
/** @type {Element | null} */
let screenshotScroller = null;
let restoreTimer = 0;

/**
 * @param {FramingRequest} request
 * @returns {Framing | null} Null if the target has left the page.
 */
export function positionForScreenshot({ target, through, row, end }) {
  clearTimeout(restoreTimer);
  restoreTimer = setTimeout(restoreAfterScreenshot, RESTORE_TIMEOUT_MS);
  if (target === null) screenshotScroller ??= mainScroller();
  const element = target === null ? screenshotScroller : elementFor(target);
  if (!element) return null;
  const around = selfAndAncestors(element);
  const boxes = around.slice(target === null ? 0 : 1).filter(isScrollBox);
  for (const box of [...around, pageScroller()]) {
    if (!scrollsBefore.has(box))
      scrollsBefore.set(box, { left: native(box).scrollLeft, top: native(box).scrollTop });
  }
  const subject = () => {
    if (target === null) return scrolledContent(element);
    return through ? clientRectOf(element) : native(element).getBoundingClientRect();
  };
  // A fixed box is neither cut off nor moved by its ancestors.
  const pinnedAt = around.findIndex((it) => getComputedStyle(it).position === "fixed");
  const movers = pinnedAt < 0 ? boxes : boxes.filter((box) => around.indexOf(box) <= pinnedAt);
  const opening = () => [...movers, pageScroller()].map(clientRectOf).reduce(intersection);
  if (row !== null) {
    clearScreenshotStyles();
    for (const box of [document.documentElement, ...movers]) restyle(box, { scrollSnapType: "none" });
    for (const box of pinnedAt < 0 ? [...movers, pageScroller()] : movers) {
      const top = Math.floor(subject().y + row - clientRectOf(box).y);
      withScrollEvents([box], () => native(box).scrollBy({ top, behavior: "instant" }));
    }
    const { y, height } = subject();
    const isLast = y + Math.min(end, height) < opening().bottom + 1;
    showBarsOnce(around, target === null && row === 0, target === null && isLast);
  }
  return { subject: subject(), opening: opening() };
}

export function restoreAfterScreenshot() {
  clearTimeout(restoreTimer);
  clearScreenshotStyles();
  for (const [box, position] of scrollsBefore)
    withScrollEvents([box], () => native(box).scrollTo({ ...position, behavior: "instant" }));
  scrollsBefore.clear();
  screenshotScroller = null;
}

lease.signal.addEventListener("abort", restoreAfterScreenshot);

/** The page's own scroller or, in an app that fills the window, the pane that takes up most of it. */
export function mainScroller() {
  const overflows = (/** @type {Element} */ box) => native(box).scrollHeight > native(box).clientHeight + 1;
  if (overflows(pageScroller())) return pageScroller();
  const isPane = (/** @type {Element} */ box) =>
    native(box).clientWidth * native(box).clientHeight > (innerWidth * innerHeight) / 2 &&
    overflows(box) &&
    /auto|scroll/.test(getComputedStyle(box).overflowY) &&
    native(box).checkVisibility({ visibilityProperty: true });
  return flatDescendants(document.documentElement).find(isPane) ?? pageScroller();
}

/** @param {Element} box */
export function isScrollBox(box) {
  const root = document.documentElement;
  if (box === root || box === pageScroller() || native(box).clientHeight === 0) return false;
  // The body's overflow belongs to the viewport, unless the root has its own.
  if (box === document.body && getComputedStyle(root).overflow === "visible") return false;
  return (
    /auto|scroll|hidden/.test(getComputedStyle(box).overflowY) &&
    native(box).scrollHeight > native(box).clientHeight
  );
}

/** @param {Element} box */
function scrolledContent(box) {
  const { x, y, width } = clientRectOf(box);
  return new DOMRect(x, y - native(box).scrollTop, width, native(box).scrollHeight);
}

/**
 * Leaves sticky boxes where the layout has them, and hides fixed ones but for the strip at their own end.
 * Pages pin bars as they scroll, so they are found again for each strip.
 * @param {Element[]} spared
 * @param {boolean} atTop
 * @param {boolean} atBottom
 */
function showBarsOnce(spared, atTop, atBottom) {
  const [unstuck, hidden] = /** @type {Element[][]} */ ([[], []]);
  for (const element of flatDescendants(document.documentElement)) {
    const style = getComputedStyle(element);
    if (!/fixed|sticky/.test(style.position) || spared.includes(element)) continue;
    if (style.position === "sticky") unstuck.push(element);
    // What lies behind the page is its background.
    else if (!(Number(style.zIndex) < 0)) {
      const isLow = native(element).getBoundingClientRect().top >= innerHeight / 2;
      if (!(isLow ? atBottom : atTop)) hidden.push(element);
    }
  }
  for (const element of unstuck) restyle(element, { top: "auto", bottom: "auto" });
  for (const element of hidden) restyle(element, { opacity: 0, clipPath: "inset(100%)" });
}

/**
 * @param {Element} element
 * @param {Keyframe} style
 */
function restyle(element, style) {
  screenshotStyles.push(native(element).animate([style, style], { fill: "both" }));
}

function clearScreenshotStyles() {
  for (const style of screenshotStyles.splice(0)) style.cancel();
}
