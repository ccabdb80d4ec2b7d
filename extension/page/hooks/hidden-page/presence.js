// A page that we may change is told that it is in front, as many do no work otherwise. Only its own world is.

import {
  defineProperty,
  descriptorOf,
  dispatchOn,
  isReallyFocused,
  isReallyHidden,
  listenOn,
  pageTime,
  SavedEvent,
  silenceEvent,
} from "../../shared/builtins.js";
import { nodeProperty } from "../../shared/plain.js";
import { hooks, markOnResponse, onAsk, onModeChange, tellProbe, wrap, wrapped } from "../probe-link.js";

const CHANGE_EVENTS = ["visibilitychange", "webkitvisibilitychange"];
const WHEN_SHOWN = [
  ["hidden", false],
  ["webkitHidden", false],
  ["visibilityState", "visible"],
  ["webkitVisibilityState", "visible"],
];

export const presence = { inFront: false };

let isWantedInFront = false;
/** When the page was first known to be hidden, which not every browser records. @type {number | null} */
let hiddenFromMs = null;

/** Nobody has gone to a prerendered page yet. */
function shouldBeInFront() {
  return isWantedInFront && !nodeProperty(/** @type {any} */ (document), "prerendering");
}

export function hookPresence() {
  isWantedInFront = hooks.early && markOnResponse("lendtab")?.duration === 1;
  presence.inFront = shouldBeInFront();
  if (isReallyHidden()) hiddenFromMs = hooks.early ? 0 : pageTime();
  onAsk("hiddenFrom", () => hiddenFromMs);
  for (const [name, shown] of WHEN_SHOWN) {
    const native = descriptorOf(Document.prototype, `${name}`)?.get;
    if (native) defineProperty(Document.prototype, `${name}`, { get: wrapped(native, asInFront(shown)) });
  }
  // Editors ignore input, and menus close, in a document that says it has no focus.
  wrap(Document.prototype, "hasFocus", asInFront(true));
  for (const name of CHANGE_EVENTS) listenOn(window, name, keepVisibilityFromPage, true);
  listenOn(window, "blur", keepBlurFromPage, true);
  // Pages save their drafts when they are hidden for the last time.
  listenOn(window, "pagehide", (event) => event.isTrusted && setInFront(false, false), true);
  listenOn(document, "prerenderingchange", () => setInFront(isWantedInFront));
  onAsk("seemInFront", (wanted) => setInFront(wanted === true));
  onModeChange(() => hooks.engaged || setInFront(false));
}

/**
 * @param {unknown} value
 * @returns {Parameters<typeof wrap>[2]}
 */
function asInFront(value) {
  return (call, _args, self) => {
    const truth = call();
    if (self !== document || !presence.inFront || truth === value) return truth;
    // The probe withdraws us on hearing this, if the extension has gone.
    tellProbe("present");
    return presence.inFront ? value : truth;
  };
}

/**
 * @param {boolean} wanted
 * @param {boolean} [movesFocus]
 */
function setInFront(wanted, movesFocus = window === top) {
  isWantedInFront = wanted;
  const inFront = shouldBeInFront();
  if (inFront === presence.inFront) return;
  presence.inFront = inFront;
  for (const name of isReallyHidden() ? CHANGE_EVENTS : [])
    dispatchOn(document, new SavedEvent(name, { bubbles: true }));
  if (movesFocus && !isReallyFocused()) dispatchOn(window, new SavedEvent(inFront ? "focus" : "blur"));
}

/** @param {Event} event */
function keepVisibilityFromPage(event) {
  if (!event.isTrusted) return;
  if (isReallyHidden()) hiddenFromMs ??= pageTime();
  // Silencing it keeps it from the probe too.
  tellProbe("visibility");
  if (presence.inFront) silenceEvent(event);
}

/** @param {Event} event */
function keepBlurFromPage(event) {
  if (!event.isTrusted || event.target !== window || window !== top || isReallyFocused()) return;
  tellProbe("present");
  if (presence.inFront) silenceEvent(event);
}
