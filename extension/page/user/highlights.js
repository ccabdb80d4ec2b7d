// Highlights what the person is asked to help with. An animation adds nothing to the document, so there is
// nothing to click on, to read or to leave behind.

import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { lease } from "../runtime/lease.js";

/** The worker renews a highlight while its request lasts, so that none outlives a worker that has died. */
const HIGHLIGHT_TTL_MS = 5000;
const HIGHLIGHT_STYLE = {
  outline: "3px solid #5b3fd9",
  outlineOffset: "2px",
  boxShadow: "0 0 0 9px #b3a2ff99",
};

/** @type {Map<number, { animation: Animation, timer: number }>} */
const highlights = new Map();

/**
 * Draws or renews a highlight. False if the element has left the page.
 * @param {{ target: number, reveal: boolean }} request
 */
export function highlight({ target, reveal }) {
  removeHighlight(target);
  const element = elementFor(target);
  if (!element) return false;
  if (reveal) native(element).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const animation = native(element).animate([HIGHLIGHT_STYLE, HIGHLIGHT_STYLE], { fill: "both" });
  highlights.set(target, { animation, timer: setTimeout(removeHighlight, HIGHLIGHT_TTL_MS, target) });
  return true;
}

/** @param {number} target */
export function removeHighlight(target) {
  highlights.get(target)?.animation.cancel();
  clearTimeout(highlights.get(target)?.timer);
  highlights.delete(target);
}

lease.signal.addEventListener("abort", () => [...highlights.keys()].forEach(removeHighlight));
