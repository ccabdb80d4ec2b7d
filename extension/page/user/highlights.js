// Rings what the person is asked to help with. An animation adds nothing to the document, so there is
// nothing to click on, to read or to leave behind.

import { elementFor } from "../dom/refs.js";
import { lease } from "../runtime/lease.js";

/** The worker renews a ring while its request lasts, so that none outlives a worker that has died. */
const RING_LIFE_MS = 5000;
const RING = { outline: "3px solid #5b3fd9", outlineOffset: "2px", boxShadow: "0 0 0 9px #b3a2ff99" };

/** @type {Map<number, { ring: Animation, timer: number }>} */
const rings = new Map();

/**
 * Draws or renews a ring. False if the element has left the page.
 * @param {{ target: number, reveal: boolean }} request
 */
export function highlight({ target, reveal }) {
  removeRing(target);
  const element = elementFor(target);
  if (!element) return false;
  if (reveal) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const ring = element.animate([RING, RING], { fill: "both" });
  rings.set(target, { ring, timer: setTimeout(removeRing, RING_LIFE_MS, target) });
  return true;
}

/** @param {number} target */
export function removeRing(target) {
  rings.get(target)?.ring.cancel();
  clearTimeout(rings.get(target)?.timer);
  rings.delete(target);
}

lease.signal.addEventListener("abort", () => [...rings.keys()].forEach(removeRing));
