// No event makes `:hover` match, and `:focus` does not in an unfocused window. So rules that show or hide
// things by those states are widened to match a marker attribute too, until the lease ends.

import { native } from "../../dom/native.js";
import { learnSheet } from "../../dom/style-sheets.js";
import { lease } from "../../runtime/lease.js";
import { mediaOf } from "../../shared/media/lists.js";

const STATE_PSEUDO = /(?<!\\):(hover|focus-within|focus-visible|focus)(?![\w-])/g;
/** Rules that only recolour are left alone, so that most elements are never marked. */
const REVEALING_PROPERTY =
  /^(display|visibility|opacity|transform|translate|scale|clip|(max-)?(height|width)|top|left|right|bottom|inset|margin|pointer-events|content|overflow|z-index|grid-template|animation-name)/;
const MARKER = "data-lendtab";

/** How many rules each sheet had when it was widened. @type {WeakMap<CSSStyleSheet, number>} */
const widenedSheets = new WeakMap();
/** Selectors of the elements whose state some rule depends on. @type {Set<string>} */
const stateSubjects = new Set();
/** @type {Map<CSSStyleRule, string>} */
const originalSelectors = new Map();
/** Copies of sheets that the page's origin may not read. @type {Map<string, CSSStyleSheet | null>} */
const copiedSheets = new Map();
/** @type {Record<string, Element[]>} */
const markedElements = { hover: [], "focus-within": [], focus: [] };

/**
 * Makes the page's rules treat `path` (an element and its ancestors) as hovered or focused.
 * @param {"hover" | "focus"} state
 * @param {Element[]} path
 */
export function markState(state, path) {
  for (const root of new Set(path.map((element) => /** @type {Document} */ (native(element).getRootNode()))))
    widenRoot(root);
  if (state === "focus") setMarker("focus", path.slice(0, 1));
  setMarker(state === "focus" ? "focus-within" : state, path);
}

/**
 * @param {string} name
 * @param {Element[]} elements
 */
function setMarker(name, elements) {
  const wanted = elements.filter(isStateSubject);
  for (const element of markedElements[name])
    if (!wanted.includes(element)) native(element).removeAttribute(`${MARKER}-${name}`);
  for (const element of wanted) native(element).toggleAttribute(`${MARKER}-${name}`, true);
  markedElements[name] = wanted;
}

/** @param {Element} element */
function isStateSubject(element) {
  // An editor would take a marker inside it for an edit.
  if (native(native(element).parentElement)?.isContentEditable) return false;
  return (
    stateSubjects.size > 0 &&
    ((stateSubjects.has(":host") && !!native(element).shadowRoot) ||
      native(element).matches(`:is(${[...stateSubjects]})`))
  );
}

/** @param {Document | ShadowRoot} root */
function widenRoot(root) {
  for (const sheet of [...(root.styleSheets ?? []), ...(root.adoptedStyleSheets ?? [])]) widenSheet(sheet);
}

/** @param {CSSStyleSheet} sheet */
function widenSheet(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    if (
      sheet.href &&
      !sheet.disabled &&
      !copiedSheets.has(sheet.href) &&
      matchMedia(mediaOf(sheet).mediaText || "all").matches
    )
      copiedSheets.set(sheet.href, null);
    return;
  }
  if (widenedSheets.get(sheet) === rules.length) return;
  widenedSheets.set(sheet, rules.length);
  widenRules(sheet, false);
}

/**
 * Returns whether any rule inside was widened. With `prune`, all other rules are deleted.
 * @param {CSSStyleSheet | CSSGroupingRule} group
 * @param {boolean} prune
 * @returns {boolean}
 */
function widenRules(group, prune) {
  let any = false;
  for (let index = group.cssRules.length - 1; index >= 0; index--) {
    const rule = group.cssRules[index];
    if (rule instanceof CSSImportRule && rule.styleSheet) widenSheet(rule.styleSheet);
    const own = rule instanceof CSSStyleRule && widenRule(rule);
    const inner =
      (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) && widenRules(rule, prune && !own);
    if (prune && !own && !inner) group.deleteRule(index);
    if (prune && !own && inner && rule instanceof CSSStyleRule) rule.style.cssText = "";
    any ||= own || inner;
  }
  return any;
}

/** @param {CSSStyleRule} rule */
function widenRule(rule) {
  const selector = rule.selectorText;
  if (!selector.includes(":hover") && !selector.includes(":focus")) return false;
  if (originalSelectors.has(rule)) return true;
  if (rule.cssRules.length === 0 && ![...rule.style].some((name) => REVEALING_PROPERTY.test(name)))
    return false;
  originalSelectors.set(rule, selector);
  rule.selectorText = selector.replace(STATE_PSEUDO, (pseudo, state, at) => {
    stateSubjects.add(subjectBefore(selector.slice(0, at)));
    return `:is(${pseudo}, [${MARKER}-${state === "focus-visible" ? "focus" : state}])`;
  });
  return true;
}

/**
 * The tag, classes and id that stand right before a pseudo-class, or `*` where it is not that simple.
 * @param {string} before
 */
function subjectBefore(before) {
  if (before.endsWith(":host(")) return ":host";
  return /(?:^|[\s>+~,(])((?:[\w.#-]|\\[^\da-f])+)$/i.exec(before.slice(-200))?.[1] ?? "*";
}

/** The URLs of sheets that the worker must fetch for us. Each is named once. */
export function unreadableStyleSheets() {
  widenRoot(document);
  const urls = [...copiedSheets].filter(([, copy]) => !copy).map(([url]) => url);
  for (const url of urls) copiedSheets.set(url, new CSSStyleSheet());
  return urls;
}

/** @param {[string, string]} request A URL and its text. */
export function adoptStyleSheet([url, text]) {
  const copy = copiedSheets.get(url);
  copy?.replaceSync(text);
  // A copy drops what the sheet imports.
  if (copy && !text.includes("@import")) learnSheet(url, copy);
  if (copy && widenRules(copy, true)) document.adoptedStyleSheets.push(copy);
}

/** The whole selector of each rule that shows or hides something on hover. */
export function hoverSelectors() {
  widenRoot(document);
  return [...originalSelectors.keys()].map(unnested).filter((selector) => selector.includes(":hover"));
}

/**
 * @param {CSSStyleRule} rule
 * @returns {string}
 */
function unnested(rule) {
  const own = originalSelectors.get(rule) ?? rule.selectorText;
  let outer = rule.parentRule;
  while (outer && !(outer instanceof CSSStyleRule)) outer = outer.parentRule;
  const around = outer && `:is(${unnested(outer)})`;
  return around ? own.replace(/(?<!\\)&/g, () => around) : own;
}

lease.signal.addEventListener("abort", () => {
  for (const name of Object.keys(markedElements)) setMarker(name, []);
  for (const [rule, selector] of originalSelectors) rule.selectorText = selector;
  const copies = [...copiedSheets.values()];
  if (copies.length > 0)
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => !copies.includes(sheet));
});
