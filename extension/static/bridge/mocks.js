// Carries a request that a page holds back to the worker, and the verdict to that very document.

/** By ticket. @type {Map<number, (verdict: string) => void>} */
const heldRequests = new Map();
let lastTicket = 0;

chrome.runtime.onMessage.addListener((message, { tab, origin, url }, respond) => {
  if (!message?.held || !tab) return false;
  heldRequests.set(++lastTicket, respond);
  // A sandboxed document has no origin, and goes by its address.
  const from = origin === "null" && url ? new URL(url).origin : origin;
  emit("RequestHeld", [tab.id, lastTicket, { ...message.held, origin: from }]);
  return true;
});

/**
 * @param {number} ticket
 * @param {string} verdict
 */
bridge.answerHeldRequest = (ticket, verdict) => {
  heldRequests.get(ticket)?.(verdict);
  heldRequests.delete(ticket);
};
