// Which fields hold values that must never leave the page, and what else the page keeps secret.

/** @import { PageSecrets } from "../messages.js" */

import { WHILE_LEASED } from "../runtime/lease.js";
import { queryDeep } from "./flat-tree.js";

const SECRET_AUTOCOMPLETE = /(^|\s)(cc-number|cc-csc|one-time-code|current-password|new-password)(\s|$)/i;
const SECRET_NAMES = [
  "pass ?(word|wd|phrase|code)",
  "^(user )?pass|(^| )(pwd?|pin|t?otp|cv[vc]|csc|2fa|mfa)",
  "(card|cc) ?(number|num|no)|credit ?card",
  "(security|verification|auth(entication|enticator)?|one ?time|t?otp|2fa|mfa|sms|recovery|backup) ?code",
];
const NAME_SUFFIXES = "confirm|confirmation|again|repeat|field|input|text|visible|plain|required";
/** How a secret field's name or label ends. "Password hint" and "PIN code" do not. */
const SECRET_WORDS = new RegExp(`(${SECRET_NAMES.join("|")})( (${NAME_SUFFIXES}))?$`);
const TYPED_INPUTS = ["text", "tel", "number", "password"];
/** A longer label is a sentence that may merely mention a password. */
const MAX_LABEL_WORDS = 5;
const MAX_SECRET_FIELDS = 50;
const MAX_NAMED_VALUES = 500;
const MAX_SECRET_CHARS = 4096;

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

/**
 * A "show password" button turns the field into a text field; it is a secret all the same.
 * @type {WeakSet<Element>}
 */
const seenAsSecret = new WeakSet();
/**
 * The latest of them with their last values, kept in case the page swaps one for another element.
 * @type {Map<TextField, string>}
 */
const secretFields = new Map();
/**
 * A field's `labels` walks the whole tree each time; this one walk serves a whole task.
 * @type {Map<Node, Map<string, Element>>}
 */
const labelsByRoot = new Map();

/** @param {Element} element */
export function isSecret(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  const secret =
    seenAsSecret.has(element) ||
    element.type === "password" ||
    asksForSecret(element) ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security")) ||
    (TYPED_INPUTS.includes(element.type) && (isNamedSecret(element) || replacesSecretField(element)));
  if (secret) rememberSecret(element);
  return secret;
}

/** @param {TextField} field */
function asksForSecret(field) {
  const purpose = field.getAttribute("autocomplete") ?? "";
  // A box with a list of its own says this only to keep the browser's suggestions away.
  const isRuse = purpose === "new-password" && field.role === "combobox" && field.ariaAutoComplete === "list";
  return !isRuse && SECRET_AUTOCOMPLETE.test(purpose);
}

/** @param {TextField} field */
function rememberSecret(field) {
  seenAsSecret.add(field);
  secretFields.set(field, field.value || (secretFields.get(field) ?? ""));
  const [oldest] = secretFields.keys();
  if (secretFields.size > MAX_SECRET_FIELDS) secretFields.delete(oldest);
}

/** @param {TextField} field */
function isNamedSecret(field) {
  const labels = [labelOfField(field), ...(field.ariaLabelledByElements ?? [])].map((it) => it?.textContent);
  return [field.name, field.id, field.ariaLabel, field.placeholder, ...labels].some((name) => {
    if (!name || name.length > 100) return false;
    const spaced = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
    const words = spaced.match(/2fa|\p{L}+/gu) ?? [];
    return words.length <= MAX_LABEL_WORDS && SECRET_WORDS.test(words.join(" "));
  });
}

/** @param {TextField} field */
function labelOfField(field) {
  const root = /** @type {Document} */ (field.getRootNode());
  if (field.id && !labelsByRoot.has(root)) {
    labelsByRoot.set(root, new Map(Array.from(root.querySelectorAll("label"), (it) => [it.htmlFor, it])));
    queueMicrotask(() => labelsByRoot.clear());
  }
  return (field.id && labelsByRoot.get(root)?.get(field.id)) || field.closest("label");
}

/**
 * Whether a secret field has gone from view and left this one its value or its name.
 * @param {TextField} field
 */
function replacesSecretField(field) {
  return [...secretFields].some(([former, value]) => {
    const isReplacement = (value && value === field.value) || (former.name && former.name === field.name);
    return isReplacement && !former.checkVisibility();
  });
}

/** The values of the secret fields met so far, for the worker to hide wherever they recur. */
export function secretFieldValues() {
  const values = Array.from(secretFields, ([field, last]) =>
    (field.value || last).slice(0, MAX_SECRET_CHARS),
  );
  return values.filter(Boolean);
}

/** @returns {PageSecrets} */
export function pageSecrets() {
  const fields = /** @type {TextField[]} */ (queryDeep("input, textarea"));
  fields.forEach(isSecret);
  const hidden = fields.filter((field) => field.type === "hidden");
  const metas = Array.from(document.querySelectorAll("meta"), (meta) => [meta.name, meta.content]);
  const stored = unlessSandboxed(() => [localStorage, sessionStorage].flatMap(Object.entries), []);
  return {
    fields: secretFieldValues(),
    cookies: unlessSandboxed(() => document.cookie, ""),
    hidden: boundedPairs(hidden.map((field) => [field.name || field.id, field.value])),
    named: boundedPairs([...metas, ...stored]),
  };
}

/**
 * @param {string[][]} pairs
 * @returns {[string, string][]}
 */
function boundedPairs(pairs) {
  return pairs.slice(0, MAX_NAMED_VALUES).map(([name, value]) => [name, value.slice(0, MAX_SECRET_CHARS)]);
}

/**
 * @template T
 * @param {() => T} read
 * @param {T} nothing
 */
function unlessSandboxed(read, nothing) {
  try {
    return read();
  } catch {
    return nothing;
  }
}

// The person may type a password and reveal it between two readings.
function notePasswordFields() {
  for (const field of document.querySelectorAll("input[type=password]")) isSecret(field);
}
notePasswordFields();
addEventListener("pointerdown", notePasswordFields, WHILE_LEASED);
addEventListener(
  "input",
  (event) => isSecret(/** @type {Element} */ (event.composedPath()[0])),
  WHILE_LEASED,
);
