// In a hidden page an animation never starts, and nothing announces its end.

import {
  dispatchOn,
  listenOn,
  pageTime,
  SavedMap,
  SavedSet,
  SavedWeakMap,
  silenceEvent,
} from "../../shared/builtins.js";
import { append, callNode } from "../../shared/plain.js";
import { isEmulatingClock, onModeChange, wrap } from "../probe-link.js";
import { knownRoots, onEveryRoot } from "./roots.js";
import { frameSteps, scheduleFrame } from "./timers.js";

/** When each animation that we are running will end. @type {Map<Animation, number>} */
const animationEnds = new SavedMap();
/** End events that we dispatched, which the browser repeats once the page shows. @type {WeakMap<EventTarget, Set<string>>} */
const dispatchedEnds = new SavedWeakMap();

const ALL_CHANGES = { subtree: true, childList: true, attributes: true, characterData: true };

export function hookAnimations() {
  // Any change may start an animation or move an observed element.
  const changes = new MutationObserver(() => scheduleFrame());
  const follow = () => {
    if (isEmulatingClock()) for (const root of knownRoots()) changes.observe(root, ALL_CHANGES);
    else changes.disconnect();
  };
  onEveryRoot((root) => isEmulatingClock() && changes.observe(root, ALL_CHANGES));
  wrap(Element.prototype, "animate", (call, args) => {
    scheduleFrame();
    const animation = call(...args);
    if (isEmulatingClock()) followScripted(animation);
    return animation;
  });
  for (const name of ["transitionend", "animationend"]) listenOn(window, name, dropRepeatedEnd, true);
  append(frameSteps.before, advanceAnimations);
  onModeChange(follow);
}

/** @param {Animation} animation */
function followScripted(animation) {
  // One that takes no time is over before the next frame could find it.
  if (animation.playState === "finished") animationEnds.set(animation, pageTime());
  let wasAnnounced = false;
  const announceOnce = (/** @type {Event} */ event) => {
    if (event.isTrusted && wasAnnounced) silenceEvent(event);
    else if (event.isTrusted) animationEnds.delete(animation);
    wasAnnounced = !event.isTrusted;
  };
  listenOn(animation, "finish", announceOnce, true);
}

function advanceAnimations() {
  const now = pageTime();
  for (const root of knownRoots()) {
    for (const animation of callNode(root, "getAnimations")) {
      const left = animation.effect?.getComputedTiming().endTime - animation.currentTime;
      if (animation.playState === "running" && left < 1 / 0 && !animationEnds.has(animation))
        animationEnds.set(animation, now + left);
    }
  }
  for (const [animation, end] of animationEnds) {
    if (end > now && animation.playState === "running") {
      scheduleFrame(end - now);
      continue;
    }
    animationEnds.delete(animation);
    if (animation.playState !== "running" && animation.playState !== "finished") continue;
    animation.finish();
    dispatchAnimationEnd(animation);
  }
}

/** @param {Animation} animation */
function dispatchAnimationEnd(animation) {
  const { target, pseudoElement } = /** @type {KeyframeEffect} */ (animation.effect);
  const elapsedTime = +(animation.effect?.getComputedTiming().activeDuration ?? 0) / 1000;
  const init = { bubbles: true, elapsedTime, pseudoElement: pseudoElement ?? "" };
  /** @type {TransitionEvent | AnimationEvent | undefined} */
  let event;
  if (animation instanceof CSSTransition)
    event = new TransitionEvent("transitionend", { ...init, propertyName: animation.transitionProperty });
  if (animation instanceof CSSAnimation)
    event = new AnimationEvent("animationend", { ...init, animationName: animation.animationName });
  if (!event || !target) return void dispatchOn(animation, new AnimationPlaybackEvent("finish"));
  dispatchedEnds.set(target, (dispatchedEnds.get(target) ?? new SavedSet()).add(endName(event)));
  dispatchOn(target, event);
}

/** @param {Event} event */
function endName(event) {
  return event instanceof TransitionEvent
    ? event.propertyName
    : /** @type {AnimationEvent} */ (event).animationName;
}

/** @param {Event} event */
function dropRepeatedEnd(event) {
  if (event.isTrusted && event.target && dispatchedEnds.get(event.target)?.delete(endName(event)))
    silenceEvent(event);
}
