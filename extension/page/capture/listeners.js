// The elements that listen for a press of the mouse, as far as the hooks have seen.

import { askHooks, onHook } from "../runtime/hook-link.js";

/** @type {WeakSet<EventTarget>} */
const listeningElements = new WeakSet();
let hasHeardOfListeners = false;

onHook("listens", (listens, event) => {
  const [element] = event.composedPath();
  if (listens) listeningElements.add(element);
  else listeningElements.delete(element);
});

export function currentListeners() {
  if (askHooks("reportListeners", !hasHeardOfListeners)) hasHeardOfListeners = true;
  return listeningElements;
}
