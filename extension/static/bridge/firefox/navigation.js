// Makes of Firefox's navigation events the ones that the worker follows: a start, and then a commit or a failure.
//
// Firefox stops and restarts a navigation that moves to another process, completes one that became a download, and
// commits its error pages. For a load that a rule stopped, or that waits for a password, it goes on showing the page
// before. That page then counts as gone, as if an error page had replaced it.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/** @typedef {{ tabId: number, frameId: number, url: string, documentId?: string, error?: string }} Navigation */

/**
 * @typedef {object} FrameProgress
 * @property {string[]} [addresses] Of the navigation that has no document yet, with its redirects.
 * @property {Navigation} [abort] Held back, since the navigation may go on in another process.
 * @property {boolean} [hasAborted] The worker has yet to hear that the spinner stopped after that.
 * @property {Navigation} [commit] Held back, since no start led to it and it may be an error page's.
 * @property {Navigation} [failure] Why the frame has no page.
 * @property {number} [status] Of the latest answer.
 * @property {boolean} [owesAbort] It has gone on in another process, and the first has yet to say that it stopped.
 * @property {boolean} [isWaking] A discarded tab commits and completes an empty page before it starts to load.
 * @property {string} [errorDocument]
 * @property {boolean} [keepsOldPage]
 * @property {(value: void) => void} [onStarted] For an answer that came before its navigation's start.
 * @property {ReturnType<typeof setTimeout>} [timer]
 */

/** A load that replaces another starts within this time of the other's end. */
const SUCCESSOR_WAIT_MS = 100;
/** For news of what has been held back. */
const HOLDING_MS = 1500;
const START_WAIT_MS = 700;

/** By tab, and by the browser's id of a frame. @type {Map<number, Map<number, FrameProgress>>} */
const frameProgress = new Map();

/** @param {{ tabId: number, frameId: number }} where */
function progressOf({ tabId, frameId }) {
  const frames = frameProgress.get(tabId) ?? new Map();
  if (!frames.has(frameId)) frameProgress.set(tabId, frames.set(frameId, {}));
  return /** @type {FrameProgress} */ (frames.get(frameId));
}

/** @param {FrameProgress} frame */
function releaseHeld(frame) {
  const { abort, commit } = frame;
  clearTimeout(frame.timer);
  frame.abort = frame.commit = undefined;
  if (commit) passCommit(frame, commit);
  if (!abort) return;
  Object.assign(frame, { addresses: undefined, hasAborted: true });
  emitNavigation("NavigationFailed", { ...abort, error: ABORTED });
}

/**
 * @param {FrameProgress} frame
 * @param {Pick<FrameProgress, "abort" | "commit">} held
 */
function hold(frame, held) {
  clearTimeout(frame.timer);
  Object.assign(frame, held);
  // The tab's spinner tells when the page's own navigation has really ended.
  if (held.abort?.frameId !== 0) frame.timer = setTimeout(releaseHeld, HOLDING_MS, frame);
}

/**
 * @param {FrameProgress} frame
 * @param {Navigation} details
 */
function passCommit(frame, details) {
  frame.addresses = frame.abort = frame.failure = frame.keepsOldPage = undefined;
  // A failed frame may come back with its page from the cache.
  const frames = details.frameId === 0 ? frameProgress.get(details.tabId) : undefined;
  for (const [id, other] of frames ?? []) if (id !== 0 && !other.failure && !other.commit) frames?.delete(id);
  emitNavigation("NavigationCommitted", details);
}

/**
 * @param {FrameProgress} frame
 * @param {Navigation} details
 * @param {boolean} keepsOldPage
 */
function passFailure(frame, details, keepsOldPage) {
  const failure = { ...details, url: frame.addresses?.at(-1) ?? details.url, isErrorPage: true };
  if (frame.status === 407 && /HTTP_RESPONSE_CODE/.test(`${failure.error}`))
    failure.error = "net::ERR_UNEXPECTED_PROXY_AUTH";
  clearTimeout(frame.timer);
  Object.assign(frame, { failure, keepsOldPage, addresses: undefined, abort: undefined, commit: undefined });
  emitNavigation("NavigationFailed", failure);
}

