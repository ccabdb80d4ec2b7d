// The flat tree: the DOM as it is drawn, through shadow roots and slots.

import { native } from "./native.js";

/** The built-in elements that may host a shadow root. */
const SHADOW_HOSTS = wordSet(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span",
);

/** @param {string} words */
export function wordSet(words) {
  return new Set(words.trim().split(/\s+/));
}

/**
 * The element's shadow root, open or closed.
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
export function shadowRootOf(element) {
  const tag = native(element).localName;
  if (!(SHADOW_HOSTS.has(tag) || String(tag).includes("-")) || !(element instanceof HTMLElement)) return null;
  if (chrome.dom) return chrome.dom.openOrClosedShadowRoot(element) ?? null;
  return /** @type {any} */ (element).openOrClosedShadowRoot;
}

/**
 * The element that `node` is drawn inside: its slot, its parent or its shadow root's host.
 * @param {Node} node
 * @returns {Element | null}
 */
export function flatParent(node) {
  const parent = native(node).parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` is null when the root is closed.
  for (const slot of shadowRootOf(parent)?.querySelectorAll("slot") ?? []) {
    if (slot.assignedNodes().includes(node)) return slot;
  }
  return parent;
}

/** The document and all its shadow roots. */
export function allRoots() {
  return [document, ...shadowRootsIn(document)];
}

/**
 * Its own, and those of all that is inside it.
 * @param {Document | Element} top
 */
export function shadowRootsIn(top) {
  const own = top instanceof Element && shadowRootOf(top);
  /** @type {Node[]} */
  const trees = own ? [top, own] : [top];
  for (const tree of trees) {
    const walker = document.createTreeWalker(tree, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const shadow = shadowRootOf(/** @type {Element} */ (walker.currentNode));
      if (shadow) trees.push(shadow);
    }
  }
  return /** @type {ShadowRoot[]} */ (trees.slice(1));
}

/**
 * Every match in the document and in all its shadow roots. Throws if the selector is not valid.
 * @param {string} selector
 */
export function queryDeep(selector) {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * The focused element of this document, inside any shadow roots.
 * @returns {Element | null}
 */
export function deepActiveElement() {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowRootOf(inner)?.activeElement ?? null) active = inner;
  return active;
}

/**
 * The element and all that it is drawn inside, innermost first.
 * @param {Element | null} element
 */
export function selfAndAncestors(element) {
  const all = [];
  for (let at = element; at; at = flatParent(at)) all.push(at);
  return all;
}

/**
 * The elements drawn directly inside this one.
 * @param {Element} element
 */
export function flatChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedElements() : [];
  return assigned.length > 0 ? assigned : [...(shadowRootOf(element) ?? native(element)).children];
}

/**
 * Every element drawn inside this one, in order.
 * @param {Element} root
 */
export function* flatDescendants(root) {
  const pending = flatChildren(root).reverse();
  for (let element = pending.pop(); element; element = pending.pop()) {
    yield element;
    for (const child of flatChildren(element).reverse()) pending.push(child);
  }
}

export function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * The selection, as the tree that holds `node` sees it.
 * @param {Node} node
 */
export function selectionAround(node) {
  return /** @type {Document} */ (native(node).getRootNode()).getSelection?.() ?? getSelection();
}
