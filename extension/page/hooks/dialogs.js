// A native dialog stops every script in the tab, so we answer in its place. The person's own are left to them.

import {
  asString,
  cancelEvent,
  dispatchOn,
  listenOn,
  pageNavigation,
  pageTime,
  silenceEvent,
  spliceList,
} from "../shared/builtins.js";
import { append, callNode } from "../shared/plain.js";
import { hooks, onAsk, onModeChange, tellProbe, wrap } from "./probe-link.js";

/** As long as Chrome itself credits a gesture. */
const GESTURE_MS = 5000;
const MAX_HELD_DIALOGS = 10;

const dialogState = {
  /** Null means dismiss. @type {{ text: string | null } | null} */
  accept: null,
  userGestureAt: -GESTURE_MS,
  /** The `beforeunload` listeners have been asked, and Chrome must not ask them again. */
  clearedUntil: 0,
  /** Dialogs from before the probe came. @type {object[]} */
  held: [],
};

function hasRecentUserGesture() {
  return pageTime() - dialogState.userGestureAt < GESTURE_MS;
}

/** @param {object} dialog */
function reportDialog(dialog) {
  if (hooks.probePresent) tellProbe("dialog", dialog);
  else if (dialogState.held.length < MAX_HELD_DIALOGS) append(dialogState.held, dialog);
}

/** @param {string} acceptance From the response's header, in base64url; empty to dismiss. */
export function hookDialogs(acceptance) {
  if (acceptance) {
    const bytes = Uint8Array.from(atob(acceptance.replace(/-/g, "+").replace(/_/g, "/")), (c) =>
      c.charCodeAt(0),
    );
    dialogState.accept = JSON.parse(new TextDecoder().decode(bytes));
  }
  for (const type of ["alert", "confirm", "prompt"])
    wrap(window, type, (call, args) => answerDialog(type, call, args));
  // Printing blocks in the same way.
  wrap(window, "print", (call) => (hasRecentUserGesture() ? call() : undefined));
  for (const name of ["pointerdown", "keydown"]) {
    const noteGesture = (/** @type {Event} */ event) => {
      if (event.isTrusted) dialogState.userGestureAt = pageTime();
    };
    listenOn(window, name, noteGesture, true);
  }
  onAsk("answerDialogs", (accept) => {
    dialogState.accept = accept;
  });
  onAsk("mayLeave", mayLeave);
  onModeChange(() => {
    for (const dialog of hooks.probePresent ? spliceList(dialogState.held, 0, MAX_HELD_DIALOGS) : [])
      tellProbe("dialog", dialog);
  });
  hookBeforeUnload();
}

/** An action of ours makes what follows ours, whatever the person did before it. */
export function forgetUserGesture() {
  dialogState.userGestureAt = -GESTURE_MS;
}

/**
 * @param {string} type
 * @param {(...args: unknown[]) => unknown} showNative
 * @param {unknown[]} args
 */
function answerDialog(type, showNative, args) {
  if (hasRecentUserGesture()) {
    tellProbe("blocked", true);
    const answer = showNative(...args);
    tellProbe("blocked", false);
    if (answer === true || typeof answer === "string")
      tellProbe("accepted", { message: asString(args[0]), answer });
    return answer;
  }
  const { accept } = dialogState;
  const default_prompt = type === "prompt" ? asString(args[1] ?? "") : undefined;
  reportDialog({ type, message: asString(args[0] ?? ""), default_prompt, accepted: !!accept });
  // The probe's absence shows only when we speak to it. Without it this is the person's tab again.
  if (!hooks.engaged) return showNative(...args);
  if (type === "prompt") return accept ? (accept.text ?? default_prompt) : null;
  return type === "confirm" ? !!accept : undefined;
}

/**
 * Asks the page's `beforeunload` listeners, as the browser would before it leaves.
 * @param {boolean} regardless
 */
function mayLeave(regardless) {
  if (pageTime() < dialogState.clearedUntil) return true;
  const event = callNode(document, "createEvent", "BeforeUnloadEvent");
  event.initEvent("beforeunload", false, true);
  const objects = !dispatchOn(window, event) || event.returnValue !== "";
  const leaves = !objects || regardless;
  if (objects) reportDialog({ type: "beforeunload", message: "", accepted: leaves });
  if (leaves) dialogState.clearedUntil = pageTime() + 2000;
  return leaves;
}

function hookBeforeUnload() {
  const isSettled = (/** @type {Event} */ event) =>
    hooks.engaged && event.isTrusted && pageTime() < dialogState.clearedUntil;
  // Listeners added before the hooks run before this one, so what they do is undone too.
  const silence = (/** @type {BeforeUnloadEvent} */ event) => {
    if (!isSettled(event)) return;
    silenceEvent(event);
    event.returnValue = "";
  };
  listenOn(window, "beforeunload", silence, true);
  wrap(BeforeUnloadEvent.prototype, "preventDefault", (call, _args, event) =>
    isSettled(event) ? undefined : call(),
  );
  if (!pageNavigation) return;
  listenOn(pageNavigation, "navigate", (event) => {
    const leaves = !event.destination.sameDocument && event.downloadRequest === null && event.cancelable;
    if (!hooks.engaged || !leaves || hasRecentUserGesture()) return;
    if (!mayLeave(!!dialogState.accept) && hooks.engaged) cancelEvent(event);
  });
}
