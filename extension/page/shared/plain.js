// Lists, texts, JSON and nodes, handled without the methods that a page can replace or hide.

import {
  applyTo,
  firstMatch,
  getAs,
  isArray,
  ownKeys,
  primitiveJson,
  promiseThen,
  prototypeOf,
  sliceText,
} from "./builtins.js";

/**
 * @template T
 * @param {T[]} list
 * @param {T} item
 */
export function append(list, item) {
  list[list.length] = item;
}

/**
 * @template T, U
 * @param {Iterable<T>} items
 * @param {(item: T, index: number) => U} change
 */
export function mapped(items, change) {
  /** @type {U[]} */
  const list = [];
  for (const item of items) append(list, change(item, list.length));
  return list;
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => unknown} test
 * @param {number} [limit]
 */
export function filtered(items, test, limit = 1 / 0) {
  /** @type {T[]} */
  const list = [];
  for (const item of items) {
    if (list.length >= limit) break;
    if (test(item)) append(list, item);
  }
  return list;
}

/**
 * @param {string[]} texts
 * @param {string} separator
 */
export function joined(texts, separator) {
  let whole = texts.length > 0 ? texts[0] : "";
  for (let index = 1; index < texts.length; index++) whole += separator + texts[index];
  return whole;
}

/**
 * @param {RegExp} pattern A global one, which matches no empty text.
 * @param {string} text
 */
export function allMatches(pattern, text) {
  /** @type {RegExpExecArray[]} */
  const matches = [];
  pattern.lastIndex = 0;
  for (let match = firstMatch(pattern, text); match; match = firstMatch(pattern, text))
    append(matches, match);
  return matches;
}

/**
 * @param {string} text
 * @param {RegExp} pattern As for `allMatches`.
 * @param {(match: RegExpExecArray) => string} change
 */
export function replaced(text, pattern, change) {
  let whole = "";
  let from = 0;
  for (const match of allMatches(pattern, text)) {
    whole += sliceText(text, from, match.index) + change(match);
    from = match.index + match[0].length;
  }
  return whole + sliceText(text, from);
}

/**
 * The JSON of plain data. It asks nothing for `toJSON`, which pages put on every array or object.
 * @param {any} data
 * @param {(text: string) => string} [trim] Applied to each text that is a value.
 * @returns {string}
 */
export function toJson(data, trim) {
  if (typeof data === "string") return primitiveJson(trim ? trim(data) : data);
  if (typeof data !== "object" || data === null) return primitiveJson(data ?? null);
  if (isArray(data)) {
    const items = mapped(data, (item) => toJson(item, trim));
    return `[${joined(items, ",")}]`;
  }
  const keys = filtered(ownKeys(data), (key) => data[key] !== undefined);
  const fields = mapped(keys, (key) => `${primitiveJson(key)}:${toJson(data[key], trim)}`);
  return `{${joined(fields, ",")}}`;
}

/**
 * `promise.then`, for a promise that may be the browser's or one of the page's own making.
 * @param {Promise<any>} promise
 * @param {(value: any) => any} kept
 * @param {(cause: any) => any} [broken]
 */
export function afterPromise(promise, kept, broken) {
  try {
    return promiseThen(promise, kept, broken);
  } catch {
    return promise.then(kept, broken);
  }
}

/**
 * A node's property. The name of a form's field, or of a document's form or image, would otherwise hide it.
 * @template {object} T
 * @template {keyof T} Name
 * @param {T} node
 * @param {Name} name
 * @returns {T[Name]}
 */
export function nodeProperty(node, name) {
  return getAs(prototypeOf(node), name, node);
}

/**
 * Calls a node's method, which a name could hide in the same way.
 * @template {object} T
 * @param {T} node
 * @param {keyof T} name
 * @param {unknown[]} args
 */
export function callNode(node, name, ...args) {
  return applyTo(/** @type {Function} */ (nodeProperty(node, name)), node, args);
}
