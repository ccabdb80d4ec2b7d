// Tells an action's errors and requests from those that the page would have had anyway.

import { askHooks } from "../runtime/hook-link.js";
import { hasUnsentLoads } from "../runtime/loads.js";

/** Well over what the hooks hold. Only a forged answer is longer. */
const MAX_ANSWER_CHARS = 200_000;
const MAX_EARLIER_LOADS = 100;

const loads = {
  since: 0,
  /** The pictures, scripts and the like that were on their way when the action began. @type {string[]} */
  earlier: [],
};

/** @param {PerformanceEntry[]} entries */
function noteLoads(entries) {
  for (const { name, startTime, initiatorType } of /** @type {PerformanceResourceTiming[]} */ (entries)) {
    // The hooks know better who made these.
    if (["fetch", "xmlhttprequest"].includes(initiatorType)) continue;
    if (startTime < loads.since && loads.earlier.length < MAX_EARLIER_LOADS) loads.earlier.push(name);
  }
}

const loadObserver = new PerformanceObserver((list) => noteLoads(list.getEntries()));

/** @param {boolean} watching */
export function watchAttribution(watching) {
  loadObserver.disconnect();
  Object.assign(loads, { since: performance.now(), earlier: [] });
  if (!watching) return;
  loadObserver.observe({ type: "resource" });
  askHooks("beginAttribution");
}

/** The JSON of an `Attribution`. */
export function readAttribution() {
  noteLoads(loadObserver.takeRecords());
  const { errors, background, has_unsent } = askHooks("attribution") ?? {};
  const json = JSON.stringify({
    errors,
    background: loads.earlier.concat(background ?? []),
    has_unsent: has_unsent === true || hasUnsentLoads(),
  });
  return json.length <= MAX_ANSWER_CHARS ? json : "";
}
