// Starts the `loading="lazy"` pictures and frames that are near the viewport.

import { isNearViewport } from "./distance.js";

/** Chrome's own, on a fast connection. */
const IMAGE_MARGIN = 1250;
const FRAME_MARGIN = 2500;

/** @typedef {HTMLImageElement | HTMLIFrameElement} Lazy */

/** @type {Set<Lazy>} */
const waitingLoads = new Set();
/** The source that we started for each. @type {WeakMap<Lazy, string>} */
const startedSources = new WeakMap();

/** @param {Lazy} element */
function addressesOf(element) {
  return `${element.src} ${element.getAttribute("srcset")}`;
}

/** @param {Lazy} element */
function isWaiting(element) {
  if (element.loading !== "lazy" || !element.isConnected) return false;
  return !("complete" in element && element.complete) && startedSources.get(element) !== addressesOf(element);
}

/**
 * Returns whether it is waiting, and new to us.
 * @param {Element} element
 */
export function noteLazy(element) {
  const lazy = /** @type {Lazy} */ (element);
  return !waitingLoads.has(lazy) && isWaiting(lazy) && !!waitingLoads.add(lazy);
}

export function loadNearby() {
  document.querySelectorAll("img[loading], iframe[loading]").forEach(noteLazy);
  for (const element of waitingLoads) if (!isWaiting(element)) waitingLoads.delete(element);
  const near = [...waitingLoads].filter((element) => {
    const margin = element.localName === "img" ? IMAGE_MARGIN : FRAME_MARGIN;
    return isNearViewport(element, margin, margin);
  });
  for (const element of near) {
    startedSources.set(element, addressesOf(element));
    // A load that has begun goes on, so the attribute can be put back. Firefox begins it in a microtask.
    const written = element.getAttribute("loading") ?? "";
    element.loading = "eager";
    queueMicrotask(() => element.setAttribute("loading", written));
  }
}
