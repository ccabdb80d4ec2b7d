// Keeps the style sheets and the elements of some trees rewritten, as they come and change.

import { listenOn, SavedMap, SavedSet, SavedWeakMap } from "../builtins.js";
import { callNode, nodeProperty } from "../plain.js";
import { globalAtStart } from "../realm.js";
import { mediaOf } from "./lists.js";
import { emulatedMedia, emulatedQuery, emulatedSchemes, setMediaValues } from "./queries.js";

/** @typedef {Document | ShadowRoot} StyledRoot */

const STYLED_ELEMENTS = 'source[media], meta[name="color-scheme" i], [style*="color-scheme"]';
const STYLE_MUTATIONS = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["media", "content", "style", "disabled"],
};
const StyleObserver = globalAtStart("MutationObserver");

/** What has been rewritten, with the way to do it again. It may be out of the page by then. @type {Map<any, (it: any) => void>} */
let rewritten = new SavedMap();
/** @type {WeakMap<CSSStyleSheet, boolean>} */
let restyledSheets = new SavedWeakMap();
/** @type {WeakMap<StyledRoot, boolean>} */
const heardRoots = new SavedWeakMap();
/** @type {MutationObserver | undefined} */
let styleObserver;
/** @type {(root: StyledRoot) => void} */
let afterRestyling = () => {};

/** @param {typeof afterRestyling} listener */
export function onRestyled(listener) {
  afterRestyling = listener;
}

/**
 * @param {Record<string, string>} features With none, all is undone.
 * @param {Iterable<StyledRoot>} roots
 */
export function emulateMedia(features, roots) {
  setMediaValues(features);
  const earlier = rewritten;
  rewritten = new SavedMap();
  restyledSheets = new SavedWeakMap();
  for (const it of earlier.keys()) earlier.get(it)?.(it);
  if (!emulatedMedia.isOn) styleObserver?.disconnect();
  for (const root of roots) {
    if (emulatedMedia.isOn) followRoot(root);
    else restyleRoot(root);
  }
}

/** @param {StyledRoot} root */
export function followRoot(root) {
  if (!emulatedMedia.isOn) return;
  styleObserver ??= new StyleObserver(followMutations);
  styleObserver.observe(root, STYLE_MUTATIONS);
  if (!heardRoots.get(root)) {
    // A sheet that has loaded, or come into the page with its shadow root, makes no mutation.
    const onLoad = (/** @type {Event} */ { target }) =>
      emulatedMedia.isOn && /** @type {any} */ (target).sheet && restyleRoot(root);
    listenOn(root, "load", onLoad, true);
    heardRoots.set(root, true);
  }
  restyleRoot(root);
}

/** For a script that reads a style before we would hear of what it has changed. */
export function catchUpWithStyles() {
  followMutations(styleObserver?.takeRecords() ?? []);
  // A script that waited for a sheet can run before that sheet's `load` event.
  if (nodeProperty(document, "readyState") === "loading") restyleSheetsOf(document);
}

/** @param {MutationRecord[]} records */
function followMutations(records) {
  /** @type {Set<StyledRoot>} */
  const roots = new SavedSet();
  for (const { target, attributeName } of records) {
    if (attributeName === "style") restyleElement(/** @type {Element} */ (target));
    else roots.add(callNode(target, "getRootNode"));
  }
  for (const root of roots) if (root === document || root instanceof ShadowRoot) restyleRoot(root);
}

/** @param {StyledRoot} root */
function restyleRoot(root) {
  restyleSheetsOf(root);
  for (const element of callNode(root, "querySelectorAll", STYLED_ELEMENTS)) restyleElement(element);
  afterRestyling(root);
}

/** @param {StyledRoot} root */
export function restyleSheetsOf(root) {
  for (const sheet of nodeProperty(root, "styleSheets")) restyleSheet(sheet);
  for (const sheet of nodeProperty(root, "adoptedStyleSheets")) restyleSheet(sheet);
}

/** Null for a sheet of another origin. @param {CSSStyleSheet} sheet */
export function rulesIfReadable(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

/**
 * @param {CSSStyleSheet} sheet
 * @param {boolean} [isNew] Its rules have been replaced.
 */
export function restyleSheet(sheet, isNew = false) {
  restyleMediaList(mediaOf(sheet));
  const rules = rulesIfReadable(sheet);
  if (!rules?.length) return;
  const isDone = !isNew && restyledSheets.get(sheet);
  restyledSheets.set(sheet, true);
  for (const rule of rules) {
    // What it imports may have loaded since.
    if (isDone && !(rule instanceof CSSImportRule || rule instanceof CSSLayerStatementRule)) break;
    restyleRule(rule);
  }
}

/** @param {any} rule Of any kind. */
export function restyleRule(rule) {
  const media = mediaOf(rule);
  const { style, styleSheet, cssRules } = rule;
  if (media) restyleMediaList(media);
  if (style) restyleDeclarations(style);
  if (styleSheet) restyleSheet(styleSheet);
  if (cssRules) for (const inner of cssRules) restyleRule(inner);
}

/**
 * Whether `thing` has to be given its `wanted` text.
 * @template T
 * @param {T} thing
 * @param {(thing: T) => void} restyle
 * @param {string} now
 * @param {string} wanted
 */
function needsRewriting(thing, restyle, now, wanted) {
  if (wanted === now) return false;
  emulatedMedia.rewrites++;
  if (emulatedMedia.isOn) rewritten.set(thing, restyle);
  return true;
}

/** @param {MediaList} list */
export function restyleMediaList(list) {
  const now = list.mediaText;
  const wanted = now && emulatedQuery(now);
  if (needsRewriting(list, restyleMediaList, now, wanted)) list.mediaText = wanted;
}

/** @param {CSSStyleDeclaration} style */
function restyleDeclarations(style) {
  const now = style.getPropertyValue("color-scheme");
  const wanted = now && emulatedSchemes(now);
  if (needsRewriting(style, restyleDeclarations, now, wanted))
    style.setProperty("color-scheme", wanted, style.getPropertyPriority("color-scheme"));
}

/** @param {Element} element */
function restyleElement(element) {
  const style = nodeProperty(/** @type {HTMLElement} */ (element), "style");
  if (style) restyleDeclarations(style);
  const isMeta = element instanceof HTMLMetaElement;
  if (!isMeta && !(element instanceof HTMLSourceElement)) return;
  const name = isMeta ? "content" : "media";
  const now = element.getAttribute(name) ?? "";
  const wanted = isMeta ? emulatedSchemes(now) : emulatedQuery(now);
  if (needsRewriting(element, restyleElement, now, wanted)) element.setAttribute(name, wanted);
}
