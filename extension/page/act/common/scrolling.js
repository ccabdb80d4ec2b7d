// Scrolling, always at once: a smooth scroll never ends in a hidden page.

/** @import { Point, Step } from "../../messages.js" */

import { flatDescendants, pageScroller, selfAndAncestors } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { elementFor } from "../../dom/refs.js";
import { progress } from "./events.js";
import { focusedElement } from "./focus.js";
import { pointer } from "./pointer-state.js";

/** How much of a box one page is, so that a line or two stay in view. */
const PAGE_SHARE = 0.875;

/**
 * Runs `scroll`, and sends the events that a hidden page would not get.
 * @param {Element[]} boxes
 * @param {() => void} scroll
 */
export function withScrollEvents(boxes, scroll) {
  const before = boxes.map((box) => [native(box).scrollLeft, native(box).scrollTop]);
  scroll();
  const moved = boxes.filter(
    (box, index) => native(box).scrollLeft !== before[index][0] || native(box).scrollTop !== before[index][1],
  );
  for (const box of moved) ownScrollPositions.set(box, scrollPositionOf(box));
  for (const box of document.hidden ? moved : []) {
    if (box === pageScroller()) document.dispatchEvent(new Event("scroll", { bubbles: true }));
    else native(box).dispatchEvent(new Event("scroll"));
  }
  scrollWatch.moved ||= moved.length > 0;
  return moved.length > 0;
}

/** Where we last scrolled each box to. @type {WeakMap<Element, string>} */
const ownScrollPositions = new WeakMap();

/** @param {Element} box */
function scrollPositionOf(box) {
  return `${native(box).scrollLeft} ${native(box).scrollTop}`;
}

/**
 * Tells a scroll event of our own making from the page's.
 * @param {EventTarget | null} scrolled
 */
export function isOwnScroll(scrolled) {
  const box = scrolled instanceof Element ? scrolled : pageScroller();
  return ownScrollPositions.get(box) === scrollPositionOf(box);
}

/** Set when we scroll, since the page only reacts to that in its next frame. */
export const scrollWatch = { moved: false };

/**
 * Brings an element, or a point of it, into view.
 * @param {Element} element
 * @param {ScrollLogicalPosition} block
 * @param {Point | null} point
 * @param {boolean} onlyIfCut Do nothing if all of it shows.
 * @param {boolean} [sparesLocked] Leave alone the boxes that a person cannot scroll.
 */
export function revealElement(element, block, point, onlyIfCut, sparesLocked = false) {
  const boxes = selfAndAncestors(element);
  withScrollEvents(boxes, () => {
    const restore = sparesLocked ? boxes.map(keepLockedAxes) : [];
    const before = native(element).getBoundingClientRect();
    native(element).scrollIntoView({
      block: onlyIfCut ? "nearest" : block,
      inline: "nearest",
      behavior: "instant",
    });
    const after = native(element).getBoundingClientRect();
    if (onlyIfCut && after.y !== before.y)
      native(element).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    for (const putBack of restore) putBack();
    if (!point) return;
    const [x, y] = [point.x + after.x - before.x, point.y + after.y - before.y];
    const [left, top] = [
      x < 0 || x >= innerWidth ? x - innerWidth / 2 : 0,
      y < 0 || y >= innerHeight ? y - innerHeight / 2 : 0,
    ];
    if (left || top)
      scrollerFor(boxes, { x: left, y: top })?.scrollBy({
        left,
        top,
        behavior: "instant",
      });
  });
}

/**
 * Returns what undoes a script's scrolling of a box on the axes where it hides its overflow.
 * @param {Element} box
 */
function keepLockedAxes(box) {
  const takesBodys = box === pageScroller() && document.body && getComputedStyle(box).overflow === "visible";
  const { overflowX, overflowY } = getComputedStyle(takesBodys ? document.body : box);
  const left = overflowX === "hidden" ? native(box).scrollLeft : undefined;
  const top = overflowY === "hidden" ? native(box).scrollTop : undefined;
  return () => native(box).scrollTo({ left, top, behavior: "instant" });
}

/**
 * How far a box can scroll for a person.
 * @param {Element} box
 */
function scrollExtent(box) {
  const isPage = box === pageScroller();
  const { overflowX, overflowY } = getComputedStyle(box);
  const allows = (/** @type {string} */ overflow) => isPage || /auto|scroll/.test(overflow);
  if (box === document.body && !isPage && getComputedStyle(document.documentElement).overflow === "visible")
    return { x: 0, y: 0 };
  return {
    x: allows(overflowX) ? native(box).scrollWidth - native(box).clientWidth : 0,
    y: allows(overflowY) ? native(box).scrollHeight - native(box).clientHeight : 0,
  };
}

/**
 * The first box that scrolls along `by`, preferring one that has room left if `chains`.
 * @param {Element[]} boxes
 * @param {Point} by
 * @param {boolean} [chains]
 */
function scrollerFor(boxes, by, chains = true) {
  const along = boxes.filter((box) => (by.x && scrollExtent(box).x > 0) || (by.y && scrollExtent(box).y > 0));
  const hasRoom = (/** @type {Element} */ box) => {
    const { x, y } = scrollExtent(box);
    const room = (/** @type {number} */ step, /** @type {number} */ at, /** @type {number} */ end) =>
      step > 0 ? at < end - 1 : step < 0 && at !== 0;
    return room(by.x, native(box).scrollLeft, x) || room(by.y, native(box).scrollTop, y);
  };
  return (chains ? along.find(hasRoom) : undefined) ?? along.at(0);
}

/** An application often scrolls a pane and not the document. */
function largestPanes() {
  const overflowing = flatDescendants(document.documentElement).filter(
    (box) =>
      native(box).clientHeight > 50 &&
      (native(box).scrollHeight > native(box).clientHeight ||
        native(box).scrollWidth > native(box).clientWidth),
  );
  return [...overflowing].sort(
    (a, b) => native(b).clientWidth * native(b).clientHeight - native(a).clientWidth * native(a).clientHeight,
  );
}

/** @param {Extract<Step, { do: "Scroll" }>} step */
export function scrollFrom({ from, by, unit }) {
  const named = typeof from === "object" ? elementFor(from.Element) : null;
  const start =
    from === "Pointer" ? pointer.over : selfAndAncestors(from === "Focus" ? focusedElement() : named);
  const box =
    scrollerFor(start, by, !named) ??
    scrollerFor([pageScroller()], by) ??
    (from === "Pointer" ? undefined : scrollerFor(largestPanes(), by, false)) ??
    pageScroller();
  const [across, down] =
    unit === "Pages" ? [native(box).clientWidth * PAGE_SHARE, native(box).clientHeight * PAGE_SHARE] : [1, 1];
  const moved = withScrollEvents([box], () =>
    native(box).scrollBy({ left: by.x * across, top: by.y * down, behavior: "instant" }),
  );
  progress.found.scrolled = {
    at: { x: Math.round(native(box).scrollLeft), y: Math.round(native(box).scrollTop) },
    end: scrollExtent(box),
    moved,
  };
}
