// The builtins that our code uses in the page's own world, saved before the page can replace them.

import { endSearchForBuiltins, globalAtStart, original } from "./realm.js";

/**
 * @param {string} owner
 * @param {string} name
 * @returns {any}
 */
function savedStatic(owner, name) {
  return original(owner, name, (/** @type {any} */ globals) => globals[owner][name]);
}

/**
 * @template {keyof typeof globalThis} Name
 * @param {Name} name
 * @returns {(typeof globalThis)[Name]}
 */
function savedGlobal(name) {
  return original("window", name, (globals) => globals[name]);
}

/**
 * A method, as a function that takes its object first.
 * @param {string} owner
 * @param {string} name
 * @returns {(self: any, ...args: any[]) => any}
 */
function savedMethod(owner, name) {
  const method = savedPrototypeMember(owner, name);
  return (self, ...args) => applyTo(method, self, args);
}

/**
 * @param {string} owner
 * @param {string} name
 */
function savedPrototypeMember(owner, name) {
  return original(`${owner}.prototype`, name, (/** @type {any} */ globals) => globals[owner].prototype[name]);
}

/**
 * A collection whose methods are its own class's, so that a change to the page's does not reach it.
 * @template {"Map" | "Set" | "WeakMap"} Name
 * @param {Name} name
 * @param {string[]} methods
 * @returns {(typeof globalThis)[Name]}
 */
function savedCollection(name, methods) {
  const Collection = class extends /** @type {any} */ (savedGlobal(name)) {};
  for (const method of methods)
    defineProperty(Collection.prototype, method, { value: savedPrototypeMember(name, method) });
  return /** @type {any} */ (Collection);
}

/** @type {(target: Function, self: unknown, args: ArrayLike<unknown>) => any} */
export const applyTo = savedStatic("Reflect", "apply");
/** @type {(target: Function, args: unknown[], newTarget?: Function) => any} */
export const construct = savedStatic("Reflect", "construct");
/** @type {(owner: object, name: PropertyKey, receiver: unknown) => any} */
export const getAs = savedStatic("Reflect", "get");
/** @type {(value: unknown) => any} */
export const prototypeOf = savedStatic("Object", "getPrototypeOf");
/** @type {typeof Object.getOwnPropertyDescriptor} */
export const descriptorOf = savedStatic("Object", "getOwnPropertyDescriptor");
/** @type {typeof Object.hasOwn} */
export const hasOwn = savedStatic("Object", "hasOwn");
/** @type {(value: object) => string[]} */
export const ownKeys = savedStatic("Object", "keys");
/** @type {typeof Array.isArray} */
export const isArray = savedStatic("Array", "isArray");
/** @type {(value: unknown) => boolean} */
export const isError = savedStatic("Error", "isError");
/** @type {(json: string) => any} */
export const parseJson = savedStatic("JSON", "parse");
/** Only for what is no object, as it would ask one for `toJSON`. @type {(value: unknown) => string} */
export const primitiveJson = savedStatic("JSON", "stringify");
/** @type {() => number} */
export const dateNow = savedStatic("Date", "now");
/** @type {typeof Math.min} */
export const least = savedStatic("Math", "min");
/** @type {typeof Math.max} */
export const greatest = savedStatic("Math", "max");
/** @type {typeof Math.round} */
export const rounded = savedStatic("Math", "round");
/** @type {typeof Math.ceil} */
export const roundedUp = savedStatic("Math", "ceil");

const defineAsGiven = savedStatic("Object", "defineProperty");

/**
 * @param {object} owner
 * @param {string} name
 * @param {PropertyDescriptor} descriptor What it inherits from the page's `Object.prototype` does not count.
 */
export function defineProperty(owner, name, descriptor) {
  defineAsGiven(owner, name, { __proto__: null, ...descriptor });
}

