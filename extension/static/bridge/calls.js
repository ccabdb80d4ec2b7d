// What Rust cannot say in JSON: calls that take or keep a function. See src/browser/.

/** Open popups. @type {Set<chrome.runtime.Port>} */
globalThis.panels = new Set();

/** Those under way, by document. @type {Map<string, Promise<void>>} */
const injections = new Map();
/** Those of the hooks alone, for which a document's bytes wait, by tab and frame. @type {Map<string, Promise<unknown>>} */
const earlyInjections = new Map();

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
  const target = documentId
    ? { tabId, documentIds: [documentId] }
    : { tabId, frameIds: [longFrameId(frameId)] };
  return { target, injectImmediately: true };
}

/**
 * Runs a script in a tab's documents.
 * @template {any[]} Args
 * @template Result
 * @param {chrome.scripting.ScriptInjection<Args, Result>} injection
 */
async function inject(injection) {
  const { tabId, documentIds } = injection.target;
  try {
    return await chrome.scripting.executeScript(injection);
  } catch (error) {
    // Firefox has the same words for a page that is closed to us and for a document that is leaving.
    if (documentIds && /Missing host permission/.test(`${error}`)) {
      const frames = await chrome.webNavigation.getAllFrames({ tabId });
      if (!frames?.some((it) => it.documentId === documentIds[0]))
        throw new Error("the document was removed");
    }
    throw error;
  }
}

/** @param {ReturnType<typeof inFrame>} where */
async function injectScripts(where) {
  const [lacking] = await inject({ ...where, func: lacksHooks });
  if (lacking?.result) {
    await inject({ ...where, world: "MAIN", func: inviteHooks });
    await inject({ ...where, world: "MAIN", files: ["hooks.js"] });
  }
  await inject({ ...where, files: ["probe.js"] });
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
  async injectProbe(tabId, frameId, documentId) {
    const early = earlyInjections.get(`${tabId} ${frameId}`);
    if (early) await early;
    refuseErrorPage(tabId, frameId);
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
    const frames = await inject({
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
