// The events that tell a leased tab's downloads from the person's. See core/src/files/download_attribution.rs.

/** The listener to each leased tab's responses. @type {Map<number, (details: any) => void>} */
const responseListeners = new Map();

/**
 * A data URL holds the whole file.
 * @param {string} url
 */
function abridged(url) {
  return url.slice(0, 8000).split("#")[0];
}

/**
 * @param {number | undefined} tab
 * @param {string} sign
 * @param {string} url
 */
function emitLead(tab, sign, url, naming = "") {
  if (!tab || !responseListeners.has(tab)) return;
  const lead = [tab, sign, abridged(url), naming.slice(0, 1000).toWellFormed()];
  emit("Download", { Lead: lead });
}

/** File systems take 255 bytes, and the browser adds a counter and a suffix of its own. */
const LONGEST_NAME_BYTES = 230;

/** @param {string} filename */
function shortened(filename) {
  const encoder = new TextEncoder();
  if (encoder.encode(filename).length <= LONGEST_NAME_BYTES) return filename;
  const extension = filename.match(/(\.\w{1,10}){1,2}$/)?.[0] ?? "";
  const { read } = encoder.encodeInto(filename, new Uint8Array(LONGEST_NAME_BYTES - extension.length));
  return filename.slice(0, read).replace(/[. ]+$/, "") + extension;
}

/**
 * Chrome meets a longer name with a native Save dialog, which no extension can close.
 * @param {chrome.downloads.DownloadItem} item
 * @param {(suggestion?: chrome.downloads.FilenameSuggestion) => void} suggest
 */
function shortenName({ filename }, suggest) {
  const short = shortened(filename);
  suggest(short === filename ? undefined : { filename: short });
}

/**
 * @param {number} tabId
 * @param {boolean} wanted
 */
globalThis.watchDownloads = (tabId, wanted) => {
  const { onResponseStarted } = chrome.webRequest;
  const previous = responseListeners.get(tabId);
  if (previous) onResponseStarted.removeListener(previous);
  responseListeners.delete(tabId);
  // While anyone listens, Chrome drops the names that other extensions give their downloads.
  if (responseListeners.size === 0) chrome.downloads.onDeterminingFilename?.removeListener(shortenName);
  if (!wanted) return;
  if (responseListeners.size === 0) chrome.downloads.onDeterminingFilename?.addListener(shortenName);
  /** @param {chrome.webRequest.OnResponseStartedDetails} details */
  const listener = ({ type, url, responseHeaders }) => {
    const naming = responseHeaders?.find(({ name }) => name.toLowerCase() === "content-disposition")?.value;
    emitLead(tabId, type === "other" ? "LinkAnswered" : "NavigationAnswered", url, naming);
  };
  responseListeners.set(tabId, listener);
  // Firefox tells of an answer too late this way. See firefox/downloads.js.
  if (globalThis.onDownloadCreated) return;
  onResponseStarted.addListener(
    listener,
    { urls: ["http://*/*", "https://*/*"], tabId, types: ["main_frame", "sub_frame", "other"] },
    ["responseHeaders"],
  );
};

chrome.webNavigation.onErrorOccurred.addListener(({ tabId, frameId, url, error }) => {
  if (error !== "net::ERR_ABORTED" || !responseListeners.has(tabId)) return;
  emitLead(tabId, "NavigationDropped", url);
  if (frameId === 0) tellWhenStopped(tabId).catch(() => {});
});

/**
 * After a navigation that became a download, the spinner stops without an event.
 * @param {number} tabId
 */
async function tellWhenStopped(tabId) {
  for (const wait of [0, 20, 100, 500]) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if ((await chrome.tabs.get(tabId)).status === "complete") return emit("TabStopped", tabId);
  }
}

chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
  if (responseListeners.has(sourceTabId)) emit("Download", { Opened: [sourceTabId, tabId] });
});

chrome.runtime.onMessage.addListener((message, { tab }) => {
  if (typeof message?.downloadLink === "string")
    emitLead(tab?.id, "Link", message.downloadLink, message.name);
  return false;
});

chrome.downloads.onCreated.addListener((item) => {
  const { id, url, finalUrl = url } = item;
  globalThis.onDownloadCreated?.(item);
  if (responseListeners.size > 0) emit("Download", { Appeared: [id, abridged(url), abridged(finalUrl)] });
});
