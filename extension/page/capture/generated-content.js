// Which elements may have `::before` or `::after` text. Asking each one is the slowest step of a capture,
// so the style sheets are read once for the tags, classes and ids that their rules end in.

import { scanOf, sheetsOf } from "../dom/style-sheets.js";

/** Stands for a rule that could apply to anything, or a sheet that cannot be read. */
const ANY_ELEMENT = "*";
const PSEUDO_SUBJECT = /([^\s>+~,]*?)::(?:before|after)/g;

/** @type {WeakMap<object, string[]>} */
const keysByScan = new WeakMap();

/**
 * A test that is true of every element of the document's own tree that has generated text.
 * @returns {(tag: string, id: string | null, classes: string | null) => boolean}
 */
export function generatedContentFilter() {
  const keys = new Set(sheetsOf([document]).flatMap(keysOfSheet));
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
  const scan = scanOf(sheet);
  if (!scan) return [ANY_ELEMENT];
  const keys =
    keysByScan.get(scan) ??
    scan.generating.flatMap((it) =>
      Array.from(it.matchAll(PSEUDO_SUBJECT), (found) => keyOfSubject(found[1])),
    );
  keysByScan.set(scan, keys);
  return keys;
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
