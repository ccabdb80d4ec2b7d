// Scrolls the subject of a picture past the camera, and puts everything back.

/** @import { Pose, PoseRequest } from "./messages.js" */

import { reaches } from "./act/aim.js";
import { deepElementAt, flatDescendants, lineage } from "./dom.js";
import { lease } from "./lease.js";
import { elementFor } from "./refs.js";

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
  for (const box of [...around, rootScroller()]) {
    if (!scrollsBefore.has(box)) scrollsBefore.set(box, { left: box.scrollLeft, top: box.scrollTop });
  }
  const subject = () => {
    if (target === null) return scrolledContent(element);
    return through ? insideOf(element) : element.getBoundingClientRect();
  };
  // A fixed box is neither cut off nor moved by those round it.
  const pinnedAt = around.findIndex((it) => getComputedStyle(it).position === "fixed");
  const movers = pinnedAt < 0 ? boxes : boxes.filter((box) => around.indexOf(box) <= pinnedAt);
  const opening = () => [...movers, rootScroller()].map(insideOf).reduce(overlap);
  if (row !== null) {
    clearPoseStyles();
    for (const box of [document.documentElement, ...movers]) restyle(box, { scrollSnapType: "none" });
    for (const box of pinnedAt < 0 ? [...movers, rootScroller()] : movers) {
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

/**
 * Those of the refs whose elements show, with nothing over them.
 * @param {number[]} refs
 */
export function inPlainSight(refs) {
  return refs.filter((ref) => {
    const element = elementFor(ref);
    return [...(element?.getClientRects() ?? [])].some((box) => {
      const { x, y, width, height } = overlap(box, insideOf(rootScroller()));
      const hitAt = (/** @type {number} */ share) =>
        deepElementAt({ x: x + width * share, y: y + height * share });
      return element && [0.5, 0.1, 0.9].some((share) => reaches(hitAt(share), element));
    });
  });
}

function rootScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** The page's own scroller or, in an app that fills the window, the pane that takes up most of it. */
function mainScroller() {
  const overflows = (/** @type {Element} */ box) => box.scrollHeight > box.clientHeight + 1;
  if (overflows(rootScroller())) return rootScroller();
  const isPane = (/** @type {Element} */ box) =>
    box.clientWidth * box.clientHeight > (innerWidth * innerHeight) / 2 &&
    overflows(box) &&
    /auto|scroll/.test(getComputedStyle(box).overflowY) &&
    box.checkVisibility({ visibilityProperty: true });
  return flatDescendants(document.documentElement).find(isPane) ?? rootScroller();
}

/** @param {Element} box */
function isScrollBox(box) {
  const root = document.documentElement;
  if (box === root || box === rootScroller() || box.clientHeight === 0) return false;
  // The body's overflow belongs to the viewport, unless the root has its own.
  if (box === document.body && getComputedStyle(root).overflow === "visible") return false;
  return /auto|scroll|hidden/.test(getComputedStyle(box).overflowY) && box.scrollHeight > box.clientHeight;
}

/**
 * A box without its borders and scroll bars.
 * @param {Element} box
 */
function insideOf(box) {
  if (box === rootScroller()) return new DOMRect(0, 0, box.clientWidth, box.clientHeight);
  const { x, y } = box.getBoundingClientRect();
  return new DOMRect(x + box.clientLeft, y + box.clientTop, box.clientWidth, box.clientHeight);
}

/** @param {Element} box */
function scrolledContent(box) {
  const { x, y, width } = insideOf(box);
  return new DOMRect(x, y - box.scrollTop, width, box.scrollHeight);
}

/**
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
function overlap(one, other) {
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return new DOMRect(x, y, Math.max(right - x, 0), Math.max(bottom - y, 0));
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
