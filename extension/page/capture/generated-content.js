// Which elements may have `::before` or `::after` text. Asking each one is the slowest step of a capture,
// so the style sheets are read once for the tags, classes and ids that their rules end in.

/** Stands for a rule that could apply to anything, or a sheet that cannot be read. */
const ANY_ELEMENT = "*";
const PSEUDO_SUBJECT = /([^\s>+~,]*?)::(?:before|after)/g;

/** @type {WeakMap<CSSStyleSheet, { rules: number, keys: Set<string> }>} */
const scannedSheets = new WeakMap();

/**
 * A test that is true of every element of the document's own tree that has generated text.
 * @returns {(tag: string, id: string | null, classes: string | null) => boolean}
 */
export function generatedContentFilter() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const keys = new Set(sheets.flatMap((sheet) => [...keysOfSheet(sheet)]));
  if (keys.has(ANY_ELEMENT)) return () => true;
  const hasClass = (/** @type {string} */ name) => keys.has(`.${name}`);
  return (tag, id, classes) =>
    tag === "q" ||
    (keys.size > 0 &&
      (keys.has(tag) ||
        (id !== null && keys.has(`#${id}`)) ||
        (classes?.split(/\s+/).some(hasClass) ?? false)));
}

/** @param {CSSStyleSheet} sheet */
function keysOfSheet(sheet) {
  /** @type {Set<string>} */
  const keys = new Set();
  try {
    const rules = sheet.cssRules;
    const known = scannedSheets.get(sheet);
    if (known?.rules === rules.length) return known.keys;
    scanRules(rules, keys);
    scannedSheets.set(sheet, { rules: rules.length, keys });
  } catch {
    // Another origin's sheet, or one that is still loading.
    keys.add(ANY_ELEMENT);
  }
  return keys;
}

/**
 * @param {CSSRuleList} rules
 * @param {Set<string>} keys
 */
function scanRules(rules, keys) {
  for (let index = 0; index < rules.length && !keys.has(ANY_ELEMENT); index++) {
    const rule = rules[index];
    if (rule instanceof CSSStyleRule) {
      const selector = rule.selectorText;
      if (selector.includes("::") && !/^(|""|none|normal)$/.test(rule.style.content)) {
        for (const [, subject] of selector.matchAll(PSEUDO_SUBJECT)) keys.add(keyOfSubject(subject));
      }
      if (rule.cssRules.length > 0) scanRules(rule.cssRules, keys);
    } else if (rule instanceof CSSNestedDeclarations) {
      if (rule.style.content) keys.add(ANY_ELEMENT);
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) scanRules(rule.styleSheet.cssRules, keys);
    } else if (rule instanceof CSSGroupingRule) scanRules(rule.cssRules, keys);
  }
}

/**
 * A class, id or tag that every element matching a compound selector has.
 * @param {string} subject
 */
function keyOfSubject(subject) {
  const plain = /^([a-z][\w-]*)?([.#][\w-]+)?(?=$|[.#:[])/.exec(subject);
  // A space inside brackets would have cut the compound short.
  const isWhole = subject.split(/[([]/).length === subject.split(/[)\]]/).length;
  return (isWhole && (plain?.[2] ?? plain?.[1])) || ANY_ELEMENT;
}
