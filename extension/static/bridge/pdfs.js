// Fetching a PDF for the host to read. The file never enters the worker's WebAssembly. See src/browser/pdfs.rs.

/**
 * @typedef {{ maxBytes: number, timeoutMs: number }} PdfLimits
 * @typedef {{ method: string, size: number | null, thirdParty?: boolean }} PdfLoad
 * @typedef {{ outcome: string, data?: string, size?: number, status?: number, type?: string, to?: string }} FetchedPdf
 */

/** How each leased tab got the PDFs that it has shown, by address. @type {Map<number, Map<string, PdfLoad>>} */
const pdfLoads = new Map();
const MAX_PDF_LOADS = 50;
const REDIRECT_NEWS_MS = 2000;

/**
 * Runs in the worker, or in a frame, where it uses nothing else of this file. It follows no redirect, and lets go
 * of any answer that is not a PDF at its first bytes.
 * @param {string} url
 * @param {PdfLimits} limits
 * @param {RequestCache} cache
 * @param {RequestCredentials} [credentials]
 * @returns {Promise<FetchedPdf>}
 */
async function fetchPdf(url, { maxBytes, timeoutMs }, cache, credentials = "include") {
  const [done, timeout] = [new AbortController(), AbortSignal.timeout(timeoutMs)];
  try {
    const signal = AbortSignal.any([done.signal, timeout]);
    const response = await fetch(url, { credentials, redirect: "manual", cache, signal });
    if (response.type === "opaqueredirect") return { outcome: "redirected" };
    if (!response.ok) return { outcome: "refused", status: response.status };
    const type = (response.headers.get("content-type") ?? "").split(";")[0].trim().toLowerCase();
    // A page that merely quotes the mark must not pass.
    const mark = type === "application/pdf" ? /%PDF-/ : /^\s*%PDF-/;
    const reader = response.body?.getReader();
    /** @type {BlobPart[]} */
    const chunks = [];
    let [size, isPdf] = [0, false];
    for (let isWhole = false; !isWhole; ) {
      const { value } = (await reader?.read()) ?? {};
      isWhole = !value;
      if (value) chunks.push(value);
      size += value?.length ?? 0;
      if (!isPdf && (isWhole || size >= 1024)) {
        isPdf = mark.test(await new Blob(chunks).slice(0, 1024).text());
        if (!isPdf) return { outcome: "not_pdf", type };
      }
      const stated = Number(response.headers.get("content-length"));
      if (isPdf && Math.max(size, stated) > maxBytes) return { outcome: "too_large" };
    }
    const encoder = new FileReader();
    await new Promise((resolve, reject) => {
      [encoder.onload, encoder.onerror] = [resolve, reject];
      encoder.readAsDataURL(new Blob(chunks));
    });
    const dataUrl = String(encoder.result);
    return { outcome: "sent", size, data: dataUrl.slice(dataUrl.indexOf(",") + 1) };
  } catch {
    return { outcome: timeout.aborted ? "too_slow" : "unreachable" };
  } finally {
    done.abort();
  }
}

/**
 * @param {number} id
 * @param {FetchedPdf} fetched
 */
function handToHost(id, { data, ...rest }) {
  if (data) hostPort.post({ read_pdf: { id, data } });
  return rest;
}

/**
 * A frame has the cookies, the service worker and the blobs that its own load had.
 * @param {number} id
 * @param {string} url
 * @param {PdfLimits} limits
 * @param {number} tabId
 * @param {number} frameId
 * @param {string} [documentId]
 */
bridge.sendPdfOfFrame = async (id, url, limits, tabId, frameId, documentId) => {
  const [frame] = await inject({
    ...inFrame(tabId, frameId, documentId),
    func: fetchPdf,
    args: [url, limits, "default"],
  });
  return handToHost(id, frame?.result ?? { outcome: "unreachable" });
};

/**
 * The worker's request has all of the site's cookies, as an address that the person types has.
 * @param {number} id
 * @param {string} url With no fragment.
 * @param {PdfLimits} limits
 */
bridge.sendPdfAt = async (id, url, limits) => {
  // Only these events tell where a redirect that is not followed leads: the first in Chrome, the second in Firefox.
  const { onBeforeRedirect, onHeadersReceived } = chrome.webRequest;
  /** @type {(to: string) => void} */
  let tell = () => {};
  const target = new Promise((resolve) => {
    tell = resolve;
  });
  /** @param {chrome.webRequest.OnBeforeRedirectDetails} details */
  const listener = (details) => {
    if (details.url === url && details.initiator === location.origin) tell(details.redirectUrl);
  };
  /** @param {chrome.webRequest.OnHeadersReceivedDetails & { originUrl?: string }} details */
  const headerListener = ({ url: asked, originUrl, responseHeaders }) => {
    const to = responseHeaders?.find(({ name }) => name.toLowerCase() === "location")?.value;
    if (to && asked === url && originUrl?.startsWith(`${location.origin}/`))
      tell(URL.parse(to, url)?.href ?? "");
    return undefined;
  };
  const ownRequests = { urls: ["http://*/*", "https://*/*"], tabId: -1 };
  onBeforeRedirect.addListener(listener, ownRequests);
  onHeadersReceived.addListener(headerListener, ownRequests, ["responseHeaders"]);
  try {
    // The browser has the listener once it has answered a later call.
    await chrome.runtime.getPlatformInfo();
    const fetched = await fetchPdf(url, limits, "no-store");
    if (fetched.outcome !== "redirected") return handToHost(id, fetched);
    setTimeout(tell, REDIRECT_NEWS_MS, "");
    return { ...fetched, to: await target };
  } finally {
    onBeforeRedirect.removeListener(listener);
    onHeadersReceived.removeListener(headerListener);
  }
};

/**
 * @param {number} tabId
 * @param {string} url With no fragment.
 */
function pdfLoadOf(tabId, url) {
  return pdfLoads.get(tabId)?.get(url) ?? null;
}
bridge.pdfLoad = pdfLoadOf;

globalThis.forgetPdfLoads = (tabId) => pdfLoads.delete(tabId);

globalThis.notePdfLoad = ({ tabId, type, url, method, responseHeaders, thirdParty }) => {
  if (!["main_frame", "sub_frame", "object"].includes(type)) return;
  const header = (/** @type {string} */ wanted) =>
    responseHeaders?.find(({ name }) => name.toLowerCase() === wanted)?.value ?? "";
  const [loads, address] = [pdfLoads.get(tabId) ?? new Map(), url.split("#")[0]];
  loads.delete(address);
  if (!/^application\/pdf\b/i.test(header("content-type"))) return;
  const stated = header("content-encoding") ? "" : header("content-length");
  loads.set(address, { method, thirdParty, size: /^\d{1,15}$/.test(stated) ? Number(stated) : null });
  if (loads.size > MAX_PDF_LOADS) loads.delete(loads.keys().next().value);
  pdfLoads.set(tabId, loads);
};