export const asString = savedGlobal("String");
export const leadingNumber = savedGlobal("parseFloat");
export const SavedError = savedGlobal("Error");
export const SavedProxy = savedGlobal("Proxy");
export const SavedWeakRef = savedGlobal("WeakRef");
export const SavedEvent = savedGlobal("Event");
export const SavedCustomEvent = savedGlobal("CustomEvent");
export const SavedMap = savedCollection("Map", ["get", "set", "has", "delete", "clear", "keys", "values"]);
export const SavedSet = savedCollection("Set", ["add", "has", "delete", "clear"]);
export const SavedWeakMap = savedCollection("WeakMap", ["get", "set"]);
/** @type {PromiseConstructor} */
export const SavedPromise = /** @type {any} */ ((async () => {})().constructor);
export const iteratorKey = savedGlobal("Symbol").iterator;
export const evalAtStart = globalAtStart("eval");

/** @type {(text: string, start: number, end?: number) => string} */
export const sliceText = savedMethod("String", "slice");
/** @type {(text: string, part: string, from?: number) => number} */
export const indexInText = savedMethod("String", "indexOf");
/** @type {(text: string) => string} */
export const wellFormed = savedMethod("String", "toWellFormed");
/** @type {(text: string) => string} */
export const lowerCase = savedMethod("String", "toLowerCase");
export const upperCase = savedMethod("String", "toUpperCase");
/** @type {(pattern: RegExp, text: string) => RegExpExecArray | null} */
export const firstMatch = savedMethod("RegExp", "exec");
/** @type {(pattern: RegExp) => string} */
export const patternText = savedMethod("RegExp", "toString");
/** @type {<T>(list: T[], order: (a: T, b: T) => number) => T[]} */
export const sortList = savedMethod("Array", "sort");
/** @type {<T>(list: T[], start: number, count: number) => T[]} */
export const spliceList = savedMethod("Array", "splice");
/** As in `[object Date]`. @type {(value: unknown) => string} */
export const tagOf = savedMethod("Object", "toString");
/** @type {(date: Date) => string} */
export const isoDate = savedMethod("Date", "toISOString");
/** @type {(promise: Promise<any>, kept: (value: any) => any, broken?: (cause: any) => any) => Promise<any>} */
export const promiseThen = savedMethod("Promise", "then");
/** @type {(target: EventTarget, event: Event) => boolean} */
export const dispatchOn = savedMethod("EventTarget", "dispatchEvent");
/** @type {(target: EventTarget, type: string, listener: (event: any) => unknown, options?: boolean | AddEventListenerOptions) => void} */
export const listenOn = savedMethod("EventTarget", "addEventListener");
/** @type {(event: Event) => EventTarget[]} */
export const pathOfEvent = savedMethod("Event", "composedPath");
/** @type {(event: Event) => void} */
export const cancelEvent = savedMethod("Event", "preventDefault");
/** @type {(event: Event) => void} */
export const silenceEvent = savedMethod("Event", "stopImmediatePropagation");

const hasFocusOf = savedMethod("Document", "hasFocus");
const hiddenGetter = original(
  "Document.prototype",
  "get hidden",
  (globals) => descriptorOf(globals.Document.prototype, "hidden")?.get,
);

/** `document.hidden` as the browser has it, whatever the page is told. @returns {boolean} */
export function isReallyHidden() {
  return applyTo(/** @type {Function} */ (hiddenGetter), document, []);
}

/** The same for `document.hasFocus()`. @returns {boolean} */
export function isReallyFocused() {
  return hasFocusOf(document);
}

const timeOf = savedMethod("Performance", "now");

/**
 * A script's own global of the same name, such as `var navigation`, takes the place of the browser's.
 * @param {string} name
 */
function savedWindowProperty(name) {
  const getter = original("window", `get ${name}`, (globals) => descriptorOf(globals, name)?.get);
  return getter && applyTo(getter, window, []);
}

const pagePerformance = savedWindowProperty("performance") ?? performance;
/** @type {EventTarget | undefined} */
export const pageNavigation = savedWindowProperty("navigation");

/** @returns {number} */
export function pageTime() {
  return timeOf(pagePerformance);
}

endSearchForBuiltins();
