// Waiting in a page that may be hidden, where timers crawl and no frame ever comes.

import { askHooks, onHook } from "./hook-link.js";
import { lease } from "./lease.js";

const FRAME_MS = 16;
/** A visible page that draws nothing for this long is not going to. */
const FRAME_TIMEOUT_MS = 250;

const taskChannel = new MessageChannel();
/** @type {(() => void)[]} */
const taskWaiters = [];
taskChannel.port1.onmessage = () => taskWaiters.shift()?.();

/** @returns {Promise<void>} */
export function nextTask() {
  return new Promise((resolve) => {
    taskWaiters.push(resolve);
    taskChannel.port2.postMessage(null);
  });
}

/**
 * Waits by the worker's clock.
 * @param {number} ms
 */
export async function workerSleep(ms) {
  await chrome.runtime.sendMessage({ wakeIn: ms }).catch(() => {});
}

/** Waits until the page has had a frame, a real one or the hooks' own. */
export async function nextFrame() {
  if (document.hidden) {
    await workerSleep(FRAME_MS);
    askHooks("frame");
  } else {
    await Promise.race([new Promise(requestAnimationFrame), workerSleep(FRAME_TIMEOUT_MS)]);
  }
  await nextTask();
}

onHook("wake", async (ms) => {
  await workerSleep(Math.min(Math.max(Number(ms) || 0, 0), 1000));
  if (!lease.signal.aborted) askHooks("tick");
});
