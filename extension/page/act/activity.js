// Watches how the page reacts to an action.

/** @import { Activity } from "../messages.js" */

import { allRoots } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { nextFrame, nextTask } from "../runtime/clock.js";
import { askHooks, hookLink } from "../runtime/hook-link.js";
import { lease, WHILE_LEASED } from "../runtime/lease.js";
import { readAttribution, watchAttribution } from "./attribution.js";
import { unreadableStyleSheets } from "./common/css-states.js";
import { dispatchFocusEvents } from "./common/focus.js";
import { isOwnScroll, scrollWatch } from "./common/scrolling.js";
import { filesHeld, openedPicker, watchPickers } from "./file-pickers.js";
import { noteAgentInput } from "./gestures/caller.js";
import { offerClipboard } from "./gestures/clipboard.js";
import { editState, statesBeforeEdit } from "./keyboard/editing.js";
import { cancelGesture } from "./mouse/mouse.js";
import { caretHasMoved, watchCaret } from "./words/caret.js";
import { stopGuardingSpaces } from "./words/spaces.js";

/** A longer animation is decoration, not a reaction. */
const MAX_ANIMATION_MS = 600;
/** A smooth scroll that has not moved for this long is over. */
const SMOOTH_SCROLL_IDLE_MS = 50;
/** The worker hears of a navigation within this long after the page has begun it. */
const NAVIGATION_GRACE_MS = 250;
const WORK_KINDS = ["Timer", "Interval", "Frame", "Request"];

const activity = {
  mutations: 0,
  /** The count at the page's last frame. */
  drawn: 0,
  navigatingUntil: 0,
  animating: false,
  scrolled: false,
  smoothScrollUntil: 0,
  /** @type {string[]} */
  invalid: [],
  /** @type {(Document | ShadowRoot)[]} */
  roots: [],
  /** @type {Set<Animation>} */
  earlier: new Set(),
};

const mutationObserver = new MutationObserver((records) => {
  activity.mutations += records.filter((record) => !record.attributeName?.startsWith("data-lendtab")).length;
});

/**
 * Returns the style sheets that the worker must fetch before states can be mirrored.
 * @param {(Document | ShadowRoot)[] | null} roots If they are known.
 */
export function watchActivity(roots) {
  Object.assign(activity, {
    mutations: 0,
    drawn: 0,
    navigatingUntil: 0,
    scrolled: false,
    invalid: [],
    roots: roots ?? allRoots(),
  });
  activity.earlier = new Set(allAnimations());
  statesBeforeEdit.clear();
  // Mutations, animations and `invalid` events all stay in their shadow root.
  for (const root of activity.roots) {
    mutationObserver.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    root.addEventListener("invalid", noteInvalid, WHILE_LEASED);
  }
  watchCaret();
  stopGuardingSpaces();
  askHooks("watch", true);
  noteAgentInput();
  offerClipboard(null);
  watchAttribution(true);
  watchPickers(true);
  return unreadableStyleSheets();
}

export function stopWatching() {
  cancelGesture();
  mutationObserver.disconnect();
  activity.roots = [];
  statesBeforeEdit.clear();
  askHooks("watch", false);
  watchAttribution(false);
  watchPickers(false);
}

/** @returns {Promise<Activity>} */
export async function readActivity() {
  // Focus may have gone to another frame.
  dispatchFocusEvents();
  const first = askHooks("work");
  // Scroll events and observers only run in a frame.
  if (scrollWatch.moved || (first?.observing && activity.mutations !== activity.drawn)) {
    [scrollWatch.moved, activity.drawn] = [false, activity.mutations];
    await nextFrame();
  } else if (activity.mutations === 0 && statesBeforeEdit.size === 0 && !activity.scrolled) {
    // Before saying that nothing happened, give a smooth scroll the two frames that it takes to start.
    await nextFrame().then(nextFrame);
  }
  const [mutations, stirs] = [activity.mutations, askHooks("work")?.stirs];
  for (let turn = 0; turn < 3; turn++) await nextTask();
  const work = askHooks("work") ?? {};
  const count = (/** @type {unknown} */ value) => Number(value) >>> 0;
  const pending = (Array.isArray(work.pending) ? work.pending : [])
    .filter((/** @type {any} */ it) => WORK_KINDS.includes(it?.kind))
    .map((/** @type {any} */ it) => ({
      kind: it.kind,
      generation: count(it.generation),
      delay: count(it.delay),
    }));
  const animating = allAnimations().some(isBriefAndNew);
  // In a hidden page it takes one of the hooks' frames to see an animation begin, and one to announce its end.
  const awaitsFrame = document.hidden && animating !== activity.animating;
  activity.animating = animating;
  if (awaitsFrame) askHooks("frame");
  if (animating || awaitsFrame) pending.push({ kind: "Animation", generation: 1, delay: 0 });
  return {
    mutations: activity.mutations,
    stirring:
      mutations !== activity.mutations ||
      stirs !== work.stirs ||
      performance.now() < activity.smoothScrollUntil,
    scrolled: activity.scrolled,
    asks_for_file: openedPicker() !== null,
    files_held: filesHeld(),
    attribution: readAttribution(),
    leaving: isLeaving(),
    pending,
    unhooked: hookLink.refused,
    hooked_early: work.early === true,
    requests: count(work.requests),
    invalid: activity.invalid,
    edited: [...statesBeforeEdit].some(([field, before]) => editState(field) !== before),
    caret_moved: caretHasMoved(),
  };
}

