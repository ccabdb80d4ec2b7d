// Passes on the browser's events about a leased tab's requests. See `RequestEvent` in src/browser/events.rs.

/** How to stop watching each tab's requests. @type {Map<number, () => void>} */
const requestWatchers = new Map();

/** The browser copies each body that we ask for. The hooks read those of fetch and XHR, and only their start. */
const TYPES_WITH_BODY = ["main_frame", "sub_frame", "ping"];
/** Well over what is kept, so that the worker sees that a body was cut. */
const MAX_BODY_BYTES = 140_000;

/** @param {chrome.webRequest.OnBeforeRequestDetails["requestBody"]} body */
function bodyText(body) {
  const { formData, raw } = body ?? {};
  const bytes = raw?.[0]?.bytes;
  if (!formData && !bytes) return undefined;
  if (bytes) {
    try {
      return new TextDecoder("utf-8", { fatal: true }).decode(bytes.slice(0, MAX_BODY_BYTES), {
        stream: true,
      });
    } catch {
      return "[not text]";
    }
  }
  const fields = Object.entries(formData ?? {}).flatMap(([name, values]) =>
    values.map((value) => [name, typeof value === "string" ? value : "[not text]"]),
  );
  return `${new URLSearchParams(fields)}`.slice(0, MAX_BODY_BYTES);
}

/**
 * @param {string} name
 * @param {any} details
 */
function emitRequest(name, details) {
  const { tabId, frameId, requestId, type, method, url, redirectUrl, timeStamp } = withShortFrameIds(details);
  const { statusCode, statusLine, fromCache, error } = details;
  /** @type {chrome.webRequest.HttpHeader[]} */
  const headers = details.requestHeaders ?? details.responseHeaders ?? [];
  emit(name, {
    ...{ tabId, frameId, requestId, type, method, url, redirectUrl, timeStamp },
    ...{ statusCode, statusLine, fromCache, error },
    contentType: headers.find((it) => /^content-type$/i.test(it.name))?.value,
    accept: headers.find((it) => /^accept$/i.test(it.name))?.value,
    headers: headers.map((it) => `${it.name}: ${it.value ?? "[not text]"}`).join("\n"),
    body: bodyText(details.requestBody),
  });
}

/**
 * @param {string} name
 * @param {any} details
 * @param {Map<string, unknown>} heard Answers that the browser is checking. They are news only if it refuses them.
 */
function onRequestEvent(name, details, heard) {
  const { requestId, url, method } = details;
  if (url.endsWith("#lendtab-redrawing")) return;
  if (name === "RequestHeard" && method !== "OPTIONS") return void heard.set(requestId, details);
  if (name === "RequestFailed" && heard.has(requestId)) emitRequest("RequestHeard", heard.get(requestId));
  heard.delete(requestId);
  if (name === "RequestAnswered") notePdfLoad({ responseHeaders: [], ...details });
  emitRequest(name, details);
}

/**
 * @param {(name: string, details: any) => void} tell
 * @returns {RequestListener[]}
 */
function requestListeners(tell) {
  const { webRequest } = chrome;
  const otherTypes = Object.values(webRequest.ResourceType).filter((it) => !TYPES_WITH_BODY.includes(it));
  // Without `extraHeaders`, Chrome shows neither `Origin`, nor a preflight, nor an answer that fails CORS.
  const all = ["extraHeaders"];
  const answer = ["responseHeaders", ...all];
  const told = (/** @type {string} */ name) => (/** @type {unknown} */ details) => tell(name, details);
  return [
    [webRequest.onBeforeRequest, told("RequestBegun"), ["requestBody"], TYPES_WITH_BODY],
    [webRequest.onBeforeRequest, told("RequestBegun"), [], otherTypes],
    [webRequest.onSendHeaders, told("RequestSent"), ["requestHeaders", ...all]],
    [webRequest.onAuthRequired, told("RequestChallenged"), []],
    [webRequest.onHeadersReceived, told("RequestHeard"), answer],
    [webRequest.onResponseStarted, told("RequestAnswered"), answer],
    [webRequest.onBeforeRedirect, told("RequestRedirected"), answer],
    [webRequest.onCompleted, told("RequestEnded"), all],
    [webRequest.onErrorOccurred, told("RequestFailed"), all],
  ];
}

/**
 * Listens to one tab's requests, so that the person's tabs never pay for a listener.
 * @param {number} tabId
 * @param {boolean} wanted
 */
bridge.watchRequests = (tabId, wanted) => {
  watchDownloads(tabId, wanted);
  requestWatchers.get(tabId)?.();
  requestWatchers.delete(tabId);
  if (!wanted) return void forgetPdfLoads(tabId);
  const urls = ["http://*/*", "https://*/*", "ws://*/*", "wss://*/*"];
  const heard = new Map();
  const listeners = (globalThis.ownRequestListeners ?? requestListeners)((name, details) =>
    onRequestEvent(name, details, heard),
  );
  for (const [event, listener, extra, types] of listeners)
    event.addListener(listener, { urls, tabId, types }, ...(extra.length ? [extra] : []));
  requestWatchers.set(tabId, () => {
    for (const [event, listener] of listeners) event.removeListener(listener);
  });
};
