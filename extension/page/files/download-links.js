// A link with a `download` attribute is no navigation to the worker, and a blob makes no request.

import { WHILE_LEASED } from "../runtime/lease.js";

/** @param {string} url */
export function followDownloadLink(url) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

// Only the browser sends a trusted one, so a page cannot claim a download that it did not start.
/** @type {any} */ (globalThis).navigation?.addEventListener(
  "navigate",
  (/** @type {any} */ event) => {
    if (!event.isTrusted || event.downloadRequest === null) return;
    // A data URL holds the whole file, and the worker compares only the start.
    const link = { downloadLink: event.destination.url.slice(0, 8000), name: event.downloadRequest };
    chrome.runtime.sendMessage(link).catch(() => {});
  },
  WHILE_LEASED,
);
