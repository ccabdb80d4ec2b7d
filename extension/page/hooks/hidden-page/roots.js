// The document and the shadow roots that the hooks know of.

import { SavedSet, SavedWeakRef } from "../../shared/builtins.js";
import { append, callNode, nodeProperty } from "../../shared/plain.js";
import { wrap } from "../probe-link.js";

/** @type {Set<WeakRef<ShadowRoot>>} */
const knownShadowRoots = new SavedSet();
/** @type {((root: Document | ShadowRoot) => void)[]} */
const rootListeners = [];

export function trackRoots() {
  wrap(Element.prototype, "attachShadow", (call, args) => {
    const root = call(...args);
    knownShadowRoots.add(new SavedWeakRef(root));
    for (const listener of rootListeners) listener(root);
    return root;
  });
  findShadowRoots(document);
}

/**
 * Runs `listener` for each root that there is, and for each one to come.
 * @param {(root: Document | ShadowRoot) => void} listener
 */
export function onEveryRoot(listener) {
  append(rootListeners, listener);
  for (const root of knownRoots()) listener(root);
}

/** @param {Document | ShadowRoot} root */
function findShadowRoots(root) {
  for (const element of callNode(root, "querySelectorAll", "*")) {
    const shadowRoot = nodeProperty(element, "shadowRoot");
    if (!shadowRoot) continue;
    knownShadowRoots.add(new SavedWeakRef(shadowRoot));
    findShadowRoots(shadowRoot);
  }
}

export function* knownRoots() {
  yield document;
  for (const reference of knownShadowRoots) {
    const root = reference.deref();
    if (root) yield root;
    else knownShadowRoots.delete(reference);
  }
}
