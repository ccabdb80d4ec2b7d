// Intersection and resize observers only run in a frame, so in a hidden page we work out their entries.

import { work } from "../activity/work.js";
import { isEmulatingClock, onModeChange, wrap } from "../probe-link.js";
import { frameSteps, reportingErrors, scheduleFrame } from "./timers.js";

/** Layout also changes without a mutation, as when an image loads. */
const RECHECK_MS = 500;

/**
 * @typedef {object} Watch
 * @property {Function} callback
 * @property {Map<Element, string>} targets What each was last told.
 * @property {(observer: any, target: Element) => any} measure
 * @property {(observer: any, entry: any) => string} signature An entry is delivered when this changes.
 */

/** @type {WeakMap<object, Watch>} */
const watches = new WeakMap();
/** Observers that have a target. @type {Set<object>} */
const activeObservers = new Set();

export function hookObservers() {
  hookObserver("IntersectionObserver", intersectionEntry, (observer, entry) => {
    const passed = observer.thresholds.filter(
      (/** @type {number} */ it) => entry.intersectionRatio >= it,
    ).length;
    return entry.isIntersecting ? String(passed) : "out";
  });
  hookObserver(
    "ResizeObserver",
    resizeEntry,
    (_, { contentRect }) => `${Math.round(contentRect.width)} ${Math.round(contentRect.height)}`,
  );
  frameSteps.after.push(deliverEntries);
  onModeChange(() => activeObservers.size > 0 && scheduleFrame());
}

/**
 * @param {string} name
 * @param {Watch["measure"]} measure
 * @param {Watch["signature"]} signature
 */
function hookObserver(name, measure, signature) {
  const Native = Reflect.get(window, name);
  const construct = (
    /** @type {any} */ target,
    /** @type {any[]} */ [callback, ...rest],
    /** @type {any} */ newTarget,
  ) => {
    if (typeof callback !== "function") return Reflect.construct(target, [callback, ...rest], newTarget);
    /** @type {Watch} */
    const watch = { callback, targets: new Map(), measure, signature };
    const heard = (/** @type {any[]} */ entries, /** @type {object} */ observer) => {
      for (const entry of entries)
        if (watch.targets.has(entry.target)) watch.targets.set(entry.target, signature(observer, entry));
      callback.call(observer, entries, observer);
    };
    const observer = Reflect.construct(target, [heard, ...rest], newTarget);
    watches.set(observer, watch);
    return observer;
  };
  Reflect.set(window, name, new Proxy(Native, { construct }));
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
    const entries = [...targets.keys()].map((target) => measure(observer, target));
    const changed = entries.filter((entry) => signature(observer, entry) !== targets.get(entry.target));
    for (const entry of changed) targets.set(entry.target, signature(observer, entry));
    if (changed.length === 0) continue;
    work.stirs++;
    reportingErrors(() => callback.call(observer, changed, observer));
  }
  if (activeObservers.size > 0) scheduleFrame(RECHECK_MS);
}

/**
 * @param {IntersectionObserver} observer
 * @param {Element} target
 */
function intersectionEntry({ root, rootMargin, thresholds }, target) {
  const page = document.documentElement;
  const view =
    root instanceof Element
      ? root.getBoundingClientRect()
      : new DOMRect(0, 0, page.clientWidth, Math.min(page.clientHeight, innerHeight));
  const [top, right, bottom, left] = rootMargin.split(" ").map((margin, side) => {
    return (
      Number.parseFloat(margin) * (margin.endsWith("%") ? (side % 2 ? view.width : view.height) / 100 : 1)
    );
  });
  const rootBounds = new DOMRect(
    view.x - left,
    view.y - top,
    view.width + left + right,
    view.height + top + bottom,
  );
  const box = target.getBoundingClientRect();
  const clips = [box, rootBounds, ...clipsAround(target, root)];
  const [x, y] = [Math.max(...clips.map((it) => it.left)), Math.max(...clips.map((it) => it.top))];
  const [width, height] = [
    Math.min(...clips.map((it) => it.right)) - x,
    Math.min(...clips.map((it) => it.bottom)) - y,
  ];
  const touches = width >= 0 && height >= 0 && target.getClientRects().length > 0;
  const intersectionRatio = !touches
    ? 0
    : box.width * box.height > 0
      ? (width * height) / (box.width * box.height)
      : 1;
  const isIntersecting = touches && intersectionRatio >= thresholds[0];
  const intersectionRect = touches ? new DOMRect(x, y, width, height) : new DOMRect();
  return {
    target,
    time: performance.now(),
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
  let { position } = getComputedStyle(target);
  for (const box of ancestorsOf(target)) {
    if (box === root || box === document.body || position === "fixed") return;
    const style = getComputedStyle(box);
    if (position === "absolute" && style.position === "static") continue;
    if (style.overflow !== "visible") yield box.getBoundingClientRect();
    position = style.position;
  }
}

/** @param {Element} element */
export function* ancestorsOf(element) {
  const up = (/** @type {Element} */ it) =>
    it.assignedSlot ?? it.parentElement ?? /** @type {ShadowRoot | null} */ (it.parentNode)?.host;
  for (let at = up(element); at; at = up(at)) yield at;
}

/**
 * @param {ResizeObserver} _observer
 * @param {Element} target
 */
function resizeEntry(_observer, target) {
  const style = getComputedStyle(target);
  const [left, right, top, bottom] = [
    style.paddingLeft,
    style.paddingRight,
    style.paddingTop,
    style.paddingBottom,
  ].map((it) => Number.parseFloat(it) || 0);
  const contentRect = new DOMRect(
    left,
    top,
    Math.max(target.clientWidth - left - right, 0),
    Math.max(target.clientHeight - top - bottom, 0),
  );
  const { offsetWidth = target.clientWidth, offsetHeight = target.clientHeight } =
    /** @type {HTMLElement} */ (target);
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
