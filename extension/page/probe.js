// The probe's entry: the operations that the worker may call in a leased tab's frames.

import { readActivity, stopWatching, watchActivity } from "./act/activity.js";
import { aim, spotAt } from "./act/aim/aim.js";
import { adoptStyleSheet } from "./act/common/css-states.js";
import { openedPicker, pickInput } from "./act/file-pickers.js";
import { answerClipboard } from "./act/gestures/clipboard.js";
import { relayPopups } from "./act/gestures/popups.js";
import { markHoverTriggers, unmarkHoverTriggers } from "./act/hover-triggers.js";
import { moveFocus } from "./act/keyboard/tab-order.js";
import { perform } from "./act/perform.js";
import { readControl } from "./act/read-control.js";
import { readSlider } from "./act/read-slider.js";
import { inputReceivers } from "./act/receivers.js";
import { endSweep, sweepTo } from "./act/sweep.js";
import { readCaret } from "./act/words/caret.js";
import { clippingOfHtml } from "./act/words/html.js";
import { readPassages } from "./act/words/passages.js";
import { pointInPassage } from "./act/words/selecting.js";
import { outerHtml } from "./capture/html.js";
import { capture, capturedRoots } from "./capture/kept/kept.js";
import { maskAttributes } from "./capture/selectors.js";
import { copyGlobals } from "./dom/globals.js";
import { bind, bindTwins } from "./dom/refs.js";
import { pageSecrets } from "./dom/secrets.js";
import { awaitedSheets, supplySheets } from "./emulation/foreign-sheets.js";
import { followMedia, mediaGaps } from "./emulation/media.js";
import { followDownloadLink } from "./files/download-links.js";
import { discardFiles, dropFiles, expectFiles, fillPicker, storePiece } from "./files/uploads.js";
import { freeNavigations } from "./hidden-page/prerenders.js";
import { reportStalls } from "./hidden-page/stalls.js";
import { measureForAudit } from "./inspection/audit.js";
import { computedStyles, lineageOf, passElement } from "./inspection/element.js";
import { pageTimings } from "./inspection/timings.js";
import { setMocks } from "./mocks/relay.js";
import { clearStorage } from "./mocks/storage.js";
import { startRecording } from "./recording/recording.js";
import { nextFrame } from "./runtime/clock.js";
import { askHooks } from "./runtime/hook-link.js";
import { lease } from "./runtime/lease.js";
import { answerByPort, takeLongAnswer } from "./runtime/line.js";
import { answerAboutLoad } from "./runtime/loads.js";
import { setOverrides, takePageLogs } from "./runtime/page-logs.js";
import { awaitToolJob, startToolJob } from "./runtime/page-tools.js";
import { pageMode, reportsDelivered } from "./runtime/reports.js";
import { partOfPage } from "./screenshot/page-part.js";
import { positionForScreenshot, restoreAfterScreenshot } from "./screenshot/position.js";
import { framePlace } from "./screenshot/scene/frames.js";
import { readFontSheets } from "./screenshot/scene/resources/fonts.js";
import { describeScene } from "./screenshot/scene/scene.js";
import { coverSecrets } from "./screenshot/secret-covers.js";
import { uncoveredRefs } from "./screenshot/uncovered-refs.js";
import { highlight, removeHighlight } from "./user/highlights.js";
import { pick, pickedNode } from "./user/picking.js";
import { shieldKeys, watchUserInput } from "./user/takeover.js";

/** @type {Record<string, (request: any) => unknown>} */
const OPERATIONS = {
  capture,
  bind,
  bindTwins,
  maskAttributes,
  outerHtml,
  pageSecrets,
  pageTimings,
  measureForAudit,
  computedStyles,
  lineageOf,
  passElement,
  aim,
  spotAt,
  readControl,
  readPassages,
  readCaret,
  pointInPassage,
  clippingOfHtml,
  readSlider,
  inputReceivers,
  perform,
  moveFocus,
  adoptStyleSheet,
  markHoverTriggers,
  unmarkHoverTriggers,
  sweepTo,
  endSweep,
  watchActivity,
  readActivity,
  // A trip to the page costs more than most steps do, so an action's two captures share one with the steps beside them.
  captureAndWatch: (request) => [capture(request), watchActivity(capturedRoots())],
  async readActivityAndCapture(request) {
    const state = await readActivity();
    return [state, state.stirring || state.leaving || state.pending.length > 0 ? null : capture(request)];
  },
  stopWatching,
  nextFrame,
  pageMode,
  startRecording,
  shieldKeys,
  pick,
  pickedNode,
  highlight,
  removeHighlight,
  answerDialogs: (answers) => askHooks("answerDialogs", answers),
  mayLeave: (/** @type {boolean} */ regardless) => askHooks("mayLeave", regardless),
  answerClipboard,
  pickInput,
  openedPicker,
  expectFiles,
  storePiece,
  discardFiles,
  fillPicker,
  dropFiles,
  followDownloadLink,
  viewport: () => ({
    hidden: document.hidden,
    shows_pdf: document.contentType === "application/pdf",
    width: innerWidth,
    height: innerHeight,
    density: devicePixelRatio,
  }),
  positionForScreenshot,
  restoreAfterScreenshot,
  partOfPage,
  coverSecrets,
  uncoveredRefs,
  describeScene,
  framePlace,
  readFontSheets,
  setOverrides: (overrides) => followMedia(overrides, () => setOverrides(overrides)),
  supplySheets,
  mediaGaps,
  seemInFront: (/** @type {boolean} */ wanted) => void askHooks("seemInFront", wanted),
  takePageLogs,
  answerAboutLoad,
  setMocks,
  clearStorage,
  startToolJob,
  awaitToolJob,
  traverse(/** @type {number} */ delta) {
    history.go(delta);
    return history.length > 1;
  },
};

/** JSON writes a lone surrogate as an escape that Rust refuses. */
const ESCAPED_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/** What must wait for the style sheets that `emulate` is replacing. */
const NEEDS_STYLES = /^(capture|describeScene|nextFrame)/;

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
  if (operation === "longAnswer") return takeLongAnswer(request);
  askHooks("engage");
  const sheets = NEEDS_STYLES.test(operation) && awaitedSheets();
  if (sheets) await sheets;
  try {
    const json = JSON.stringify({ Ok: (await OPERATIONS[operation](JSON.parse(request))) ?? null });
    await reportsDelivered();
    if (!json.includes("\\ud")) return json;
    return json.replace(ESCAPED_SURROGATE, (found) => (found.length > 2 ? "\\ufffd" : found));
  } catch (error) {
    return JSON.stringify({ Err: String(error).toWellFormed() });
  }
}

// Two commands may both inject the probe; the first one stays. An element's id makes a global too.
if (typeof globalThis.lendtabProbe === "function") {
  lease.abort();
} else {
  globalThis.lendtabProbe = answerWorker;
  copyGlobals();
  answerByPort(answerWorker);
  watchUserInput();
  relayPopups();
  freeNavigations();
  reportStalls();
  lease.signal.addEventListener("abort", () => {
    globalThis.lendtabProbe = undefined;
    askHooks("withdraw");
  });
  // A page in the back/forward cache would miss the end of its lease.
  addEventListener("pagehide", () => askHooks("withdraw"), { signal: lease.signal });
}
