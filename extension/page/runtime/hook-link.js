// The channel to the hooks in the page's own world. The page can use it too, so nothing from it is trusted.

import { lease, WHILE_LEASED } from "./lease.js";

/** @type {Map<string, (detail: any, event: Event) => unknown>} */
const hookListeners = new Map();
/** @type {unknown} */
let hookAnswer;
/** `refused`: the page has broken what the hooks need, and they have stayed out. */
export const hookLink = { refused: false };

/**
 * Events are delivered at once, so the answer is there when the dispatch returns.
 * @param {string} name
 * @param {unknown} [detail]
 * @param {EventTarget} [about] The hooks find it in the event's path, unless it is in a closed shadow root.
 * @returns {any}
 */
export function askHooks(name, detail = null, about = window) {
  hookAnswer = undefined;
  const question = new CustomEvent("lendtab:ask", {
    detail: JSON.stringify([name, detail]),
    cancelable: true,
    composed: true,
  });
  hookLink.refused = !EventTarget.prototype.dispatchEvent.call(about, question);
  return hookAnswer;
}

/**
 * @param {string} name
 * @param {(detail: any, event: Event) => unknown} listener
 */
export function onHook(name, listener) {
  hookListeners.set(name, listener);
}

/** @type {(() => unknown)[]} */
const visibilityListeners = [];

/**
 * Use this for `visibilitychange`, which the hooks keep from a page that is to seem in front, and so from us.
 * @param {() => unknown} listener It may run when nothing has changed.
 */
export function onVisibilityChange(listener) {
  visibilityListeners.push(listener);
  document.addEventListener("visibilitychange", listener, WHILE_LEASED);
}

onHook("visibility", () => {
  for (const listener of visibilityListeners) listener();
});

onHook("answer", (answer) => {
  hookAnswer = answer;
});

addEventListener(
  "lendtab:tell",
  (event) => {
    // The extension was reloaded or has crashed, and nobody else will end the lease.
    if (!chrome.runtime?.id) return lease.abort();
    const [name, detail] = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
    hookListeners.get(name)?.(detail, event);
  },
  { capture: true, signal: lease.signal },
);
