// The elements that listen for a press of the mouse, as far as the hooks have seen.

import { askHooks, onHook } from "../runtime/hook-link.js";

/** @type {WeakSet<EventTarget>} */
const listeningElements = new WeakSet();
let hasHeardOfListeners = false;
/** @type {Element[]} */
const changedListeners = [];

onHook("listens", (listens, event) => {
  const [element] = event.composedPath();
  if (element instanceof Element && Boolean(listens) !== listeningElements.has(element))
    changedListeners.push(element);
  if (listens) listeningElements.add(element);
  else listeningElements.delete(element);
});

/** The elements that have begun or ceased to listen since this was last asked. */
export function takeListenerChanges() {
  return changedListeners.splice(0);
}

export function currentListeners() {
  if (askHooks("reportListeners", !hasHeardOfListeners)) hasHeardOfListeners = true;
  return listeningElements;
}
