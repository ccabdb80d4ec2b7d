// Messages that the probe sends to the worker on its own.

import { askHooks, onHook, onVisibilityChange } from "./hook-link.js";
import { WHILE_LEASED } from "./lease.js";

/** The page can forge the hooks' messages, so only so many are passed on at a time. */
const MAX_PENDING_REPORTS = 20;

/** @type {Set<Promise<unknown>>} */
const pendingReports = new Set();
let reportedMode = "";

/**
 * False if it was dropped.
 * @param {object} report A `PageReport` of the worker's.
 */
export function reportToWorker(report) {
  if (pendingReports.size >= MAX_PENDING_REPORTS || !chrome.runtime?.id) return false;
  const sending = chrome.runtime.sendMessage({ report }).catch(() => {});
  pendingReports.add(sending);
  sending.then(() => pendingReports.delete(sending));
  return true;
}

/** An answer waits for this, so that the worker has heard all that happened before it. */
export function reportsDelivered() {
  return Promise.all(pendingReports);
}

export function pageMode() {
  const mode = { hidden: document.hidden, hooked_early: askHooks("work")?.early === true };
  if (JSON.stringify(mode) !== reportedMode && window === top) reportToWorker({ Mode: mode });
  // The worker takes a prerendered page for a frame, and ignores its mode.
  reportedMode = /** @type {any} */ (document).prerendering ? "" : JSON.stringify(mode);
  return mode;
}

// A message sent on the way into the back/forward cache is never answered.
addEventListener("pageshow", () => pendingReports.clear(), WHILE_LEASED);

onVisibilityChange(pageMode);

onHook("dialog", ({ type, message, default_prompt, accepted }) => {
  const text = (/** @type {unknown} */ value) => String(value).slice(0, 1000).toWellFormed();
  const handled = accepted ? "accepted" : "dismissed";
  const url = origin + location.pathname;
  reportToWorker({
    Dialog: {
      type: text(type),
      message: text(message),
      default_prompt: default_prompt && text(default_prompt),
      handled,
      url,
    },
  });
});

onHook("blocked", (blocked) => reportToWorker({ Blocked: blocked === true }));
