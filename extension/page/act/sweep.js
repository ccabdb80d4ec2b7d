// Scrolls a long list for the worker, and puts it back afterwards.

/** @import { SweepMove } from "../messages.js" */

import { pageScroller, selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { nextFrame } from "../runtime/clock.js";
import { lease } from "../runtime/lease.js";
import { stopWatching, watchActivity } from "./activity.js";
import { revealElement, withScrollEvents } from "./common/scrolling.js";

/** If the worker dies halfway, the page puts itself back after this long. */
const SWEEP_TIMEOUT_MS = 30_000;

/** Where each box stood, innermost first. @type {Map<Element, { left: number, top: number }>} */
const placesBeforeSweep = new Map();
/** The box that scrolls down, and how much it has gained above where it stood. */
const sweptList = { box: /** @type {Element | null} */ (null), addedAbove: 0, timer: 0 };

/**
 * Answers with the list's left, top, most left and most top, or with null if it has left the page.
 * @param {SweepMove} request
 */
export function sweepTo({ boxes, to: [left, top], added_above }) {
  const [across, down] = boxes.map((ref) => (ref === null ? pageScroller() : elementFor(ref)));
  if (!across || !down) return null;
  clearTimeout(sweptList.timer);
  const isFirst = placesBeforeSweep.size === 0;
  for (const box of [across, ...selfAndAncestors(down), pageScroller()]) {
    if (!placesBeforeSweep.has(box))
      placesBeforeSweep.set(box, { left: native(box).scrollLeft, top: native(box).scrollTop });
  }
  Object.assign(sweptList, {
    box: down,
    addedAbove: added_above,
    timer: setTimeout(endSweep, SWEEP_TIMEOUT_MS, true),
  });
  watchActivity(null);
  // A list that is out of view may load nothing.
  if (isFirst && down !== pageScroller()) revealElement(down, "nearest", null, true, true);
  withScrollEvents([...new Set([across, down])], () => {
    if (left !== null) native(across).scrollTo({ left, behavior: "instant" });
    if (top !== null) native(down).scrollTo({ top, behavior: "instant" });
  });
  const [wide, tall] = [native(across), native(down)];
  return [
    wide.scrollLeft,
    tall.scrollTop,
    wide.scrollWidth - wide.clientWidth,
    tall.scrollHeight - tall.clientHeight,
  ].map(Math.round);
}

/** @param {boolean} putsBack */
export async function endSweep(putsBack) {
  clearTimeout(sweptList.timer);
  const places = [...placesBeforeSweep];
  placesBeforeSweep.clear();
  for (const [box, { left, top }] of putsBack ? places : []) {
    const added = box === sweptList.box ? sweptList.addedAbove : 0;
    withScrollEvents([box], () => native(box).scrollTo({ left, top: top + added, behavior: "instant" }));
  }
  sweptList.box = null;
  if (places.length === 0) return;
  stopWatching();
  if (putsBack && !lease.signal.aborted) await nextFrame();
}

lease.signal.addEventListener("abort", () => endSweep(true));
