// Runs an agent's selector so that it sees attributes as `get-html` prints them. Otherwise a match or a miss
// would spell a secret out, letter by letter.

import { allRoots, queryDeep } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { isSecret } from "../dom/secrets.js";

/** @import { TestedAttribute } from "../messages.js" */

const MASK = "•••";
/** With these, a value may be a token. */
const IDENTIFYING_ATTRIBUTES = ["type", "name", "property", "http-equiv", "id"];
const STRING = /"(?:[^"\\]|\\.)*"/.source;
/** In a selector as the browser spells it: an escape, a string, a test of a value, or what could hide one. */
const SELECTOR_PART = new RegExp(
  `\\\\.|${STRING}|\\[((?:\\\\.|[^\\]\\\\="])+?)([~|^$*]?=${STRING}(?: [is])?)\\]|([=']|/\\*|url\\()`,
  "gis",
);

/** What the worker has said to show in the place of each secret value. @type {Map<string, string>} */
const maskedValues = new Map();

/** @param {TestedAttribute} attribute */
const keyOf = ({ tag, others, name, value }) => JSON.stringify([tag, others, name, value]);

/** @param {TestedAttribute[]} attributes */
export function maskAttributes(attributes) {
  for (const attribute of attributes) {
    if (attribute.seen_as === null) maskedValues.delete(keyOf(attribute));
    else maskedValues.set(keyOf(attribute), attribute.seen_as);
  }
}

/**
 * Every match in the document and its shadow roots, and the attributes that the worker must check before it
 * believes them. Throws if the selector is not valid.
 * @param {string} selector
 */
export function selectMasked(selector) {
  document.createDocumentFragment().querySelector(selector);
  /** @type {Map<string, TestedAttribute>} */
  const tested = new Map();
  if (!selector.includes("=")) return { matches: queryDeep(selector), tested };
  const canonical = inCanonicalForm(selector);
  // Meeting a secret field teaches the worker its value, which other attributes may repeat.
  queryDeep("input, textarea").forEach(isSecret);
  const matches = allRoots().flatMap((root) => {
    const rewritten = canonical.replace(SELECTOR_PART, (part, name, comparison, stray) => {
      // A host lies outside the root that the selector runs in.
      if (stray || (name && /:host[-(]/i.test(canonical))) throw new SyntaxError("not supported");
      return name ? maskedTest(root, name, comparison, tested) : part;
    });
    return [...root.querySelectorAll(rewritten)];
  });
  return { matches, tested };
}

/** @param {string} selector */
function inCanonicalForm(selector) {
  const sheet = new CSSStyleSheet();
  const rule = /** @type {CSSStyleRule} */ (sheet.cssRules[sheet.insertRule(":not(*) {}")]);
  rule.selectorText = selector;
  return rule.selectorText;
}

/**
 * `[name comparison]`, corrected for the elements that would answer otherwise if their value were masked.
 * @param {Document | ShadowRoot} root
 * @param {string} name
 * @param {string} comparison
 * @param {Map<string, TestedAttribute>} tested
 */
function maskedTest(root, name, comparison, tested) {
  const test = `[${name}${comparison}]`;
  const localName = name.replace(/^\*?\|/, "").toLowerCase();
  const dummy = document.createElement("span");
  const [hits, misses] = [[":not(*)"], [":not(*)"]];
  for (const element of root.querySelectorAll(`[${name}]`)) {
    const attributes = [...native(element).attributes].filter(
      (it) => CSS.escape(it.localName).toLowerCase() === localName,
    );
    const seen = attributes.map((attribute) => seenValue(element, attribute, tested));
    if (seen.length > 0 && seen.every((value, index) => value === attributes[index].value)) continue;
    const passes = seen.some((value) => {
      dummy.setAttribute("seen", value);
      return dummy.matches(`[seen${comparison}]`);
    });
    if (passes !== native(element).matches(test)) (passes ? hits : misses).push(pathTo(element));
  }
  return `:is(${test}:not(${misses}), ${hits})`;
}

/**
 * @param {Element} element
 * @param {Attr} attribute
 * @param {Map<string, TestedAttribute>} tested
 */
function seenValue(element, { name, value }, tested) {
  if (name === "value" && value && isSecret(element)) return MASK;
  const identifying = native(element).matches("input, meta") ? [...native(element).attributes] : [];
  /** @type {[string, string][]} */
  const others = identifying
    .filter((it) => it.name !== name && IDENTIFYING_ATTRIBUTES.includes(it.name))
    .map((it) => [it.name, it.value]);
  /** @type {TestedAttribute} */
  const attribute = {
    tag: native(element).localName,
    others,
    name,
    value: value.toWellFormed(),
    seen_as: null,
  };
  attribute.seen_as = maskedValues.get(keyOf(attribute)) ?? null;
  tested.set(keyOf(attribute), attribute);
  return attribute.seen_as ?? value;
}

/**
 * A selector for this element alone, within its own tree.
 * @param {Element} element
 */
function pathTo(element) {
  const steps = [];
  for (let at = /** @type {Element | null} */ (element); at; at = native(at).parentElement) {
    const place = [...(native(native(at).parentNode)?.children ?? [])].indexOf(at) + 1;
    steps.unshift(`:nth-child(${place})${native(at).parentElement ? "" : ":not(* > *)"}`);
  }
  return steps.join(" > ");
}
