// Where a subject lies in the page, for a browser that can draw it there without scrolling.

import { flatDescendants, pageScroller, selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { askHooks } from "../runtime/hook-link.js";
import { isScrollBox, mainScroller } from "./position.js";
import { clientRectOf, intersection } from "./rects.js";

/** A wider subject might not fit a canvas. */
const MAX_PART_WIDTH = 4000;

/**
 * Core's `PagePart`. Null if all of the subject is in view, or a box round it hides some of it.
 * @param {number | null} target The page itself, if none.
 */
export function partOfPage(target) {
  const view = clientRectOf(pageScroller());
  const box = target === null ? wholePageBox(view) : unclippedBox(elementFor(target));
  if (!box || box.width < 1 || box.height < 1 || box.width > MAX_PART_WIDTH) return null;
  if (intersection(box, view).height + 1 >= box.height) return null;
  const [x, y] = [Math.round(box.x + scrollX), Math.round(box.y + scrollY)];
  const [width, height] = [Math.round(box.right + scrollX) - x, Math.round(box.bottom + scrollY) - y];
  const isInPage = x >= 0 && y >= 0 && y + height <= native(pageScroller()).scrollHeight + 1;
  if (!isInPage) return null;
  return { rect: { x, y, width, height }, scroll: [scrollX, scrollY], is_static: ignoresScrolling(box) };
}

/** @param {DOMRect} view */
function wholePageBox(view) {
  if (mainScroller() !== pageScroller()) return null;
  return new DOMRect(0, -scrollY, view.width, native(pageScroller()).scrollHeight);
}

/** @param {Element | null | undefined} element */
function unclippedBox(element) {
  if (!element || !native(element).checkVisibility({ visibilityProperty: true })) return null;
  const [box, around] = [native(element).getBoundingClientRect(), selfAndAncestors(element)];
  const clips = (/** @type {Element} */ it) =>
    it === document.body || it === document.documentElement
      ? isScrollBox(it)
      : getComputedStyle(it).overflowY !== "visible";
  const hidesSome = (/** @type {Element} */ it) =>
    clips(it) && intersection(box, clientRectOf(it)).height + 1 < box.height;
  const isPinned = around.some((it) => getComputedStyle(it).position === "fixed");
  return isPinned || around.slice(1).some(hidesSome) ? null : box;
}

/**
 * Whether nothing in this part of the viewport's plane loads, shows or moves when the page is scrolled.
 * @param {DOMRect} box
 */
function ignoresScrolling(box) {
  if (askHooks("mayHearScrolling") !== false || askHooks("observesIntersections") !== false) return false;
  const followsScroll = (/** @type {Animation} */ it) => it.timeline && it.timeline !== document.timeline;
  if (document.getAnimations().some(followsScroll)) return false;
  return ![document.documentElement, ...flatDescendants(document.documentElement)].some((element) => {
    if (!dependsOnView(element)) return false;
    const { left, top, right, bottom } = native(element).getBoundingClientRect();
    return left <= box.right && right >= box.left && top <= box.bottom && bottom >= box.top;
  });
}

/** @param {Element} element */
function dependsOnView(element) {
  if (element instanceof HTMLImageElement && !element.complete) return true;
  // A frame has a life of its own, and is not run while it is out of view.
  if (/^(iframe|frame|object|embed|video)$/.test(native(element).localName)) return true;
  const { position, contentVisibility, backgroundAttachment } = getComputedStyle(element);
  return /fixed|sticky/.test(position) || contentVisibility === "auto" || /fixed/.test(backgroundAttachment);
}
