// Asks the worker about each request that the hooks hold back for a mock.

import { askHooks, onHook } from "../runtime/hook-link.js";

const MAX_HELD_URL_CHARS = 65_536;

/** @param {unknown[]} patterns */
export function setMocks(patterns) {
  askHooks("mocks", patterns);
}

onHook("held", async ({ id, method, url, synchronous }) => {
  const text = (/** @type {unknown} */ value) => String(value).slice(0, MAX_HELD_URL_CHARS).toWellFormed();
  const held = { method: text(method), url: text(url), synchronous: synchronous === true };
  const verdict = await chrome.runtime.sendMessage({ held }).catch(() => null);
  askHooks("verdict", { id, verdict: verdict ? JSON.parse(verdict) : null });
});
