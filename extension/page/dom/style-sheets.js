// What the style sheets' selectors say. Each sheet is read once, and again when it has been edited.

import { askHooks } from "../runtime/hook-link.js";
import { mediaOf } from "../shared/media/lists.js";
import { emulatedMedia } from "../shared/media/queries.js";

/**
 * @typedef {object} SheetScan
 * @property {number} rules How many the sheet had.
 * @property {string[]} selectors
 * @property {CSSStyleDeclaration[]} styles
 * @property {string[]} generating Those of rules that may give `::before` or `::after` some text.
 */

/** @type {WeakMap<CSSStyleSheet, SheetScan>} */
let sheetScans = new WeakMap();
/** Of sheets that the page's origin may not read, by address. @type {Map<string, SheetScan>} */
const fetchedScans = new Map();
/** Whether the hooks have seen every edit, and a text that differs after each one. @type {[boolean, string]} */
let hookedEdits = [false, ""];

/**
 * The sheets of these trees, with those that they import.
 * @param {Iterable<Document | ShadowRoot>} roots
 */
export function sheetsOf(roots) {
  const told = askHooks("styleEdits") ?? [];
  if (String(told[1]) !== hookedEdits[1]) sheetScans = new WeakMap();
  hookedEdits = [told[0] === true, String(told[1])];
  /** @type {Set<CSSStyleSheet>} */
  const sheets = new Set();
  for (const root of roots)
    for (const it of [...root.styleSheets, ...root.adoptedStyleSheets]) sheets.add(it);
  for (const sheet of sheets) {
    for (const rule of rulesOf(sheet) ?? []) {
      if (rule instanceof CSSImportRule && rule.styleSheet) sheets.add(rule.styleSheet);
      else if (!(rule instanceof CSSImportRule || rule instanceof CSSLayerStatementRule)) break;
    }
  }
  return [...sheets];
}

/** @type {WeakSet<CSSStyleSheet>} */
const unreadableSheets = new WeakSet();

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  try {
    return unreadableSheets.has(sheet) ? null : sheet.cssRules;
  } catch (error) {
    // Otherwise it is still loading.
    if (error instanceof DOMException && error.name === "SecurityError") unreadableSheets.add(sheet);
    return null;
  }
}

/**
 * Null if the sheet cannot be read.
 * @param {CSSStyleSheet} sheet
 */
export function scanOf(sheet) {
  const rules = rulesOf(sheet);
  if (!rules) return fetchedScans.get(sheet.href ?? "") ?? null;
  let scan = sheetScans.get(sheet);
  if (scan?.rules !== rules.length) {
    scan = scanRules(rules, { rules: rules.length, selectors: [], styles: [], generating: [] });
    sheetScans.set(sheet, scan);
  }
  return scan;
}

/**
 * @param {string} url
 * @param {CSSStyleSheet} copy What the worker has fetched from there.
 */
export function learnSheet(url, copy) {
  fetchedScans.set(url, scanRules(copy.cssRules, { rules: 0, selectors: [], styles: [], generating: [] }));
}

/**
 * @param {CSSRuleList} rules
 * @param {SheetScan} scan
 */
function scanRules(rules, scan) {
  for (let index = 0, count = rules.length; index < count; index++) {
    const rule = rules[index];
    if (rule instanceof CSSStyleRule) {
      const selector = rule.selectorText;
      scan.selectors.push(selector);
      if (!hookedEdits[0]) scan.styles.push(rule.style);
      if (selector.includes("::") && !/^(|""|none|normal)$/.test(rule.style.content))
        scan.generating.push(selector);
    } else if (rule instanceof CSSNestedDeclarations) {
      if (rule.style.content) scan.generating.push("*::before");
    } else if ("start" in rule && "end" in rule) scan.selectors.push(`${rule.start}, ${rule.end}`);
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) scanRules(rule.cssRules, scan);
  }
  return scan;
}

/**
 * A text that differs once a script has edited a sheet in any way but by adding a rule to it.
 * @param {CSSStyleSheet[]} sheets
 */
export function sheetEdits(sheets) {
  const [isComplete, edits] = hookedEdits;
  // A script may hold a rule from before the hooks came, and write to it unseen.
  const rules = isComplete ? [] : sheets.flatMap((sheet) => scanOf(sheet)?.styles ?? []);
  return emulatedMedia.rewrites + edits + rules.map((style) => style.cssText).join("}");
}

/**
 * Values of which one differs whenever a sheet has come, gone, grown or been switched.
 * @param {CSSStyleSheet[]} sheets
 */
export function sheetStates(sheets) {
  return sheets.flatMap((it) => [it, it.disabled, mediaOf(it).mediaText, rulesOf(it)?.length ?? scanOf(it)]);
}
