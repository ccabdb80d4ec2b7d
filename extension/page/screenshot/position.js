// Scrolls the subject of a picture past the camera, and puts everything back.

/** @import { Pose, PoseRequest } from "../messages.js" */

import { flatDescendants, lineage, pageScroller } from "../dom/flat-tree.js";
import { elementFor } from "../dom/refs.js";
import { lease } from "../runtime/lease.js";
import { insideOf, overlap } from "./rects.js";

/** If the worker dies halfway, the page puts itself back after this long. */
const POSE_LIFE_MS = 30_000;

/** Where each box was scrolled to. @type {Map<Element, ScrollToOptions>} */
const scrollsBefore = new Map();
/** Styles go on as animations, which change no markup and start no transition. @type {Animation[]} */
const poseStyles = [];
/** @type {Element | null} */
let posedScroller = null;
let poseTimer = 0;

/**
 * @param {PoseRequest} request
 * @returns {Pose | null} Null if the target has left the page.
 */
export function pose({ target, through, row, end }) {
  clearTimeout(poseTimer);
  poseTimer = setTimeout(endPose, POSE_LIFE_MS);
  if (target === null) posedScroller ??= mainScroller();
  const element = target === null ? posedScroller : elementFor(target);
  if (!element) return null;
  const around = lineage(element);
  const boxes = around.slice(target === null ? 0 : 1).filter(isScrollBox);
  for (const box of [...around, pageScroller()]) {
    if (!scrollsBefore.has(box)) scrollsBefore.set(box, { left: box.scrollLeft, top: box.scrollTop });
  }
  const subject = () => {
    if (target === null) return scrolledContent(element);
    return through ? insideOf(element) : element.getBoundingClientRect();
  };
  // A fixed box is neither cut off nor moved by those round it.
  const pinnedAt = around.findIndex((it) => getComputedStyle(it).position === "fixed");
  const movers = pinnedAt < 0 ? boxes : boxes.filter((box) => around.indexOf(box) <= pinnedAt);
  const opening = () => [...movers, pageScroller()].map(insideOf).reduce(overlap);
  if (row !== null) {
    clearPoseStyles();
    for (const box of [document.documentElement, ...movers]) restyle(box, { scrollSnapType: "none" });
    for (const box of pinnedAt < 0 ? [...movers, pageScroller()] : movers) {
      box.scrollBy({ top: Math.floor(subject().y + row - insideOf(box).y), behavior: "instant" });
    }
    const { y, height } = subject();
    const isLast = y + Math.min(end, height) < opening().bottom + 1;
    showBarsOnce(around, target === null && row === 0, target === null && isLast);
  }
  return { subject: subject(), opening: opening() };
}

export function endPose() {
  clearTimeout(poseTimer);
  clearPoseStyles();
  for (const [box, position] of scrollsBefore) box.scrollTo({ ...position, behavior: "instant" });
  scrollsBefore.clear();
  posedScroller = null;
}

lease.signal.addEventListener("abort", endPose);

/** The page's own scroller or, in an app that fills the window, the pane that takes up most of it. */
function mainScroller() {
  const overflows = (/** @type {Element} */ box) => box.scrollHeight > box.clientHeight + 1;
  if (overflows(pageScroller())) return pageScroller();
  const isPane = (/** @type {Element} */ box) =>
    box.clientWidth * box.clientHeight > (innerWidth * innerHeight) / 2 &&
    overflows(box) &&
    /auto|scroll/.test(getComputedStyle(box).overflowY) &&
    box.checkVisibility({ visibilityProperty: true });
  return flatDescendants(document.documentElement).find(isPane) ?? pageScroller();
}

/** @param {Element} box */
function isScrollBox(box) {
  const root = document.documentElement;
  if (box === root || box === pageScroller() || box.clientHeight === 0) return false;
  // The body's overflow belongs to the viewport, unless the root has its own.
  if (box === document.body && getComputedStyle(root).overflow === "visible") return false;
  return /auto|scroll|hidden/.test(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight;
}

/** @param {Element} box */
function scrolledContent(box) {
  const { x, y, width } = insideOf(box);
  return new DOMRect(x, y - box.scrollTop, width, box.scrollHeight);
}

/**
 * Leaves sticky boxes where the layout has them, and hides fixed ones but for the strip at their own end.
 * Pages pin bars as they scroll, so each strip looks afresh.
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
      const isLow = element.getBoundingClientRect().top >= innerHeight / 2;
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
  poseStyles.push(element.animate([style, style], { fill: "both" }));
}

function clearPoseStyles() {
  for (const style of poseStyles.splice(0)) style.cancel();
}
