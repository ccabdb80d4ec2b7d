// Gets the hooks into a leased tab's documents before their first script, with what the rules have to tell them.
//
// Firefox shows `Server-Timing` only to secure pages, and would cache ours for the person's tabs. So no header is
// added, and no script is registered. The document's bytes wait, unchanged, until the hooks have been injected.

// biome-ignore-all lint/correctness/noUnusedVariables: the other scripts of the bridge use these

/**
 * @typedef {object} Mark
 * @property {string} timing Its `Server-Timing` entry.
 * @property {Record<string, any>} condition As in a declarative rule.
 */

/** An answer that has not become a page by then is a file. */
const COMMIT_WAIT_MS = 3000;
const SCRIPTABLE_TYPE = /^\s*(text\/(html|plain|xml)|application\/(xhtml\+)?xml|image\/svg\+xml)/i;

/** By the id of its rule. They are stored, as the rules outlive this page. @type {Map<number, Mark>} */
const marks = new Map();
const marksRead = chrome.storage.session.get("marks").then((stored) => {
  for (const [id, mark] of /** @type {[number, Mark][]} */ (stored.marks ?? [])) marks.set(id, mark);
});
/** By tab and frame. @type {Map<string, { requestId: string, timings: string[], release: () => void }>} */
const waitingDocuments = new Map();

bridge.ownRules = {
  /** @param {{ removeRuleIds: number[], addRules: any[] }} change */
  async updateSessionRules({ removeRuleIds, addRules }) {
    await Promise.all([marksRead, offlineRulesRead]);
    for (const id of removeRuleIds) marks.delete(id);
    const others = keepOfflineRules(removeRuleIds, addRules);
    const declarative = others.flatMap(({ action: { responseHeaders, ...action }, ...rule }) => {
      if (responseHeaders)
        marks.set(rule.id, { timing: responseHeaders[0].value, condition: rule.condition });
      return responseHeaders && !action.requestHeaders ? [] : [{ ...rule, action }];
    });
    chrome.storage.session.set({ marks: [...marks] });
    await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules: declarative });
  },

  async getSessionRules() {
    await Promise.all([marksRead, offlineRulesRead]);
    const ids = (await chrome.declarativeNetRequest.getSessionRules()).map((it) => it.id);
    return [...new Set([...ids, ...marks.keys(), ...offlineRules.keys()])].map((id) => ({ id }));
  },
};

/**
 * @param {Mark["condition"]} condition
 * @param {any} answer
 */
function isMarkFor({ tabIds, requestDomains, regexFilter = "", excludedResponseHeaders = [] }, answer) {
  const host = `.${new URL(answer.url).hostname}`;
  const isSent = (/** @type {{ header: string, values: string[] }} */ { header, values }) =>
    answer.responseHeaders.some(
      (/** @type {{ name: string, value: string }} */ { name, value }) =>
        name.toLowerCase() === header &&
        values.some((it) => value.toLowerCase().includes(it.replaceAll("*", ""))),
    );
  return (
    tabIds.includes(answer.tabId) &&
    (requestDomains?.some((/** @type {string} */ it) => host.endsWith(`.${it}`)) ?? true) &&
    new RegExp(regexFilter).test(answer.url) &&
    !excludedResponseHeaders.some(isSent)
  );
}

/** @param {any} answer The headers of a document, which its request waits with. */
function startHooksEarly(answer) {
  if (isAttachment(answer) || [204, 205].includes(answer.statusCode)) return;
  if (!SCRIPTABLE_TYPE.test(headerOf(answer, "content-type") ?? "")) return;
  const timings = [...marks.values()].filter((it) => isMarkFor(it.condition, answer)).map((it) => it.timing);
  if (timings.length === 0) return;
  const key = `${answer.tabId} ${answer.frameId}`;
  const earlier = waitingDocuments.get(key);
  // An answer that asked for a password is followed by another, through the same filter.
  if (earlier && earlier.requestId === answer.requestId) return void Object.assign(earlier, { timings });
  earlier?.release();
  const held = holdBytes(answer.requestId, {
    onStart: () => setTimeout(waiting.release, COMMIT_WAIT_MS),
    // Otherwise the frame's next document would get the hooks, even after the lease.
    onError: () => waiting.release(),
  });
  const waiting = {
    requestId: answer.requestId,
    timings,
    release() {
      const hasBecomePage = waitingDocuments.get(key) !== waiting;
      if (hasBecomePage) return held.passOn();
      waitingDocuments.delete(key);
      held.letGo();
    },
  };
  waitingDocuments.set(key, waiting);
}

/**
 * Runs in the page's own world. See page/shared/realm.js.
 * @param {string[]} timings
 */
function handOverMarks(timings) {
  window["lendtab:handover"] = true;
  window["lendtab:marks"] = timings;
}

// The worker's own injection waits for this one.
navigationListeners.push((name, { tabId, frameId, documentId }) => {
  const key = `${tabId} ${frameId}`;
  const waiting = waitingDocuments.get(key);
  if (name !== "NavigationCommitted" || !waiting) return;
  const where = { ...inFrame(tabId, frameId, documentId), world: /** @type {const} */ ("MAIN") };
  const frame = `${tabId} ${shortFrameId(tabId, frameId)}`;
  waitingDocuments.delete(key);
  const injection = inject({ ...where, func: handOverMarks, args: [waiting.timings] })
    .then(() => inject({ ...where, files: ["hooks.js"] }))
    .catch(() => {})
    .finally(() => {
      if (earlyInjections.get(frame) === injection) earlyInjections.delete(frame);
      waiting.release();
    });
  earlyInjections.set(frame, injection);
});
