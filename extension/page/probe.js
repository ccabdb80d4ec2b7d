// The probe's entry: the operations that the worker may call in a leased tab's frames.

import { aim, spotAt } from "./act/aim.js";
import { readControl } from "./act/control.js";
import { adoptStyleSheet } from "./act/css-states.js";
import { markHoverTriggers, unmarkHoverTriggers } from "./act/hover-triggers.js";
import { perform } from "./act/perform.js";
import { pulse, stopWatching, watchReaction } from "./act/pulse.js";
import { reachedBy } from "./act/reached.js";
import { moveFocus } from "./act/tab-order.js";
import { capture } from "./capture.js";
import { nextFrame } from "./clock.js";
import { recordPerson } from "./demonstration.js";
import { followDownloadLink } from "./files/download-links.js";
import { openedPicker, pickInput } from "./files/pickers.js";
import { discardFiles, dropFiles, expectFiles, fillPicker, keepPiece } from "./files/uploads.js";
import { highlight, removeRing } from "./highlights.js";
import { askHooks } from "./hook-link.js";
import { outerHtml } from "./html.js";
import { lease } from "./lease.js";
import { endPose, inPlainSight, pose } from "./posing.js";
import { override, takeRecords } from "./records.js";
import { bind } from "./refs.js";
import { pageMode, reportsDelivered } from "./reports.js";
import { pageSecrets } from "./secrets.js";
import { maskAttributes } from "./selectors.js";
import { shieldKeys, watchForPerson } from "./takeover.js";
import { pageTimings } from "./timings.js";

/** @type {Record<string, (request: any) => unknown>} */
const OPERATIONS = {
  capture,
  bind,
  maskAttributes,
  outerHtml,
  pageSecrets,
  pageTimings,
  aim,
  spotAt,
  readControl,
  reachedBy,
  perform,
  moveFocus,
  adoptStyleSheet,
  markHoverTriggers,
  unmarkHoverTriggers,
  watchReaction,
  pulse,
  // A trip to the page costs more than most steps do, so an action's two looks ride with the steps beside them.
  captureAndWatch: (request) => [capture(request), watchReaction()],
  async pulseAndCapture(request) {
    const state = await pulse();
    return [state, state.stirring || state.leaving || state.pending.length > 0 ? null : capture(request)];
  },
  stopWatching,
  nextFrame,
  pageMode,
  recordPerson,
  shieldKeys,
  highlight,
  removeRing,
  answerDialogs: (answers) => askHooks("answerDialogs", answers),
  mayLeave: (/** @type {boolean} */ regardless) => askHooks("mayLeave", regardless),
  pickInput,
  openedPicker,
  expectFiles,
  keepPiece,
  discardFiles,
  fillPicker,
  dropFiles,
  followDownloadLink,
  viewport: () => ({
    hidden: document.hidden,
    width: innerWidth,
    height: innerHeight,
    density: devicePixelRatio,
  }),
  pose,
  endPose,
  inPlainSight,
  override,
  takeRecords,
  traverse(/** @type {number} */ delta) {
    history.go(delta);
    return history.length > 1;
  },
};

/** JSON writes a lone surrogate as an escape that Rust refuses. */
const ESCAPED_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/** @type {string | null} */
let leaseHolder = null;

/**
 * Answers with the JSON of a Rust `Result`, or with the empty string once this probe has withdrawn.
 * @param {string} session
 * @param {string} operation
 * @param {string} request
 */
async function answerWorker(session, operation, request) {
  leaseHolder ??= session;
  // Another session numbers its refs afresh, so it needs a new probe. No session means that the lease is over.
  if (session !== leaseHolder || !session) lease.abort();
  if (lease.signal.aborted) return "";
  askHooks("engage");
  try {
    const json = JSON.stringify({ Ok: (await OPERATIONS[operation](JSON.parse(request))) ?? null });
    await reportsDelivered();
    if (!json.includes("\\ud")) return json;
    return json.replace(ESCAPED_SURROGATE, (found) => (found.length > 2 ? "\\ufffd" : found));
  } catch (error) {
    return JSON.stringify({ Err: String(error).toWellFormed() });
  }
}

// Two commands may both inject the probe; the first one stays.
if (globalThis.lendtabProbe) {
  lease.abort();
} else {
  globalThis.lendtabProbe = answerWorker;
  watchForPerson();
  lease.signal.addEventListener("abort", () => {
    globalThis.lendtabProbe = undefined;
    askHooks("withdraw");
  });
  // A page in the back/forward cache would miss the end of its lease.
  addEventListener("pagehide", () => askHooks("withdraw"), { signal: lease.signal });
}
