// Turns any value of the page's world into bounded JSON data.

import {
  asString,
  descriptorOf,
  greatest,
  hasOwn,
  isArray,
  isError,
  isoDate,
  iteratorKey,
  least,
  patternText,
  prototypeOf,
  SavedError,
  sliceText,
  tagOf,
  wellFormed,
} from "./builtins.js";
import { append, filtered, nodeProperty, toJson } from "./plain.js";
import { isNative } from "./realm.js";

const MAX_VALUE_DEPTH = 50;
const MAX_MARKUP_CHARS = 500;

/**
 * @param {unknown} root
 * @param {number} maxChars About how long its JSON may be.
 * @returns {{ value: unknown, truncated: boolean }}
 */
export function toData(root, maxChars) {
  let left = maxChars;
  let truncated = false;
  /** @type {unknown[]} */
  const path = [];

  /**
   * @param {string} whole
   * @param {number} [limit]
   */
  function text(whole, limit = left) {
    const kept = wellFormed(sliceText(whole, 0, greatest(least(left, limit), 0)));
    left -= kept.length + 2;
    truncated ||= kept.length < whole.length;
    return kept.length < whole.length ? `${kept}…` : kept;
  }

  /**
   * @template T, U
   * @param {Iterable<T>} items
   * @param {(item: T) => U} change
   */
  function whileRoom(items, change) {
    /** @type {U[]} */
    const kept = [];
    for (const item of items) {
      if (left-- <= 0) {
        truncated = true;
        break;
      }
      append(kept, change(item));
    }
    return kept;
  }

  /**
   * A getter or a proxy may throw, which costs only its own value.
   * @param {() => any} read
   * @returns {unknown}
   */
  function convert(read) {
    const depth = path.length;
    try {
      const value = read();
      const name = nameOf(value);
      if (name !== null) return text(name);
      const markup = markupOf(value);
      if (markup !== null) return text(markup, MAX_MARKUP_CHARS);
      if (typeof value !== "object" || value === null) {
        left -= asString(value).length;
        return value;
      }
      if (filtered(path, (it) => it === value).length > 0) return text("[circular]");
      if (depth >= MAX_VALUE_DEPTH) {
        truncated = true;
        return "…";
      }
      append(path, value);
      if (tagOf(value) === "[object Date]") return convert(() => dateText(value));
      if (hasOwnJsonForm(value)) return convert(() => value.toJSON());
      // An iterator would be used up, and may never end.
      if (isArray(value) || (iteratorKey in value && typeof value.next !== "function"))
        return whileRoom(value, (it) => convert(() => it));
      /** @type {Record<string, unknown>} */
      const fields = { __proto__: null };
      whileRoom(keysOf(value), (key) => {
        fields[text(key)] = convert(() => value[key]);
      });
      return fields;
    } catch {
      return text("[unreadable]");
    } finally {
      path.length = depth;
    }
  }

  const value = convert(() => root);
  return { value, truncated };
}

/** @param {Date} date */
function dateText(date) {
  try {
    return isoDate(date);
  } catch {
    return null;
  }
}

/**
 * The object in a value's chain of prototypes that has `key`.
 * @param {object} value
 * @param {string} key
 */
function holderOf(value, key) {
  let holder = value;
  // A proxy's chain may never end.
  for (let depth = 0; holder && !hasOwn(holder, key) && depth < MAX_VALUE_DEPTH; depth++)
    holder = prototypeOf(holder);
  return holder;
}

/** @param {any} holder */
function isBuiltinPrototype(holder) {
  const maker = descriptorOf(holder, "constructor")?.value;
  return maker?.prototype === holder && isNative(maker, maker.name);
}

/**
 * Whether `toJSON` is the browser's or the value's own, and not one that the page gave to a whole built-in type.
 * @param {any} value
 */
function hasOwnJsonForm(value) {
  if (typeof value.toJSON !== "function") return false;
  return isNative(value.toJSON, "toJSON") || !isBuiltinPrototype(holderOf(value, "toJSON") ?? value);
}

/**
 * Built-in objects keep their fields on the prototype. What the page has added to `Object.prototype` is no field.
 * @param {any} value
 */
function* keysOf(value) {
  for (const key in value) {
    const holder = holderOf(value, key) ?? value;
    const isAddition = holder !== value && prototypeOf(holder) === null && isBuiltinPrototype(holder);
    if (holder === value || (!isAddition && typeof value[key] !== "function")) yield key;
  }
}

/**
 * The text that stands for a value which JSON has no form for, or else null.
 * @param {any} value
 */
function nameOf(value) {
  if (typeof value === "string") return value;
  if (typeof value === "number") return value - value === 0 ? null : `${value}`;
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "symbol") return asString(value);
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null) return null;
  if (value.window === value) return "[Window]";
  if (isError(value) || value instanceof SavedError) return asString(value);
  if (tagOf(value) === "[object RegExp]") return patternText(value);
  return tagOf(value) === "[object Promise]" ? "[Promise]" : null;
}

/**
 * Null for anything but a node.
 * @param {any} value
 */
function markupOf(value) {
  if (typeof value !== "object" || value === null || !("cloneNode" in value) || !prototypeOf(value))
    return null;
  const part = (/** @type {string} */ name) => nodeProperty(value, name);
  return typeof part("nodeType") === "number"
    ? `${part("outerHTML") ?? part("nodeValue") ?? part("nodeName")}`
    : null;
}

/**
 * A value as a console would show it. It is longer than `maxChars` if it was cut.
 * @param {unknown} value
 * @param {number} maxChars
 */
export function toText(value, maxChars) {
  const data = toData(value, maxChars);
  const whole =
    typeof data.value === "string" || data.value === undefined ? `${data.value}` : toJson(data.value);
  return data.truncated && whole.length <= maxChars && whole[whole.length - 1] !== "…" ? `${whole}…` : whole;
}
