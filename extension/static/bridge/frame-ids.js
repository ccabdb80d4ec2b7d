// The worker and its clients know a frame by a 32-bit number. Firefox's ids are longer, so each gets a short one.

const LARGEST_FRAME_ID = 2 ** 31 - 1;
/** For each tab, the short number of each long id. @type {Map<number, Map<number, number>>} */
const shortFrameIds = new Map();
/** @type {Map<number, number>} */
const longFrameIds = new Map();
/** Starts above the ids that Firefox gives the frames of its own process. */
let lastShortFrameId = 1_000_000;

/**
 * @param {number} tabId
 * @param {number} [id] As the browser has it.
 */
function shortFrameId(tabId, id = 0) {
  if (id <= LARGEST_FRAME_ID) return id;
  const ofTab = shortFrameIds.get(tabId) ?? new Map();
  if (!ofTab.has(id)) {
    shortFrameIds.set(tabId, ofTab.set(id, ++lastShortFrameId));
    longFrameIds.set(lastShortFrameId, id);
  }
  return /** @type {number} */ (ofTab.get(id));
}

globalThis.longFrameId = (id) => longFrameIds.get(id) ?? id;

globalThis.withShortFrameIds = (details) => {
  const { tabId, frameId, parentFrameId = -1 } = details;
  return {
    ...details,
    frameId: shortFrameId(tabId, frameId),
    parentFrameId: shortFrameId(tabId, parentFrameId),
  };
};

chrome.tabs.onRemoved.addListener((tabId) => {
  for (const id of shortFrameIds.get(tabId)?.values() ?? []) longFrameIds.delete(id);
  shortFrameIds.delete(tabId);
});
