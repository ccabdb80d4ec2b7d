// Tells the worker what a hidden page has waited for in vain. See `Stall` in core.

import { pageScroller } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { workerSleep } from "../runtime/clock.js";
import { askHooks, onHook } from "../runtime/hook-link.js";
import { lease, WHILE_LEASED } from "../runtime/lease.js";
import { reportToWorker } from "../runtime/reports.js";

/** A server has usually sent the first of a file by then. */
const FIRST_MEDIA_MS = 1000;

/** The browser holds back no media in a frame that has played some. */
let hasPlayedMedia = false;

export function reportStalls() {
  onHook("missedVideoFrame", () => reportToWorker({ Stalled: "VideoFrames" }));
  addEventListener("scroll", noteEndOfList, WHILE_LEASED);
  addEventListener("stalled", ({ target }) => noteHeldMedia(target, "Preload"), WHILE_LEASED);
  addEventListener("waiting", notePlaybackWait, WHILE_LEASED);
  addEventListener("playing", () => (hasPlayedMedia = true), WHILE_LEASED);
}

/** @param {Event} event */
async function notePlaybackWait({ target }) {
  if (!document.hidden) return;
  await workerSleep(FIRST_MEDIA_MS);
  noteHeldMedia(target, "Playback");
}

/**
 * @param {EventTarget | null} media
 * @param {string} stall
 */
function noteHeldMedia(media, stall) {
  if (!document.hidden || hasPlayedMedia || lease.signal.aborted || !(media instanceof HTMLMediaElement))
    return;
  if (media.readyState === media.HAVE_NOTHING && media.networkState === media.NETWORK_LOADING)
    reportToWorker({ Stalled: stall });
}

/**
 * An observer that is older than the hooks would load more here.
 * @param {Event} event
 */
function noteEndOfList({ target }) {
  if (!document.hidden) return;
  const { scrollTop, clientHeight, scrollHeight } = native(
    target instanceof Element ? target : pageScroller(),
  );
  const isAtEnd = scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1;
  if (isAtEnd && askHooks("work")?.early !== true) reportToWorker({ Stalled: "LateHooks" });
}
