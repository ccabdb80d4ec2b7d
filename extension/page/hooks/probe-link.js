// The channel to the probe, and wrapping of the page's built-in functions.

import {
  applyTo,
  cancelEvent,
  construct,
  defineProperty,
  dispatchOn,
  isReallyHidden,
  listenOn,
  parseJson,
  SavedCustomEvent,
  SavedMap,
  SavedProxy,
} from "../shared/builtins.js";
import { append, toJson } from "../shared/plain.js";
import { handedMarks, handOverBuiltins } from "../shared/realm.js";

export const hooks = {
  engaged: true,
  /** Whether we came before the page's first script. */
  early: false,
  /** Early hooks come before the probe too. */
  probePresent: false,
};

/** @type {Map<string, (detail: any, event: Event) => unknown>} */
const askHandlers = new SavedMap();

/**
 * @param {string} name
 * @param {(detail: any, event: Event) => unknown} answer
 */
export function onAsk(name, answer) {
  askHandlers.set(name, answer);
}

/**
 * @param {string} name
 * @param {unknown} [detail]
 * @param {EventTarget} [about] The probe finds it in the event's path.
 */
export function tellProbe(name, detail = null, about = window) {
  dispatchOn(about, new SavedCustomEvent("lendtab:tell", { detail: toJson([name, detail]), composed: true }));
}

/** @type {(() => void)[]} */
const modeListeners = [];

/**
 * Runs `listener` whenever the hooks are engaged or withdrawn, or the page is hidden or shown.
 * @param {() => void} listener
 */
export function onModeChange(listener) {
  append(modeListeners, listener);
}

/** Whether the page depends on us for its clock. */
export function isEmulatingClock() {
  return hooks.engaged && isReallyHidden();
}

/**
 * Scripts are registered by URL, not by tab. Only a leased tab's responses carry such a header.
 * @param {string} mark
 */
export function markOnResponse(mark) {
  if (handedMarks && hooks.early) return handedMarks.map(parseMark).findLast(({ name }) => name === mark);
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return entry?.serverTiming?.findLast(({ name }) => name === mark);
}

/** @param {string} timing */
function parseMark(timing) {
  const [, name, duration, text = ""] = /^([\w-]+)(?:;dur=(\d))?(?:;desc=(.*))?$/s.exec(timing) ?? [];
  const description = text[0] === '"' ? text.slice(1, -1).replace(/\\(.)/gs, "$1") : text;
  return { name, duration: +duration, description };
}

export function listenToProbe() {
  const modeChanged = () => {
    for (const listener of modeListeners) listener();
  };
  const setEngaged = (/** @type {boolean} */ engaged) => () => {
    hooks.engaged = engaged;
    hooks.probePresent = engaged;
    modeChanged();
  };
  onAsk("engage", setEngaged(true));
  onAsk("withdraw", setEngaged(false));
  listenOn(window, "visibilitychange", modeChanged, true);
  listenOn(window, "lendtab:knock", cancelEvent);
  listenOn(window, "lendtab:builtins", handOverBuiltins);
  const answerProbe = (/** @type {CustomEvent<string>} */ event) => {
    const [name, detail] = parseJson(event.detail);
    const answer = askHandlers.get(name)?.(detail, event);
    if (answer !== undefined) tellProbe("answer", answer);
  };
  listenOn(window, "lendtab:ask", answerProbe, true);
}

/**
 * Puts `around` in front of a function. A proxy keeps its name, length and look of being built in.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] === "function") owner[name] = wrapped(owner[name], around);
}

/**
 * @param {Function} native
 * @param {Parameters<typeof wrap>[2]} around
 */
export function wrapped(native, around) {
  return proxied(native, {
    apply: (target, self, args) =>
      hooks.engaged
        ? around((...given) => applyTo(target, self, given), args, self)
        : applyTo(target, self, args),
  });
}

/**
 * The same for a class of the browser's.
 * @param {string} name
 * @param {(make: (...args: any[]) => any, args: any[]) => any} around
 */
export function wrapClass(name, around) {
  const owner = /** @type {any} */ (window);
  const native = owner[name];
  if (typeof native !== "function") return;
  owner[name] = proxied(native, {
    construct(target, args, derived) {
      const make = (/** @type {any[]} */ ...given) => construct(target, given, derived);
      return hooks.engaged ? around(make, args) : make(...args);
    },
  });
  defineProperty(native.prototype, "constructor", { value: owner[name] });
}

/**
 * What the page has put on `Object.prototype` must not count as a trap.
 * @param {Function} native
 * @param {ProxyHandler<Function>} traps
 * @returns {any}
 */
export function proxied(native, traps) {
  return new SavedProxy(native, /** @type {ProxyHandler<Function>} */ ({ __proto__: null, ...traps }));
}
