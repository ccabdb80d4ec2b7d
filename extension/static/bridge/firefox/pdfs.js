// No script runs in a frame that holds Firefox's PDF viewer. So such a frame is known from outside, and its file is
// fetched by its parent or by the worker.

const PDF_VIEWER_ICON = "chrome://global/skin/icons/pdf.svg";

/**
 * Runs in the frame's parent.
 * @param {number} frameId As the browser has it.
 * @param {string} url
 */
function describeChildFrame(frameId, url) {
  const isIt = (/** @type {unknown} */ it) => /** @type {any} */ (chrome.runtime).getFrameId(it) === frameId;
  const holder = [...window.document.querySelectorAll("iframe, frame, embed, object")].find(isIt);
  return {
    // As `frameNumber` in page/capture/builder.js has it.
    index: frameId % 2 ** 32,
    size: [holder?.clientWidth ?? 0, holder?.clientHeight ?? 0],
    type: /** @type {any} */ (performance.getEntriesByName(url).at(-1))?.contentType ?? "",
  };
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @returns {Promise<any>}
 */
function listedFrame(tabId, frameId) {
  return chrome.webNavigation.getFrame({ tabId, frameId: longFrameId(frameId) });
}

/**
 * @param {number} tabId
 * @param {string} documentId
 */
function refusesScripts(tabId, documentId) {
  return inject({ ...inFrame(tabId, 0, documentId), func: () => true }).then(
    () => false,
    (error) => /Missing host permission/.test(`${error}`),
  );
}

/**
 * Core's `ClosedViewer`, or null.
 * @param {number} tabId
 * @param {number} frameId
 */
bridge.closedPdfViewer = async (tabId, frameId) => {
  const { url, documentId, parentDocumentId, errorOccurred } = await listedFrame(tabId, frameId);
  if (errorOccurred || !/^(https?|blob|data):/.test(url)) return null;
  if (!(await refusesScripts(tabId, documentId))) return null;
  // The browser's other closed pages, such as its error pages, have none of these signs.
  const isKnown = !!pdfLoadOf(tabId, url.split("#")[0]) || /^data:application\/pdf\b/i.test(url);
  if (frameId === 0) {
    const isPdf = isKnown || (await chrome.tabs.get(tabId)).favIconUrl === PDF_VIEWER_ICON;
    return isPdf ? { url, index: null, size: [0, 0] } : null;
  }
  const args = /** @type {[number, string]} */ ([longFrameId(frameId), url]);
  const [parent] = await inject({ ...inFrame(tabId, 0, parentDocumentId), func: describeChildFrame, args });
  const { type, ...place } = parent.result ?? { type: "" };
  const isLikely = type ? type === "application/pdf" : /^[^?#]*\.pdf($|[?#])/i.test(url);
  return isKnown || isLikely || url.startsWith("blob:") ? { url, ...place } : null;
};

/**
 * The worker's requests have the sign-ins of no container.
 * @param {number} tabId
 */
async function isInContainer(tabId) {
  return /** @type {any} */ (await chrome.tabs.get(tabId)).cookieStoreId !== "firefox-default";
}

/**
 * @param {string} url
 * @param {PdfLimits} limits
 * @param {number} tabId
 * @param {any} frame As the browser lists it.
 * @returns {Promise<FetchedPdf | null>} Null if the frame is of another origin, or could not fetch it.
 */
async function fetchPdfInFrame(url, limits, tabId, frame) {
  if (!frame || new URL(frame.url).origin !== new URL(url).origin) return null;
  const where = inFrame(tabId, 0, frame.documentId);
  const [answer] = await inject({ ...where, func: fetchPdf, args: [url, limits, "default"] }).catch(() => []);
  return answer?.result && answer.result.outcome !== "unreachable" ? answer.result : null;
}

/**
 * Only a page of the origin that made a blob can read it. Those with a probe are in leased tabs.
 * @param {string} url
 * @param {PdfLimits} limits
 */
async function fetchPdfBlob(url, limits) {
  for (const key of [...probeLines.keys()]) {
    const [tabId, frameId] = key.split(" ").map(Number);
    const frame = await listedFrame(tabId, frameId).catch(() => null);
    const fetched = await fetchPdfInFrame(url, limits, tabId, frame);
    if (fetched) return fetched;
  }
  return { outcome: "unreachable" };
}

/**
 * @param {string} url
 * @param {PdfLimits} limits
 * @param {number} tabId
 * @param {number} frameId
 * @returns {Promise<FetchedPdf>}
 */
async function fetchShownPdf(url, limits, tabId, frameId) {
  if (url.startsWith("data:")) return fetchPdf(url, limits, "default");
  const frame = await listedFrame(tabId, frameId);
  const parent = frameId === 0 ? frame : await listedFrame(tabId, shortFrameId(tabId, frame.parentFrameId));
  const fetched = await fetchPdfInFrame(url, limits, tabId, parent);
  if (fetched) return fetched;
  if (url.startsWith("blob:")) return fetchPdfBlob(url, limits);
  // Another site's frame was loaded without that site's own cookies, and gets none now.
  const isFirstParty = frameId === 0 || pdfLoadOf(tabId, url.split("#")[0])?.thirdParty === false;
  if (isFirstParty && (await isInContainer(tabId))) return { outcome: "in_container" };
  return fetchPdf(url, limits, "default", isFirstParty ? "include" : "omit");
}

/** @type {(id: number, url: string, limits: PdfLimits, tabId: number, frameId: number) => Promise<object>} */
bridge.sendPdfOfFrame = async (id, url, limits, tabId, frameId) =>
  handToHost(id, await fetchShownPdf(url, limits, tabId, frameId));

const sendPdfFromWorker = /** @type {Function} */ (bridge.sendPdfAt);

/** @type {(id: number, url: string, limits: PdfLimits, tabId: number) => Promise<object>} */
bridge.sendPdfAt = async (id, url, limits, tabId) => {
  if (!(await isInContainer(tabId))) return sendPdfFromWorker(id, url, limits);
  const fetched = await fetchPdfInFrame(url, limits, tabId, await listedFrame(tabId, 0));
  return handToHost(id, fetched && fetched.outcome !== "redirected" ? fetched : { outcome: "in_container" });
};