/** @type {Record<string, (frame: FrameProgress, details: Navigation) => void>} */
const NAVIGATION_STEPS = {
  NavigationStarted(frame, details) {
    clearTimeout(frame.timer);
    if (frame.abort && frame.addresses?.includes(details.url)) {
      frame.abort = undefined;
      return;
    }
    // To the worker, a second start would be a load that has had no answer.
    frame.owesAbort = frame.status !== undefined && frame.addresses?.includes(details.url);
    if (frame.owesAbort) return;
    const replaced = frame.abort;
    frame.status = frame.isWaking = undefined;
    Object.assign(frame, { addresses: [details.url], abort: undefined, commit: undefined });
    emitNavigation("NavigationStarted", details);
    if (replaced) emitNavigation("NavigationFailed", { ...replaced, error: ABORTED });
    frame.onStarted?.();
  },

  NavigationCommitted(frame, details) {
    if (frame.addresses) return passCommit(frame, details);
    if (frame.isWaking) return;
    if (frame.failure?.url === details.url && !frame.keepsOldPage) frame.errorDocument = details.documentId;
    if (frame.errorDocument !== details.documentId) hold(frame, { commit: details });
  },

  DocumentParsed(frame, details) {
    const error = errorPageCode(details.url);
    if (!error) {
      if (frame.commit) releaseHeld(frame);
      return emitNavigation("DocumentParsed", details);
    }
    const url = new URL(details.url).searchParams.get("u") ?? details.url;
    const page = frame.commit ?? { ...details, url };
    frame.errorDocument = details.documentId;
    if (frame.addresses || (frame.failure && !frame.commit)) return;
    if (frame.commit && !/HTTP_RESPONSE_CODE/.test(error)) emitNavigation("NavigationStarted", page);
    passFailure(frame, { ...page, error }, false);
  },

  DocumentLoaded(frame, details) {
    if (frame.commit) releaseHeld(frame);
    if (!frame.addresses?.includes(details.url)) return emitNavigation("DocumentLoaded", details);
    frame.abort = details;
    releaseHeld(frame);
  },

  NavigationFailed(frame, details) {
    const error = errorCode(details.error ?? "");
    if (error === ABORTED && frame.owesAbort) {
      frame.owesAbort = false;
      if (!frame.addresses) return;
    }
    if (error === ABORTED && frame.addresses) return hold(frame, { abort: details });
    if (frame.addresses) return passFailure(frame, { ...details, error }, /BLOCKED_BY_CLIENT/.test(error));
    // Firefox finds out that an answer is empty only after it has made a page of it.
    if (/HTTP_RESPONSE_CODE|DECODING/.test(error)) passFailure(frame, { ...details, error }, false);
    else if (!frame.failure) emitNavigation("NavigationFailed", { ...details, error: ABORTED });
  },

  UrlChanged(frame, details) {
    if (frame.commit) releaseHeld(frame);
    if (!frame.failure) emitNavigation("UrlChanged", details);
  },
};

/**
 * The frame of a document's request, if it is navigating.
 * @param {{ tabId: number, frameId: number }} request
 */
function navigatingFrame({ tabId, frameId }) {
  const frame = frameProgress.get(tabId)?.get(frameId);
  return frame?.addresses ? frame : undefined;
}

/**
 * A navigation's start is told by the page's process, which may be slower than the server. A link with a `download`
 * attribute has no start.
 * @param {{ tabId: number, frameId: number }} request
 */
function untilStarted(request) {
  const frame = progressOf(request);
  return new Promise((resolve) => {
    frame.onStarted = resolve;
    setTimeout(resolve, START_WAIT_MS);
  });
}

/**
 * Brings back a page that only counted as gone.
 * @param {number} tabId
 */
async function returnToOldPage(tabId) {
  const frame = progressOf({ tabId, frameId: 0 });
  // This ends a wait for a password.
  await inject({ ...inFrame(tabId, 0), func: () => window.stop() }).catch(() => {});
  const shown = await chrome.webNavigation.getFrame({ tabId, frameId: 0 });
  const details = { url: "", ...shown, tabId, frameId: 0, transitionQualifiers: ["forward_back"] };
  emitNavigation("NavigationStarted", details);
  passCommit(frame, details);
  emitNavigation("DocumentLoaded", details);
}

globalThis.ownNavigation = {
  on: (name, details) => NAVIGATION_STEPS[name](progressOf(details), details),

  async onStopped(tabId) {
    const frame = progressOf({ tabId, frameId: 0 });
    const { abort, isWaking } = frame;
    if (isWaking) return;
    if (abort) {
      await new Promise((resolve) => setTimeout(resolve, SUCCESSOR_WAIT_MS));
      const tab = await chrome.tabs.get(tabId).catch(() => null);
      if (frame.abort !== abort || tab?.status !== "complete") return;
      releaseHeld(frame);
    }
    // The spinner also stops for an error page, when the next load may have begun.
    if (!frame.addresses && (!frame.failure || frame.hasAborted)) emit("TabStopped", tabId);
    frame.hasAborted = false;
  },

  failureIn: (tabId, frameId) => frameProgress.get(tabId)?.get(frameId)?.failure,
};

/**
 * The worker has judged the address that failed, and not the page that is still there.
 * @param {number} tabId
 * @param {object} options
 */
bridge.captureTab = (tabId, options) => {
  if (progressOf({ tabId, frameId: 0 }).keepsOldPage) refuseErrorPage(tabId, 0);
  return /** @type {any} */ (chrome.tabs).captureTab(tabId, options);
};

bridge.ownHistory = {
  /**
   * @param {number} tabId
   * @param {{ bypassCache: boolean }} options
   */
  async reload(tabId, options) {
    const frame = progressOf({ tabId, frameId: 0 });
    const { failure, keepsOldPage } = frame;
    frame.isWaking = (await chrome.tabs.get(tabId)).discarded;
    return keepsOldPage
      ? chrome.tabs.update(tabId, { url: failure?.url })
      : chrome.tabs.reload(tabId, options);
  },
  /** @param {number} tabId */
  goBack: (tabId) =>
    progressOf({ tabId, frameId: 0 }).keepsOldPage ? returnToOldPage(tabId) : chrome.tabs.goBack(tabId),
  /** @param {number} tabId */
  goForward: (tabId) => chrome.tabs.goForward(tabId),
};

chrome.tabs.onRemoved.addListener((tabId) => frameProgress.delete(tabId));
