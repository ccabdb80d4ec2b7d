// Asks a page's frames where they are. See src/browser/tabs/frames.rs.

/** The answers to each roll call that is under way. @type {Map<string, object[]>} */
const rollCalls = new Map();

/**
 * Runs in each frame. It answers by message, as one hung frame would hold up the results of all.
 * @param {string} rollCall
 */
async function answerRollCall(rollCall) {
  const path = [];
  for (let inner = window; inner !== inner.parent; inner = inner.parent) {
    let index = inner.parent.length - 1;
    while (index >= 0 && inner.parent[index] !== inner) index--;
    path.unshift(index);
  }
  const place = { path, parentOrigin: window.location.ancestorOrigins[0] ?? "", childCount: window.length };
  await chrome.runtime.sendMessage({ rollCall, place });
}

chrome.runtime.onMessage.addListener((message, { tab, frameId, documentId, url, origin }, respond) => {
  const answers = rollCalls.get(message?.rollCall);
  if (!answers || !tab?.id) return false;
  answers.push({ ...message.place, frameId: shortFrameId(tab.id, frameId), documentId, url, origin });
  respond();
  return false;
});

/**
 * The frames of the page that the tab shows. Chrome also lists those of prerendered and cached pages.
 * @param {number} tabId
 */
bridge.listFrames = async (tabId) => {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  return frames
    .filter(({ documentLifecycle = "active" }) => documentLifecycle === "active")
    .map((frame) => {
      const failure = globalThis.ownNavigation?.failureIn(tabId, frame.frameId);
      return withShortFrameIds({
        ...frame,
        tabId,
        ...(failure && { url: failure.url, errorOccurred: true }),
      });
    });
};

/**
 * Gives the answers, and whether there was time for every frame to give one.
 * @param {number} tabId
 * @param {number} timeoutMs
 */
bridge.callFrames = async (tabId, timeoutMs) => {
  const rollCall = crypto.randomUUID();
  /** @type {object[]} */
  const answers = [];
  rollCalls.set(rollCall, answers);
  const target = { tabId, allFrames: true };
  const asked = inject({ target, injectImmediately: true, func: answerRollCall, args: [rollCall] })
    // A page that is closed to us has no frames to give.
    .catch(() => {})
    .then(() => true);
  const isWhole = await Promise.race([
    asked,
    new Promise((resolve) => setTimeout(resolve, timeoutMs, false)),
  ]);
  rollCalls.delete(rollCall);
  return [answers, isWhole];
};
