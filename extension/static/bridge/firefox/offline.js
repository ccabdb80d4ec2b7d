// Cuts tabs off from the network. A declarative rule would stop a request before a service worker could answer it.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/** The tabs of each rule, by its id. @type {Map<number, number[]>} */
const offlineRules = new Map();
/** By tab. @type {Map<number, () => { cancel: boolean }>} */
const offlineListeners = new Map();

const offlineRulesRead = chrome.storage.session.get("offlineRules").then((stored) => {
  for (const [id, tabs] of /** @type {[number, number[]][]} */ (stored.offlineRules ?? []))
    offlineRules.set(id, tabs);
  enforceOffline();
});

/** A listener stays while its tab is offline, since a request that waits for a removed one goes through. */
function enforceOffline() {
  const { onBeforeSendHeaders } = chrome.webRequest;
  const wanted = [...offlineRules.values()].flat();
  for (const [tabId, listener] of offlineListeners) {
    if (!wanted.includes(tabId) && offlineListeners.delete(tabId))
      onBeforeSendHeaders.removeListener(listener);
  }
  for (const tabId of wanted) {
    if (offlineListeners.has(tabId)) continue;
    const listener = () => ({ cancel: true });
    offlineListeners.set(tabId, listener);
    onBeforeSendHeaders.addListener(listener, { urls: ["<all_urls>"], tabId }, ["blocking"]);
  }
}

/**
 * Takes over the rules that block all of a tab's requests, and gives the rest.
 * @param {number[]} removedIds
 * @param {any[]} rules
 */
function keepOfflineRules(removedIds, rules) {
  const own = rules.filter(
    ({ action, condition: { tabIds, resourceTypes, ...more } }) =>
      action.type === "block" && resourceTypes && tabIds && Object.keys(more).length === 0,
  );
  const removed = removedIds.filter((id) => offlineRules.delete(id));
  for (const { id, condition } of own) offlineRules.set(id, condition.tabIds);
  if (removed.length + own.length > 0) {
    enforceOffline();
    chrome.storage.session.set({ offlineRules: [...offlineRules] });
  }
  return rules.filter((rule) => !own.includes(rule));
}
