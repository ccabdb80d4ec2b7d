// The browser finds out what is near the viewport only as it draws. In a hidden page we do so at the hooks' frames.

import { workerSleep } from "../runtime/clock.js";
import { onHook, onVisibilityChange } from "../runtime/hook-link.js";
import { lease, WHILE_LEASED } from "../runtime/lease.js";
import { loadNearby, noteLazy } from "./lazy-loading.js";
import { layOutNearby, noteSkipping, showSkipped } from "./skipped-content.js";

/** A page that keeps changing gives us one part of its time in this many. */
const TIME_SHARE = 10;

let restUntil = 0;
let isLookDue = false;

function look() {
  isLookDue = false;
  if (!document.hidden || lease.signal.aborted) return;
  const start = performance.now();
  layOutNearby();
  loadNearby();
  restUntil = start + (performance.now() - start) * TIME_SHARE;
}

async function lookSoon() {
  if (isLookDue || !document.hidden) return;
  isLookDue = true;
  const rest = restUntil - performance.now();
  await (rest > 0 ? workerSleep(rest) : null);
  if (isLookDue) look();
}

/**
 * For a capture, which meets what no query or event finds, as in a closed shadow root.
 * @param {Element} element
 * @param {string} tag
 * @param {string} skipping Its `content-visibility`.
 */
export function noteDeferred(element, tag, skipping) {
  if ((tag === "img" || tag === "iframe") && document.hidden && noteLazy(element)) lookSoon();
  if (skipping === "auto" && document.hidden && noteSkipping(element)) lookSoon();
}

onHook("frame", lookSoon);
// What an action has scrolled to must be there before it aims.
addEventListener("scroll", look, WHILE_LEASED);
// A picture that has loaded moves what follows it.
document.addEventListener("load", lookSoon, WHILE_LEASED);
addEventListener("hashchange", lookSoon, WHILE_LEASED);
addEventListener(
  "contentvisibilityautostatechange",
  ({ target, isTrusted }) => isTrusted && target instanceof Element && noteDeferred(target, "", "auto"),
  WHILE_LEASED,
);
onVisibilityChange(() => (document.hidden ? lookSoon() : showSkipped()));
lookSoon();
