// In a hidden page an animation never starts, and nothing announces its end.

import { isEmulatingClock, onModeChange, wrap } from "../probe-link.js";
import { frameSteps, scheduleFrame } from "./timers.js";

/** When each animation that we are running will end. @type {Map<Animation, number>} */
const animationEnds = new Map();
/** End events that we dispatched, which the browser repeats once the page shows. @type {WeakMap<EventTarget, Set<string>>} */
const dispatchedEnds = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const knownShadowRoots = new Set();

const ALL_CHANGES = { subtree: true, childList: true, attributes: true, characterData: true };

export function hookAnimations() {
  // Any change may start an animation or move an observed element.
  const changes = new MutationObserver(() => scheduleFrame());
  const follow = () => {
    if (isEmulatingClock()) for (const root of animationRoots()) changes.observe(root, ALL_CHANGES);
    else changes.disconnect();
  };
  wrap(Element.prototype, "attachShadow", (call, args) => {
    const root = call(...args);
    knownShadowRoots.add(new WeakRef(root));
    if (isEmulatingClock()) changes.observe(root, ALL_CHANGES);
    return root;
  });
  wrap(Element.prototype, "animate", (call, args) => {
    scheduleFrame();
    return call(...args);
  });
  findShadowRoots(document);
  for (const name of ["transitionend", "animationend"]) addEventListener(name, dropRepeatedEnd, true);
  frameSteps.before.push(advanceAnimations);
  onModeChange(follow);
  follow();
}

/** @param {Document | ShadowRoot} root */
function findShadowRoots(root) {
  for (const { shadowRoot } of root.querySelectorAll("*")) {
    if (!shadowRoot) continue;
    knownShadowRoots.add(new WeakRef(shadowRoot));
    findShadowRoots(shadowRoot);
  }
}

function* animationRoots() {
  yield document;
  for (const reference of knownShadowRoots) {
    const root = reference.deref();
    if (root) yield root;
    else knownShadowRoots.delete(reference);
  }
}

function advanceAnimations() {
  const now = performance.now();
  for (const animation of [...animationRoots()].flatMap((root) => root.getAnimations())) {
    const left = Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
    if (animation.playState === "running" && Number.isFinite(left) && !animationEnds.has(animation))
      animationEnds.set(animation, now + left);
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
  const elapsedTime = Number(animation.effect?.getComputedTiming().activeDuration) / 1000;
  const init = { bubbles: true, elapsedTime, pseudoElement: pseudoElement ?? "" };
  /** @type {TransitionEvent | AnimationEvent | undefined} */
  let event;
  if (animation instanceof CSSTransition)
    event = new TransitionEvent("transitionend", { ...init, propertyName: animation.transitionProperty });
  if (animation instanceof CSSAnimation)
    event = new AnimationEvent("animationend", { ...init, animationName: animation.animationName });
  if (!event || !target) return void animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
  dispatchedEnds.set(target, (dispatchedEnds.get(target) ?? new Set()).add(endName(event)));
  target.dispatchEvent(event);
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
    event.stopImmediatePropagation();
}
