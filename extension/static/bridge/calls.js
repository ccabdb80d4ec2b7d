// What Rust cannot say in JSON: calls that take or keep a function. See src/browser/.

/** Open popups. @type {Set<chrome.runtime.Port>} */
globalThis.panels = new Set();

/** How to stop watching each tab's requests. @type {Map<number, () => void>} */
const requestWatchers = new Map();

/** Those under way, by document. @type {Map<string, Promise<void>>} */
const injections = new Map();

/** Runs in the probe's world, where the page has replaced nothing. Hooks that are there cancel the knock. */
function lacksHooks() {
  return dispatchEvent(new Event("lendtab:knock", { cancelable: true }));
}

/** Runs in the page's own world, and tells the hooks that follow of the lease. See page/shared/realm.js. */
function inviteHooks() {
  window["lendtab:handover"] = true;
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {string} [documentId] If given, no other document of the frame will do.
 */
function inFrame(tabId, frameId, documentId) {
  const target = documentId ? { tabId, documentIds: [documentId] } : { tabId, frameIds: [frameId] };
  return { target, injectImmediately: true };
}

/** @param {ReturnType<typeof inFrame>} where */
async function injectScripts(where) {
  const [lacking] = await chrome.scripting.executeScript({ ...where, func: lacksHooks });
  if (lacking?.result) {
    await chrome.scripting.executeScript({ ...where, world: "MAIN", func: inviteHooks });
    await chrome.scripting.executeScript({ ...where, world: "MAIN", files: ["hooks.js"] });
  }
  await chrome.scripting.executeScript({ ...where, files: ["probe.js"] });
}

globalThis.bridge = {
  /** @param {string} json */
  postToHost: (json) => hostPort.post(JSON.parse(json)),

  /** @param {string} json */
  postToPanels(json) {
    for (const port of panels) port.postMessage(json);
  },

  hasPanels: () => panels.size > 0,

  /** @param {string} message */
  panicked: (message) => restart(message),

  /**
   * @param {number} tabId
   * @param {number} frameId
   * @param {string} [documentId]
   */
  injectProbe(tabId, frameId, documentId) {
    if (!documentId) return injectScripts(inFrame(tabId, frameId));
    // A second copy of the hooks would take the first one's wrappers for the page's, and open a frame to get round them.
    const injection =
      injections.get(documentId) ??
      injectScripts(inFrame(tabId, frameId, documentId)).finally(() => injections.delete(documentId));
    injections.set(documentId, injection);
    return injection;
  },

  /** @param {number} tabId */
  async frameAddresses(tabId) {
    const target = { tabId, allFrames: true };
    const frames = await chrome.scripting.executeScript({
      target,
      injectImmediately: true,
      func: () => location.href,
    });
    return frames.flatMap(({ result }) => result ?? []);
  },

  async isOutdated() {
    const onDisk = await (await fetch("manifest.json", { cache: "no-store" })).json();
    return onDisk.version_name !== chrome.runtime.getManifest().version_name;
  },

  /** @param {string} url */
  async fetchStyleSheet(url) {
    const response = await fetch(url, {
      credentials: "omit",
      cache: "force-cache",
      signal: AbortSignal.timeout(2000),
    });
    return response.ok && response.headers.get("content-type")?.startsWith("text/css")
      ? response.text()
      : null;
  },

  /**
   * Listens to one tab's requests, so that the person's tabs never pay for a listener.
   * @param {number} tabId
   * @param {boolean} wanted
   */
  watchRequests(tabId, wanted) {
    watchDownloads(tabId, wanted);
    requestWatchers.get(tabId)?.();
    requestWatchers.delete(tabId);
    if (!wanted) return void forgetPdfLoads(tabId);
    const {
      onSendHeaders,
      onAuthRequired,
      onResponseStarted,
      onBeforeRedirect,
      onCompleted,
      onErrorOccurred,
    } = chrome.webRequest;
    const events = {
      RequestStarted: onSendHeaders,
      RequestChallenged: onAuthRequired,
      RequestAnswered: onResponseStarted,
      RequestRedirected: onBeforeRedirect,
      RequestEnded: onCompleted,
      RequestFailed: onErrorOccurred,
    };
    const removers = Object.entries(events).map(([name, event]) => {
      /** Of all headers, only the content type goes further. @type {(details: any) => undefined} */
      const listener = ({ responseHeaders = [], ...details }) => {
        if (details.url.endsWith("#lendtab-redrawing")) return;
        const type = responseHeaders.find((/** @type {any} */ it) => /^content-type$/i.test(it.name));
        if (event === onResponseStarted) notePdfLoad({ ...details, responseHeaders });
        emit(name, { ...details, contentType: type?.value });
      };
      const filter = { urls: ["http://*/*", "https://*/*"], tabId };
      if (event === onResponseStarted) onResponseStarted.addListener(listener, filter, ["responseHeaders"]);
      else event.addListener(listener, filter);
      return () => event.removeListener(listener);
    });
    requestWatchers.set(tabId, () => {
      for (const remove of removers) remove();
    });
  },
};
