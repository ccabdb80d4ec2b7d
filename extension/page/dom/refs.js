// This document's refs. The worker chooses the numbers; this table only remembers them.

import { flatParent } from "./flat-tree.js";
import { native } from "./native.js";

/** @import { Redrawn, RefBinding } from "../messages.js" */

/** Enough for an action's before and after, with a read in between. */
const MAX_KEPT_CAPTURES = 3;
/** Captures are bound at once; after this long they would only keep removed elements alive. */
const CAPTURE_TTL_MS = 60_000;

/** @type {Map<number, WeakRef<Element>>} */
const elementsByRef = new Map();
/** @type {WeakMap<Element, number>} */
const refsByElement = new WeakMap();
const collectedRefs = new FinalizationRegistry((/** @type {number} */ ref) => {
  // A twin may have the ref by now.
  if (!elementsByRef.get(ref)?.deref()) elementsByRef.delete(ref);
});
/** What was round an element when it got its ref, and so is older than a later redraw. @type {WeakSet<Node>} */
const holders = new WeakSet();
/** @type {Map<number, Node[]>} */
const keptCaptures = new Map();
// A random start keeps a binding meant for an earlier document from fitting this one.
const firstCaptureId = Math.floor(Math.random() * 2 ** 30);
let lastCaptureId = firstCaptureId;

/** @type {(capture: number, element: Element) => unknown} */
let bindingListener = () => {};

/** @param {typeof bindingListener} listener Hears of each element that gets a ref, and by way of which capture. */
export function onBinding(listener) {
  bindingListener = listener;
}

/**
 * Keeps a capture's nodes for `bind`, and returns the capture's id.
 * @param {Node[]} nodes
 */
export function keepCapture(nodes) {
  const id = ++lastCaptureId;
  keptCaptures.set(id, nodes);
  keptCaptures.delete(id - MAX_KEPT_CAPTURES);
  setTimeout(() => keptCaptures.delete(id), CAPTURE_TTL_MS);
  return id;
}

/**
 * The number in a capture of the first of these elements that is in it, or else of the root.
 * @param {number} capture
 * @param {Element[]} elements
 */
export function indexInCapture(capture, elements) {
  for (const element of elements) {
    const index = keptCaptures.get(capture)?.indexOf(element) ?? -1;
    if (index >= 0) return index;
  }
  return 0;
}

/** @param {number} capture */
export function nodesOfCapture(capture) {
  return keptCaptures.get(capture);
}

/** @param {number} capture */
export function isKept(capture) {
  return keptCaptures.has(capture);
}

/**
 * Gives captured elements their refs. False if the capture is not of this document, or too old.
 * @param {RefBinding} request
 */
export function bind(request) {
  const nodes = keptCaptures.get(request.capture);
  if (!nodes) return false;
  for (const [index, ref] of request.pairs) {
    const element = /** @type {Element} */ (nodes[index]);
    elementsByRef.set(ref, new WeakRef(element));
    refsByElement.set(element, ref);
    collectedRefs.register(element, ref);
    for (let up = flatParent(element); up && !holders.has(up); up = flatParent(up)) holders.add(up);
    bindingListener(request.capture, element);
  }
  return true;
}

/**
 * Passes refs on from elements that have left this document to their twins, and returns those refs.
 * @param {Redrawn} request
 */
export function bindTwins({ frame_id, capture, earlier, twins }) {
  const nodes = keptCaptures.get(capture);
  if (!nodes || earlier < firstCaptureId || earlier > lastCaptureId) return [];
  // An element that is only hidden is in no capture, but is still connected.
  const heirs = twins.filter(
    ({ reference, within }) => !elementFor(reference) && (within === null || holders.has(nodes[within])),
  );
  for (const { reference } of heirs) {
    // The page may have kept it, to put it back later.
    const old = elementsByRef.get(reference)?.deref();
    if (old) refsByElement.delete(old);
  }
  bind({ frame_id, capture, pairs: heirs.map(({ node, reference }) => [node, reference]) });
  return heirs.map(({ reference }) => reference);
}

/**
 * The element that `ref` names, while it is in this document.
 * @param {number} ref
 * @returns {Element | null}
 */
export function elementFor(ref) {
  const element = elementsByRef.get(ref)?.deref();
  return element && native(element).isConnected && native(element).ownerDocument === document
    ? element
    : null;
}

/**
 * @param {Element} element
 * @returns {number | null}
 */
export function refOf(element) {
  return refsByElement.get(element) ?? null;
}
