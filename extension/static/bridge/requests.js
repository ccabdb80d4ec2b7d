// Passes on the browser's events about a leased tab's requests. See `RequestEvent` in src/browser/events.rs.

/** How to stop watching each tab's requests. @type {Map<number, () => void>} */
const requestWatchers = new Map();

/** The browser copies each body that we ask for. The hooks read those of fetch and XHR, and only their start. */
const TYPES_WITH_BODY = ["main_frame", "sub_frame", "ping"];
/** Well over what is kept, so that the worker sees that a body was cut. */
const MAX_BODY_BYTES = 140_000;

/** @param {chrome.webRequest.OnBeforeRequestDetails["requestBody"]} body */
function bodyText({ formData, raw } = {}) {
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

/** @param {string} name @param {any} details */
function onRequestEvent(name, { requestHeaders, responseHeaders, requestBody, ...details }) {
  if (details.url.endsWith("#lendtab-redrawing")) return;
  /** @type {chrome.webRequest.HttpHeader[]} */
  const headers = requestHeaders ?? responseHeaders ?? [];
  if (name === "RequestAnswered") notePdfLoad({ ...details, responseHeaders: headers });
  emit(name, {
    ...details,
    contentType: headers.find((it) => /^content-type$/i.test(it.name))?.value,
    headers: headers.map((it) => `${it.name}: ${it.value ?? "[not text]"}`).join("\n"),
    body: bodyText(requestBody),
  });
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
  const { webRequest } = chrome;
  const otherTypes = Object.values(webRequest.ResourceType).filter((it) => !TYPES_WITH_BODY.includes(it));
  // Without `extraHeaders`, the browser shows neither `Origin`, nor a preflight, nor an answer that fails CORS.
  const answer = ["responseHeaders", "extraHeaders"];
  /** @type {[name: string, event: any, extra?: string[], types?: string[]][]} */
  const events = [
    ["RequestBegun", webRequest.onBeforeRequest, ["requestBody"], TYPES_WITH_BODY],
    ["RequestBegun", webRequest.onBeforeRequest, [], otherTypes],
    ["RequestSent", webRequest.onSendHeaders, ["requestHeaders", "extraHeaders"]],
    ["RequestChallenged", webRequest.onAuthRequired, []],
    ["RequestHeard", webRequest.onHeadersReceived, answer],
    ["RequestAnswered", webRequest.onResponseStarted, answer],
    ["RequestRedirected", webRequest.onBeforeRedirect, answer],
    ["RequestEnded", webRequest.onCompleted, ["extraHeaders"]],
    ["RequestFailed", webRequest.onErrorOccurred, ["extraHeaders"]],
  ];
  const urls = ["http://*/*", "https://*/*", "ws://*/*", "wss://*/*"];
  const removers = events.map(([name, event, extra, types]) => {
    const listener = (/** @type {unknown} */ details) => onRequestEvent(name, details);
    event.addListener(listener, { urls, tabId, types }, extra);
    return () => event.removeListener(listener);
  });
  requestWatchers.set(tabId, () => {
    for (const remove of removers) remove();
  });
};
