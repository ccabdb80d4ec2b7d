// Passes on the browser's events about navigations. See `NavigationEvent` in src/browser/events.rs.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/** They hear of each event before the worker. @type {((name: string, details: any) => void)[]} */
const navigationListeners = [];

/**
 * @param {string} name
 * @param {{ tabId: number, frameId: number, [more: string]: unknown }} details
 */
function emitNavigation(name, details) {
  for (const listener of navigationListeners) listener(name, details);
  emit(name, withShortFrameIds(details));
}

/** @type {[name: string, event: any][]} */
const NAVIGATION_EVENTS = [
  ["NavigationStarted", chrome.webNavigation.onBeforeNavigate],
  ["NavigationCommitted", chrome.webNavigation.onCommitted],
  ["DocumentParsed", chrome.webNavigation.onDOMContentLoaded],
  ["DocumentLoaded", chrome.webNavigation.onCompleted],
  ["NavigationFailed", chrome.webNavigation.onErrorOccurred],
  ["UrlChanged", chrome.webNavigation.onHistoryStateUpdated],
  ["UrlChanged", chrome.webNavigation.onReferenceFragmentUpdated],
];

for (const [name, event] of NAVIGATION_EVENTS) {
  event.addListener((/** @type {any} */ details) => {
    // A prerendered page would pass for a frame that never loads.
    if (name === "NavigationStarted" && details.documentLifecycle === "prerender") return;
    (globalThis.ownNavigation?.on ?? emitNavigation)(name, details);
  });
}

chrome.tabs.onUpdated.addListener((tabId, { status }) => {
  if (status !== "complete") return;
  if (globalThis.ownNavigation) ownNavigation.onStopped(tabId);
  else emit("TabStopped", tabId);
});

/**
 * Throws as Chrome does for a frame that shows an error page.
 * @param {number} tabId
 * @param {number} frameId
 */
function refuseErrorPage(tabId, frameId) {
  if (globalThis.ownNavigation?.failureIn(tabId, longFrameId(frameId)))
    throw new Error("the frame is showing an error page");
}
