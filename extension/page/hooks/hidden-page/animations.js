// In a hidden page an animation never starts, and nothing announces its end.

import { onModeChange, standingIn, wrap } from "../probe-link.js";
import { frameDuties, wantFrame } from "./timers.js";

/** When each animation that we are running will end. @type {Map<Animation, number>} */
const animationEnds = new Map();
/** Ends that we announced, which the browser repeats once the page shows. @type {WeakMap<EventTarget, Set<string>>} */
const announcedEnds = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const knownShadowRoots = new Set();

const ALL_CHANGES = { subtree: true, childList: true, attributes: true, characterData: true };

export function hookAnimations() {
  // Any change may start an animation or move an observed element.
  const changes = new MutationObserver(() => wantFrame());
  const follow = () => {
    if (standingIn()) for (const root of animationRoots()) changes.observe(root, ALL_CHANGES);
    else changes.disconnect();
  };
  wrap(Element.prototype, "attachShadow", (call, args) => {
    const root = call(...args);
    knownShadowRoots.add(new WeakRef(root));
    if (standingIn()) changes.observe(root, ALL_CHANGES);
    return root;
  });
  wrap(Element.prototype, "animate", (call, args) => {
    wantFrame();
    return call(...args);
  });
  findShadowRoots(document);
  for (const name of ["transitionend", "animationend"]) addEventListener(name, dropRepeatedEnd, true);
  frameDuties.before.push(advanceAnimations);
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
      wantFrame(end - now);
      continue;
    }
    animationEnds.delete(animation);
    if (animation.playState !== "running" && animation.playState !== "finished") continue;
    animation.finish();
    announceEnd(animation);
  }
}

/** @param {Animation} animation */
function announceEnd(animation) {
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
  announcedEnds.set(target, (announcedEnds.get(target) ?? new Set()).add(endName(event)));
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
  if (event.isTrusted && event.target && announcedEnds.get(event.target)?.delete(endName(event)))
    event.stopImmediatePropagation();
}
