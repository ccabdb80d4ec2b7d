// The rules of a page's style sheets, including those that the worker has fetched for want of permission here.

/** By address; null until the worker has supplied it. @type {Map<string, { sheet: CSSStyleSheet, imports: string[] } | null>} */
const suppliedSheets = new Map();
/** The address against which a supplied sheet's own addresses are resolved. @type {WeakMap<CSSStyleSheet, string>} */
const sheetAddresses = new WeakMap();
/** One walk serves a whole task. @type {Map<Node, CSSRule[]>} */
const rulesByRoot = new Map();

/**
 * Every rule that applies in a document or a shadow root, as far as it can be read.
 * @param {Document | ShadowRoot} root
 */
export function readableRules(root) {
  if (!rulesByRoot.has(root)) {
    rulesByRoot.set(
      root,
      [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((it) => rulesOfSheet(it, 0)),
    );
    queueMicrotask(() => rulesByRoot.clear());
  }
  return rulesByRoot.get(root) ?? [];
}

/**
 * @param {CSSStyleSheet} sheet
 * @param {number} depth
 * @returns {CSSRule[]}
 */
function rulesOfSheet(sheet, depth) {
  if (sheet.disabled || !matchMedia(sheet.media.mediaText || "all").matches) return [];
  try {
    return rulesIn(sheet.cssRules, depth);
  } catch {
    return sheet.href ? rulesAt(sheet.href, depth) : [];
  }
}

/**
 * @param {string} url
 * @param {number} depth Sheets may import each other.
 * @returns {CSSRule[]}
 */
function rulesAt(url, depth) {
  if (!suppliedSheets.has(url)) suppliedSheets.set(url, null);
  const supplied = suppliedSheets.get(url);
  if (!supplied || depth > 4) return [];
  return [
    ...supplied.imports.flatMap((it) => rulesAt(it, depth + 1)),
    ...rulesOfSheet(supplied.sheet, depth),
  ];
}

/**
 * @param {CSSRuleList} rules
 * @param {number} depth
 * @returns {CSSRule[]}
 */
function rulesIn(rules, depth) {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSStyleRule) return [rule];
    if (rule instanceof CSSImportRule) return rule.styleSheet ? rulesOfSheet(rule.styleSheet, depth) : [];
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) return [];
    return rule instanceof CSSGroupingRule ? rulesIn(rule.cssRules, depth) : [rule];
  });
}

/**
 * @param {string} url
 * @param {string} text
 */
export function supplySheet(url, text) {
  const sheet = new CSSStyleSheet();
  const imports = /@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s)]+))[^;]*;/g;
  const addresses = [...text.matchAll(imports)].map((it) => URL.parse(it[1] ?? it[2] ?? it[3], url)?.href);
  sheet.replaceSync(text.replace(imports, ""));
  sheetAddresses.set(sheet, url);
  suppliedSheets.set(url, { sheet, imports: addresses.filter((it) => it !== undefined) });
  rulesByRoot.clear();
}

export function unsuppliedSheets() {
  return [...suppliedSheets].filter(([, supplied]) => !supplied).map(([url]) => url);
}

/** @param {CSSRule} rule */
export function baseOfRule({ parentStyleSheet: sheet }) {
  return (sheet && (sheetAddresses.get(sheet) ?? sheet.href)) ?? document.baseURI;
}
