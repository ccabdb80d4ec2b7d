// Lays out `content-visibility: auto` boxes as they near the viewport, by a marker and a style sheet of ours.
// They stay so until the lease ends, which keeps the page from jumping.

import { selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { lease, WHILE_LEASED } from "../runtime/lease.js";
import { isNearViewport } from "./distance.js";

const NEAR_MARKER = "data-lendtab-near";
/** Chrome's own, in viewports. */
const RELEVANT_MARGIN = 1.5;
/** Laying out a box may uncover others, or bring them near. */
const MAX_LAYOUT_ROUNDS = 5;

/** With whether the page last heard that each is skipped. @type {Map<Element, boolean>} */
const skippingBoxes = new Map();
/** @type {Set<Document | ShadowRoot>} */
const styledRoots = new Set();
/** @type {CSSStyleSheet | undefined} */
let nearSheet;

/**
 * Returns whether it is new to us.
 * @param {Element} box
 */
export function noteSkipping(box) {
  // An editor would take a marker inside it for an edit.
  if (skippingBoxes.has(box) || native(native(box).parentElement)?.isContentEditable) return false;
  const inner = native(native(box).firstElementChild);
  skippingBoxes.set(box, !inner?.checkVisibility({ contentVisibilityAuto: true }));
  return true;
}

/** @param {Element} box */
function isMarked(box) {
  return native(box).hasAttribute(NEAR_MARKER);
}

export function layOutNearby() {
  for (const box of skippingBoxes.keys()) if (!native(box).isConnected) forgetBox(box);
  const margins = /** @type {const} */ ([innerWidth * RELEVANT_MARGIN, innerHeight * RELEVANT_MARGIN]);
  for (let round = 0; round < MAX_LAYOUT_ROUNDS && skippingBoxes.size > 0; round++) {
    const near = new Set([...skippingBoxes.keys()].filter((box) => isNearViewport(box, ...margins)));
    const unmarked = [...near].filter((box) => !isMarked(box));
    markBoxes(unmarked);
    for (const box of skippingBoxes.keys()) announceSkipping(box, !near.has(box));
    if (unmarked.length === 0) break;
  }
}

/** For a page that the browser draws again. It says nothing of the boxes that we have laid out. */
export function showSkipped() {
  for (const box of skippingBoxes.keys()) {
    if (isMarked(box)) announceSkipping(box, false);
    else skippingBoxes.delete(box);
  }
}

/**
 * @param {Element} box
 * @param {boolean} skipped
 */
function announceSkipping(box, skipped) {
  if (skippingBoxes.get(box) === skipped) return;
  skippingBoxes.set(box, skipped);
  const init = { skipped, bubbles: true };
  native(box).dispatchEvent(
    new ContentVisibilityAutoStateChangeEvent("contentvisibilityautostatechange", init),
  );
}

/** @param {Element[]} boxes Those that the page no longer has skipped are forgotten. */
function markBoxes(boxes) {
  const styles = boxes.map((box) => {
    const { contentVisibility, contain } = getComputedStyle(box);
    return { box, contentVisibility, size: /inline-size|size/.exec(contain.replace("strict", "size"))?.[0] };
  });
  for (const { box, contentVisibility, size } of styles) {
    if (contentVisibility !== "auto") {
      forgetBox(box);
      continue;
    }
    styleRoot(/** @type {Document | ShadowRoot} */ (native(box).getRootNode()));
    native(box).setAttribute(NEAR_MARKER, size ?? "");
    for (const element of selfAndAncestors(box)) restyling.observe(element, { attributes: true });
  }
}

/** @param {Element} box */
function forgetBox(box) {
  skippingBoxes.delete(box);
  native(box).removeAttribute(NEAR_MARKER);
}

/** @param {Document | ShadowRoot} root */
function styleRoot(root) {
  if (!nearSheet) {
    nearSheet = new CSSStyleSheet();
    // A box that is not skipped is still contained.
    const rule = (/** @type {string} */ size) =>
      `[${NEAR_MARKER}="${size}"] { content-visibility: visible !important; contain: layout style paint ${size} !important }`;
    // Without size containment this does nothing, except that Firefox then measures the box again.
    const remeasure = `[${NEAR_MARKER}=""] { contain-intrinsic-size: auto 0px !important }`;
    nearSheet.replaceSync([...["", "size", "inline-size"].map(rule), remeasure].join("\n"));
  }
  styledRoots.add(root);
  root.addEventListener("contentvisibilityautostatechange", dropOwnChange, WHILE_LEASED);
  if (!root.adoptedStyleSheets.includes(nearSheet)) root.adoptedStyleSheets.push(nearSheet);
}

/**
 * The browser reports our marking of a box too, later and not always.
 * @param {Event} event
 */
function dropOwnChange(event) {
  if (event.isTrusted && isMarked(/** @type {Element} */ (event.target))) event.stopImmediatePropagation();
}

/** Our rule would outweigh the page's own wish to hide a box, so we look again when that may have changed. */
const restyling = new MutationObserver((records) => {
  const changed = new Set(
    records.filter((it) => !it.attributeName?.startsWith("data-lendtab")).map((it) => it.target),
  );
  if (changed.size === 0) return;
  const isAffected = (/** @type {Element} */ box) => selfAndAncestors(box).some((it) => changed.has(it));
  const boxes = [...skippingBoxes.keys()].filter((box) => isMarked(box) && isAffected(box));
  for (const box of boxes) native(box).removeAttribute(NEAR_MARKER);
  markBoxes(boxes);
});

lease.signal.addEventListener("abort", () => {
  restyling.disconnect();
  for (const box of skippingBoxes.keys()) forgetBox(box);
  for (const root of styledRoots)
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((it) => it !== nearSheet);
});
