// Calls to the probes. The first call to a document injects a function; later ones go by a port, at a third of the cost.

/**
 * @typedef {object} Line
 * @property {string} documentId
 * @property {chrome.runtime.Port} port
 * @property {Map<number, (answer: string | null | undefined) => void>} waiting
 */

/** By tab and frame. @type {Map<string, Line>} */
const probeLines = new Map();
/** How many injected calls are on their way. A port opens only when it could overtake none. @type {Map<string, number>} */
const injectedCalls = new Map();
let lastCallId = 0;

/**
 * Runs in the page. The empty string means that the probe is not there yet.
 * @param {string} lease
 * @param {string} operation
 * @param {string} request
 */
function callProbe(lease, operation, request) {
  if (typeof globalThis.lendtabProbe === "function")
    return globalThis.lendtabProbe(lease, operation, request);
  if (operation !== "withdraw") return "";
  // The hooks start by themselves, also in a page that gets no probe. See page/runtime/hook-link.js.
  const withdrawHooks = () => {
    if (typeof globalThis.lendtabProbe === "function") return;
    const question = new CustomEvent("lendtab:ask", { detail: JSON.stringify(["withdraw", null]) });
    EventTarget.prototype.dispatchEvent.call(window, question);
  };
  withdrawHooks();
  const { document } = window;
  // Before a document's first byte they have not started yet.
  if (document.readyState === "loading")
    document.addEventListener("readystatechange", withdrawHooks, { once: true });
  return "";
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {string} documentId
 */
function openLine(tabId, frameId, documentId) {
  const key = `${tabId} ${frameId}`;
  /** @type {Line} */
  const line = { documentId, port: chrome.tabs.connect(tabId, { documentId }), waiting: new Map() };
  probeLines.set(key, line);
  line.port.onMessage.addListener((/** @type {[number, string | null]} */ [id, answer]) => {
    line.waiting.get(id)?.(answer);
    line.waiting.delete(id);
  });
  line.port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    if (probeLines.get(key) === line) probeLines.delete(key);
    for (const settle of line.waiting.values()) settle(undefined);
  });
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {[string, string, string]} args
 * @param {string} [documentId]
 */
async function injectCall(tabId, frameId, args, documentId) {
  const key = `${tabId} ${frameId}`;
  injectedCalls.set(key, (injectedCalls.get(key) ?? 0) + 1);
  try {
    const where = inFrame(tabId, frameId, documentId);
    const [frame] = await inject({ ...where, func: callProbe, args });
    if (frame?.result && injectedCalls.get(key) === 1 && probeLines.get(key)?.documentId !== frame.documentId)
      openLine(tabId, frameId, frame.documentId);
    return frame?.result;
  } finally {
    const left = (injectedCalls.get(key) ?? 1) - 1;
    if (left > 0) injectedCalls.set(key, left);
    else injectedCalls.delete(key);
  }
}

/**
 * Undefined if the document went away first.
 * @param {number} tabId
 * @param {number} frameId
 * @param {string} lease
 * @param {string} operation
 * @param {string} request
 * @param {string} [documentId]
 */
bridge.runProbe = async (tabId, frameId, lease, operation, request, documentId) => {
  // Where the page before is still there, it must go on keeping keys out, and be left clean.
  if (operation !== "withdraw" && operation !== "shieldKeys") refuseErrorPage(tabId, frameId);
  const line = probeLines.get(`${tabId} ${frameId}`);
  if (!line || (documentId && documentId !== line.documentId))
    return injectCall(tabId, frameId, [lease, operation, request], documentId);
  const id = ++lastCallId;
  /** @type {string | null | undefined} */
  const answer = await new Promise((resolve) => {
    line.waiting.set(id, resolve);
    line.port.postMessage([id, lease, operation, request]);
  });
  // A port would write a long answer as JSON a second time, and takes none above 64 MiB.
  if (answer === null) return injectCall(tabId, frameId, [lease, "longAnswer", `${id}`], line.documentId);
  // The probe has withdrawn, and its successor needs a port of its own.
  if (answer === "" && probeLines.get(`${tabId} ${frameId}`) === line)
    probeLines.delete(`${tabId} ${frameId}`);
  // This fails if the tab has closed.
  if (answer === undefined) await chrome.tabs.get(tabId);
  return answer;
};

/** The tabs that the browser has frozen. @type {Set<number>} */
const frozenTabs = new Set();

/** A page that has crashed or been discarded has no port. @param {number} tabId */
bridge.isAwake = (tabId) => probeLines.has(`${tabId} 0`) && !frozenTabs.has(tabId);

chrome.tabs.onUpdated.addListener((tabId, { frozen }) => {
  if (frozen) frozenTabs.add(tabId);
  else if (frozen === false) frozenTabs.delete(tabId);
});
chrome.tabs.onRemoved.addListener((tabId) => frozenTabs.delete(tabId));

/** The tabs that show Firefox's page for a crash. Their status does not tell. @type {Set<number>} */
const crashedTabs = new Set();

/** @param {number} tabId */
bridge.showsCrash = (tabId) => crashedTabs.has(tabId);

chrome.webNavigation.onDOMContentLoaded.addListener(({ tabId, frameId, url }) => {
  if (frameId === 0 && url.startsWith("about:tabcrashed")) crashedTabs.add(tabId);
});
chrome.webNavigation.onBeforeNavigate.addListener(({ tabId, frameId }) => {
  if (frameId === 0) crashedTabs.delete(tabId);
});
chrome.tabs.onRemoved.addListener((tabId) => crashedTabs.delete(tabId));

/** How long a document that has been left may still answer. */
const LAST_ANSWERS_MS = 1000;

// A document's port may close later than this. Firefox leaves it open and mute while the page is in its cache.
chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, documentId }) => {
  for (const [key, line] of probeLines) {
    const isLeft =
      frameId === 0 ? key.startsWith(`${tabId} `) : key === `${tabId} ${shortFrameId(tabId, frameId)}`;
    if (!isLeft || line.documentId === documentId) continue;
    probeLines.delete(key);
    setTimeout(() => {
      for (const settle of line.waiting.values()) settle(undefined);
    }, LAST_ANSWERS_MS);
  }
});
