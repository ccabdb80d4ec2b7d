// Telling the worker what the person did, and to which element.

/** @import { CaptureRequest } from "../messages.js" */

import { capture } from "../capture/capture.js";
import { deepActiveElement, lineage, shadowOf } from "../dom/flat-tree.js";
import { placeInCapture } from "../dom/refs.js";

/** What is done to these shows in an event of their own. */
export const SELF_REPORTING =
  "select, input:is([type=checkbox],[type=radio],[type=file],[type=range],[type=color])";

/** @typedef {{ capture: unknown, nodes: number[] }} Sighting */

export const demonstration = {
  /** @type {CaptureRequest | null} */
  request: null,
};

/** @param {object} deed A `Deed` of the worker's. */
export function tellDeed(deed) {
  const json = JSON.stringify(deed, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  if (chrome.runtime?.id) chrome.runtime.sendMessage({ report: { Did: json } }).catch(() => {});
}

/**
 * @param {Element[]} elements
 * @param {string | null} selector What to capture even if it is hidden.
 * @returns {Sighting}
 */
export function sight(elements, selector = null) {
  const seen = capture({ .../** @type {CaptureRequest} */ (demonstration.request), selector });
  return { capture: seen, nodes: elements.map((element) => placeInCapture(seen.id, lineage(element))) };
}

/** An event does not say where in a closed shadow root it began. @param {Event} event */
export function sourceOf(event) {
  const source = /** @type {Element} */ (event.composedPath()[0]);
  return (source instanceof Element && shadowOf(source) && deepActiveElement()) || source;
}

/** @param {MouseEvent | KeyboardEvent} event */
export function keysHeldIn({ altKey, ctrlKey, metaKey, shiftKey }) {
  return { modifiers: { alt: altKey, ctrl: ctrlKey, meta: metaKey, shift: shiftKey } };
}
