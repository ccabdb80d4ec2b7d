// What Rust cannot say in JSON: calls that take or keep a function. See src/browser/.

/** Open popups. @type {Set<chrome.runtime.Port>} */
globalThis.panels = new Set();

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

  /**
   * @param {string} url
   * @param {RequestCache} cache
   */
  async fetchStyleSheet(url, cache) {
    const response = await fetch(url, {
      credentials: "omit",
      cache,
      signal: AbortSignal.timeout(2000),
    });
    return response.ok && response.headers.get("content-type")?.startsWith("text/css")
      ? response.text()
      : null;
  },
};
