// The probe's entry: the operations that the worker may call in a leased tab's frames.

import { pulse, stopWatching, watchReaction } from "./act/activity.js";
import { aim, spotAt } from "./act/aim/aim.js";
import { adoptStyleSheet } from "./act/common/css-states.js";
import { openedPicker, pickInput } from "./act/file-pickers.js";
import { markHoverTriggers, unmarkHoverTriggers } from "./act/hover-triggers.js";
import { moveFocus } from "./act/keyboard/tab-order.js";
import { perform } from "./act/perform.js";
import { readControl } from "./act/read-control.js";
import { reachedBy } from "./act/receivers.js";
import { capture } from "./capture/capture.js";
import { outerHtml } from "./capture/html.js";
import { maskAttributes } from "./capture/selectors.js";
import { pageTimings } from "./capture/timings.js";
import { bind } from "./dom/refs.js";
import { pageSecrets } from "./dom/secrets.js";
import { followDownloadLink } from "./files/download-links.js";
import { discardFiles, dropFiles, expectFiles, fillPicker, keepPiece } from "./files/uploads.js";
import { recordPerson } from "./recording/recording.js";
import { nextFrame } from "./runtime/clock.js";
import { askHooks } from "./runtime/hook-link.js";
import { lease } from "./runtime/lease.js";
import { override, takeRecords } from "./runtime/page-logs.js";
import { pageMode, reportsDelivered } from "./runtime/reports.js";
import { endPose, pose } from "./screenshot/position.js";
import { inPlainSight } from "./screenshot/uncovered-refs.js";
import { highlight, removeRing } from "./user/highlights.js";
import { shieldKeys, watchForPerson } from "./user/takeover.js";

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