/** Whether the page has just begun to load another. */
export function isLeaving() {
  return performance.now() < activity.navigatingUntil;
}

function allAnimations() {
  // A document that the action led to was never watched.
  return [...new Set([document, ...activity.roots])].flatMap((root) => root.getAnimations());
}

/**
 * Whether the action started it, and it may decide what shows: a change of colour does not.
 * @param {Animation} animation
 */
function isBriefAndNew(animation) {
  if (activity.earlier.has(animation) || animation.playState !== "running") return false;
  if (
    animation instanceof CSSTransition &&
    /color|shadow|background|border|outline|fill|stroke/.test(animation.transitionProperty)
  )
    return false;
  return Number(animation.effect?.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
}

/** @type {any} */ (globalThis).navigation?.addEventListener(
  "navigate",
  (/** @type {any} */ event) => {
    queueMicrotask(() => {
      if (!event.destination.sameDocument && !event.defaultPrevented && event.downloadRequest === null)
        activity.navigatingUntil = performance.now() + NAVIGATION_GRACE_MS;
    });
  },
  WHILE_LEASED,
);

// A link or form that loads into another frame gives this one no `navigate` event.
for (const [type, sender] of [
  ["click", "a[href], area[href]"],
  ["submit", "form"],
]) {
  addEventListener(type, (event) => noteOtherFrame(event, sender), WHILE_LEASED);
}

/**
 * @param {Event} event
 * @param {string} sender A selector for what the event sets off.
 */
function noteOtherFrame(event, sender) {
  const element = event
    .composedPath()
    .find((node) => node instanceof Element && native(node).matches(sender));
  if (!(element instanceof Element)) return;
  const target =
    native(element).getAttribute("target") ?? document.querySelector("base[target]")?.getAttribute("target");
  if (!target || ["_self", "_blank"].includes(target)) return;
  queueMicrotask(() => {
    if (!event.defaultPrevented) activity.navigatingUntil = performance.now() + NAVIGATION_GRACE_MS;
  });
}

addEventListener(
  "scroll",
  ({ target }) => {
    if (isOwnScroll(target) || (target instanceof Element && native(target).matches("input, textarea")))
      return;
    activity.scrolled = true;
    // A box that keeps scrolling may be a ticker.
    if (target === document) activity.smoothScrollUntil = performance.now() + SMOOTH_SCROLL_IDLE_MS;
  },
  WHILE_LEASED,
);

/** @param {Event} event */
function noteInvalid(event) {
  // A script that only asks whether a field is valid shows the person nothing.
  if (askHooks("checkingValidity") === true) return;
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (!field.validationMessage) return;
  const label = field.labels?.[0];
  const slotted = label?.querySelector("slot")?.assignedNodes({ flatten: true }) ?? [];
  const labelled =
    label?.innerText.trim() ||
    slotted
      .map((node) => native(node).textContent)
      .join("")
      .trim();
  const name = labelled || field.ariaLabel || field.name || field.localName;
  const message = `${name.slice(0, 80)}: ${field.validationMessage.slice(0, 300)}`;
  if (activity.invalid.length < 10 && !activity.invalid.includes(message)) activity.invalid.push(message);
}

lease.signal.addEventListener("abort", () => mutationObserver.disconnect());
