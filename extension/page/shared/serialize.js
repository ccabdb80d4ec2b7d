// Turns any value of the page's world into bounded JSON data.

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

  /** @param {string} whole */
  function text(whole) {
    const kept = whole.slice(0, Math.max(left, 0)).toWellFormed();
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
    const kept = [];
    for (const item of items) {
      if (left-- <= 0) {
        truncated = true;
        break;
      }
      kept.push(change(item));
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
      if (typeof value !== "object" || value === null) {
        left -= String(value).length;
        return value;
      }
      if (path.includes(value)) return text("[circular]");
      if (depth >= MAX_VALUE_DEPTH) {
        truncated = true;
        return "…";
      }
      path.push(value);
      if (typeof value.toJSON === "function") return convert(() => value.toJSON());
      // An iterator would be used up, and may never end.
      if (Symbol.iterator in value && !("next" in value)) return whileRoom(value, (it) => convert(() => it));
      const fields = whileRoom(keysOf(value), (key) => [text(key), convert(() => value[key])]);
      return Object.fromEntries(fields);
    } catch {
      return text("[unreadable]");
    } finally {
      path.length = depth;
    }
  }

  const value = convert(() => root);
  return { value, truncated };
}

/**
 * Built-in objects keep their fields on the prototype.
 * @param {any} value
 */
function* keysOf(value) {
  for (const key in value) if (Object.hasOwn(value, key) || typeof value[key] !== "function") yield key;
}

/**
 * The text that stands for a value which JSON has no form for, or else null.
 * @param {any} value
 */
function nameOf(value) {
  if (typeof value === "string") return value;
  if (typeof value === "number") return Number.isFinite(value) ? null : String(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "symbol") return String(value);
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null) return null;
  if (value.window === value) return "[Window]";
  if (value instanceof Error || value instanceof RegExp) return String(value);
  if (value instanceof Promise) return "[Promise]";
  if (!(typeof value.nodeType === "number" && "cloneNode" in value)) return null;
  const markup = String(value.outerHTML ?? value.nodeValue ?? value.nodeName);
  return markup.length > MAX_MARKUP_CHARS ? `${markup.slice(0, MAX_MARKUP_CHARS)}…` : markup;
}

/**
 * A value as a console would show it. It is longer than `maxChars` if it was cut.
 * @param {unknown} value
 * @param {number} maxChars
 */
export function toText(value, maxChars) {
  const data = toData(value, maxChars);
  const whole = typeof data.value === "string" ? data.value : String(JSON.stringify(data.value));
  return data.truncated && whole.length <= maxChars ? `${whole}…` : whole;
}
