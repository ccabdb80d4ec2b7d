// Tells the probe which elements listen for a press of the mouse, which it cannot see from its own world.

import {
  applyTo,
  defineProperty,
  descriptorOf,
  listenOn,
  SavedSet,
  SavedWeakMap,
  SavedWeakRef,
} from "../../shared/builtins.js";
import { append, callNode, filtered, nodeProperty } from "../../shared/plain.js";
import { knownRoots } from "../hidden-page/roots.js";
import { hooks, onAsk, tellProbe, wrap, wrapped } from "../probe-link.js";

/**
 * @typedef {object} Listening
 * @property {{ type: string, listener: unknown }[]} added
 * @property {boolean} delegates It hears of forms being sent, as the root of a whole application does.
 * @property {boolean} isNews
 */

const PRESS_PROPERTIES = ["onclick", "ondblclick", "onmousedown", "onpointerdown"];
/** Elements that are not in the page wait to be told of. This bounds what a page that never stops can cost. */
const MAX_NEWS = 100_000;
const SavedElement = Element;

/** @type {WeakMap<Element, Listening>} */
const listenings = new SavedWeakMap();
/** @type {Set<WeakRef<Element>>} */
const listenerNews = new SavedSet();
let newsCount = 0;
let hasHeardOfScrolling = false;

/** @param {unknown} type */
function isPressType(type) {
  return type === "click" || type === "dblclick" || type === "mousedown" || type === "pointerdown";
}

/**
 * Its record, which the probe will hear of when it next asks.
 * @param {Element} element
 */
function changedListening(element) {
  const record = listenings.get(element) ?? { added: [], delegates: false, isNews: false };
  listenings.set(element, record);
  if (!record.isNews && newsCount < MAX_NEWS) {
    record.isNews = true;
    newsCount++;
    listenerNews.add(new SavedWeakRef(element));
  }
  return record;
}

/** @param {any} element */
function hasPressProperty(element) {
  for (let at = 0; at < PRESS_PROPERTIES.length; at++)
    if (nodeProperty(element, PRESS_PROPERTIES[at])) return true;
  return false;
}

/**
 * A listener for the capture phase watches what is meant for others.
 * @param {unknown} target
 * @param {any[]} args
 */
function isOwnPress(target, args) {
  if (!isPressType(args[0]) || !args[1] || !(target instanceof SavedElement)) return false;
  return !(typeof args[2] === "object" ? args[2]?.capture : args[2]);
}

/**
 * @param {Element} element
 * @param {any[]} args
 */
function forgetListener(element, args) {
  const record = changedListening(element);
  record.added = filtered(record.added, (it) => it.type !== args[0] || it.listener !== args[1]);
  return record;
}

/** @param {boolean} isFirst A new probe knows nothing, and handlers may have been set before we came. */
function reportListeners(isFirst) {
  for (const root of isFirst ? knownRoots() : []) {
    for (const element of callNode(root, "querySelectorAll", "*"))
      if (listenings.get(element) || hasPressProperty(element)) changedListening(element);
  }
  for (const reference of listenerNews) {
    const element = reference.deref();
    if (element && !nodeProperty(element, "isConnected")) continue;
    listenerNews.delete(reference);
    newsCount--;
    const record = element && listenings.get(element);
    if (!record) continue;
    record.isNews = false;
    tellProbe(
      "listens",
      !record.delegates && (record.added.length > 0 || hasPressProperty(element)),
      element,
    );
  }
  return true;
}

export function trackListeners() {
  wrap(EventTarget.prototype, "addEventListener", (call, args, target) => {
    applyTo(call, null, args);
    const isPage = !target || target === window || target === document;
    if (isPage && (args[0] === "scroll" || args[0] === "scrollend")) hasHeardOfScrolling = true;
    if (args[0] === "submit" && target instanceof SavedElement) changedListening(target).delegates = true;
    if (!isOwnPress(target, args)) return;
    const signal = args[2]?.signal;
    if (signal?.aborted) return;
    append(forgetListener(target, args).added, { type: args[0], listener: args[1] });
    if (signal) listenOn(signal, "abort", () => forgetListener(target, args));
  });
  wrap(EventTarget.prototype, "removeEventListener", (call, args, target) => {
    applyTo(call, null, args);
    if (isOwnPress(target, args) && listenings.get(target)) forgetListener(target, args);
  });
  for (const owner of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const name of PRESS_PROPERTIES) {
      const native = descriptorOf(owner, name)?.set;
      if (!native) continue;
      const set = wrapped(native, (call, args, element) => {
        call(args[0]);
        changedListening(element);
      });
      defineProperty(owner, name, { set });
    }
  }
  onAsk("reportListeners", reportListeners);
  onAsk("mayHearScrolling", () => {
    const handles = (/** @type {"onscroll" | "onscrollend"} */ name) =>
      window[name] || nodeProperty(document, name);
    return !hooks.early || hasHeardOfScrolling || !!handles("onscroll") || !!handles("onscrollend");
  });
}
