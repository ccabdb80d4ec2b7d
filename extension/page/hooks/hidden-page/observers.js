// Intersection and resize observers only run in a frame, so in a hidden page we work out their entries.

import {
  applyTo,
  construct,
  greatest,
  leadingNumber,
  least,
  pageTime,
  rounded,
  SavedMap,
  SavedSet,
  SavedWeakMap,
} from "../../shared/builtins.js";
import { allMatches, append, callNode, filtered, mapped, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { work } from "../activity/work.js";
import { isEmulatingClock, onAsk, onModeChange, proxied, wrap } from "../probe-link.js";
import { frameSteps, reportingErrors, scheduleFrame } from "./timers.js";

/** Layout also changes without a mutation, as when an image loads. */
const RECHECK_MS = 500;
const styleOf = globalAtStart("getComputedStyle");
const Rect = globalAtStart("DOMRect");

/**
 * @typedef {object} Watch
 * @property {Function} callback
 * @property {Map<Element, string>} targets What each was last told.
 * @property {(observer: any, target: Element) => any} measure
 * @property {(observer: any, entry: any) => string} signature An entry is delivered when this changes.
 */

/** @type {WeakMap<object, Watch>} */
const watches = new SavedWeakMap();
/** Observers that have a target. @type {Set<object>} */
const activeObservers = new SavedSet();

export function hookObservers() {
  hookObserver("IntersectionObserver", intersectionEntry, (observer, entry) => {
    const passed = filtered(
      observer.thresholds,
      (/** @type {number} */ it) => entry.intersectionRatio >= it,
    ).length;
    return entry.isIntersecting ? `${passed}` : "out";
  });
  hookObserver(
    "ResizeObserver",
    resizeEntry,
    (_, { contentRect }) => `${rounded(contentRect.width)} ${rounded(contentRect.height)}`,
  );
  append(frameSteps.after, deliverEntries);
  onAsk("observesIntersections", () => {
    return filtered(activeObservers, (it) => watches.get(it)?.measure === intersectionEntry).length > 0;
  });
  onModeChange(() => activeObservers.size > 0 && scheduleFrame());
}

/**
 * @param {string} name
 * @param {Watch["measure"]} measure
 * @param {Watch["signature"]} signature
 */
function hookObserver(name, measure, signature) {
  const globals = /** @type {any} */ (window);
  const Native = globals[name];
  const constructWatched = (
    /** @type {any} */ target,
    /** @type {any[]} */ [callback, ...rest],
    /** @type {any} */ newTarget,
  ) => {
    if (typeof callback !== "function") return construct(target, [callback, ...rest], newTarget);
    /** @type {Watch} */
    const watch = { callback, targets: new SavedMap(), measure, signature };
    const heard = (/** @type {any[]} */ entries, /** @type {object} */ observer) => {
      for (const entry of entries)
        if (watch.targets.has(entry.target)) watch.targets.set(entry.target, signature(observer, entry));
      applyTo(callback, observer, [entries, observer]);
    };
    const observer = construct(target, [heard, ...rest], newTarget);
    watches.set(observer, watch);
    return observer;
  };
  globals[name] = proxied(Native, { construct: constructWatched });
  for (const method of ["observe", "unobserve", "disconnect"]) {
    wrap(Native.prototype, method, (call, args, observer) => {
      call(...args);
      const targets = watches.get(observer)?.targets;
      if (method === "disconnect") targets?.clear();
      else if (method === "unobserve") targets?.delete(args[0]);
      else if (!targets?.has(args[0])) targets?.set(args[0], "");
      activeObservers[targets?.size ? "add" : "delete"](observer);
      work.observers = activeObservers.size;
      scheduleFrame();
    });
  }
}

function deliverEntries() {
  for (const observer of isEmulatingClock() ? [...activeObservers] : []) {
    const { callback, targets, measure, signature } = /** @type {Watch} */ (watches.get(observer));
    const entries = mapped(targets.keys(), (target) => measure(observer, target));
    const changed = filtered(entries, (entry) => signature(observer, entry) !== targets.get(entry.target));
    for (const entry of changed) targets.set(entry.target, signature(observer, entry));
    if (changed.length === 0) continue;
    work.stirs++;
    reportingErrors(() => applyTo(callback, observer, [changed, observer]));
  }
  if (activeObservers.size > 0) scheduleFrame(RECHECK_MS);
}

/**
 * @param {IntersectionObserver} observer
 * @param {Element} target
 */
function intersectionEntry({ root, rootMargin, thresholds }, target) {
  const page = nodeProperty(document, "documentElement");
  const view =
    root && nodeProperty(root, "nodeType") === 1
      ? borderBoxOf(/** @type {Element} */ (root))
      : new Rect(0, 0, page.clientWidth, least(page.clientHeight, innerHeight));
  const [top, right, bottom, left] = mapped(
    allMatches(/(\S+?)(%|px)/g, rootMargin),
    ([, margin, unit], side) => {
      return +margin * (unit === "%" ? (side % 2 ? view.width : view.height) / 100 : 1);
    },
  );
  const rootBounds = new Rect(
    view.x - left,
    view.y - top,
    view.width + left + right,
    view.height + top + bottom,
  );
  const box = borderBoxOf(target);
  const clips = [box, rootBounds, ...clipsAround(target, root)];
  const [x, y] = [greatest(...mapped(clips, (it) => it.left)), greatest(...mapped(clips, (it) => it.top))];
  const [width, height] = [
    least(...mapped(clips, (it) => it.right)) - x,
    least(...mapped(clips, (it) => it.bottom)) - y,
  ];
  const touches = width >= 0 && height >= 0 && callNode(target, "getClientRects").length > 0;
  const intersectionRatio = !touches
    ? 0
    : box.width * box.height > 0
      ? (width * height) / (box.width * box.height)
      : 1;
  const isIntersecting = touches && intersectionRatio >= thresholds[0];
  const intersectionRect = touches ? new Rect(x, y, width, height) : new Rect();
  return {
    target,
    time: pageTime(),
    rootBounds,
    boundingClientRect: box,
    intersectionRect,
    intersectionRatio,
    isIntersecting,
  };
}

/**
 * The boxes between a target and its root that cut off what overflows them.
 * @param {Element} target
 * @param {Node | null} root
 */
function* clipsAround(target, root) {
  let { position } = styleOf(target);
  for (const box of ancestorsOf(target)) {
    if (box === root || box === nodeProperty(document, "body") || position === "fixed") return;
    const style = styleOf(box);
    if (position === "absolute" && style.position === "static") continue;
    if (style.overflow !== "visible") yield borderBoxOf(box);
    position = style.position;
  }
}

/**
 * @param {Element} element
 * @returns {DOMRect}
 */
function borderBoxOf(element) {
  return callNode(element, "getBoundingClientRect");
}

/** @param {Element} element */
export function* ancestorsOf(element) {
  const hostOf = (/** @type {any} */ root) => root && nodeProperty(root, "host");
  /** @type {(element: Element) => Element | undefined} */
  const up = (/** @type {Element} */ it) =>
    nodeProperty(it, "assignedSlot") ??
    nodeProperty(it, "parentElement") ??
    hostOf(nodeProperty(it, "parentNode"));
  for (let at = up(element); at; at = up(at)) yield at;
}

/**
 * @param {ResizeObserver} _observer
 * @param {Element} target
 */
function resizeEntry(_observer, target) {
  const style = styleOf(target);
  const [left, right, top, bottom] = mapped(
    [style.paddingLeft, style.paddingRight, style.paddingTop, style.paddingBottom],
    (it) => leadingNumber(it) || 0,
  );
  const [clientWidth, clientHeight] = [
    nodeProperty(target, "clientWidth"),
    nodeProperty(target, "clientHeight"),
  ];
  const contentRect = new Rect(
    left,
    top,
    greatest(clientWidth - left - right, 0),
    greatest(clientHeight - top - bottom, 0),
  );
  const offsetWidth = nodeProperty(/** @type {HTMLElement} */ (target), "offsetWidth") ?? clientWidth;
  const offsetHeight = nodeProperty(/** @type {HTMLElement} */ (target), "offsetHeight") ?? clientHeight;
  const size = (/** @type {number} */ inlineSize, /** @type {number} */ blockSize, scale = 1) => [
    { inlineSize: inlineSize * scale, blockSize: blockSize * scale },
  ];
  return {
    target,
    contentRect,
    contentBoxSize: size(contentRect.width, contentRect.height),
    borderBoxSize: size(offsetWidth, offsetHeight),
    devicePixelContentBoxSize: size(contentRect.width, contentRect.height, devicePixelRatio),
  };
}
