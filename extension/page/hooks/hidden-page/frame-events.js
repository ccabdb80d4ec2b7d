// What the browser does only as it draws a frame: autofocus, and the events of a closed dialog and a resized window.

import {
  dispatchOn,
  listenOn,
  SavedEvent,
  SavedMap,
  SavedWeakRef,
  silenceEvent,
} from "../../shared/builtins.js";
import { emulatedQuery, mayBeEmulated } from "../../shared/media/queries.js";
import { append, callNode, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hooks, isEmulatingClock, onModeChange, wrap } from "../probe-link.js";
import { presence } from "./presence.js";
import { onEveryRoot } from "./roots.js";
import { frameSteps, inNextFrame } from "./timers.js";

/** Dead ones are dropped each time that this many more have been made. */
const QUERIES_PER_SWEEP = 500;

/** Whether each matched when the page last heard. @type {Map<WeakRef<MediaQueryList>, boolean>} */
const mediaQueries = new SavedMap();
export const matchPageMedia = globalAtStart("matchMedia");
let heardSize = "";
let awaitsAutofocus = false;

export function hookFrameEvents() {
  onEveryRoot((root) => listenOn(root, "beforetoggle", noteClosingDialog, true));
  wrap(window, "matchMedia", (call, args) => {
    const query = call(...args);
    mediaQueries.set(new SavedWeakRef(query), query.matches);
    if (mediaQueries.size % QUERIES_PER_SWEEP === 0)
      for (const reference of mediaQueries.keys()) if (!reference.deref()) mediaQueries.delete(reference);
    return query;
  });
  listenOn(window, "resize", (event) => event.isTrusted && followSize(false), true);
  // Nothing tells a hidden page of a new size, so we look whenever the probe is used.
  onModeChange(() => isEmulatingClock() && followSize(true));
  append(frameSteps.before, () => followSize(true));
  awaitsAutofocus = hooks.early && window === top;
  listenOn(window, "focusin", () => (awaitsAutofocus = false), true);
  append(frameSteps.before, applyAutofocus);
}

/** @param {ToggleEvent} event */
function noteClosingDialog({ isTrusted, target: dialog, newState }) {
  if (!isTrusted || !isEmulatingClock() || newState !== "closed") return;
  if (!(dialog instanceof HTMLDialogElement) || !dialog.open) return;
  /** The browser's own event comes once the page shows. Whichever is second is dropped. */
  let heard = 0;
  const hear = (/** @type {Event} */ event) => {
    if (event.isTrusted && heard < 2 && heard++ === 1) silenceEvent(event);
  };
  listenOn(dialog, "close", hear, true);
  inNextFrame(() => heard++ === 0 && dispatchOn(dialog, new SavedEvent("close")));
}

/** @param {boolean} announces */
function followSize(announces) {
  const before = heardSize;
  heardSize = `${innerWidth} ${innerHeight}`;
  if (heardSize === before || !before) return;
  if (announces) dispatchOn(window, new SavedEvent("resize"));
  for (const [reference, matched] of [...mediaQueries]) {
    const query = reference.deref();
    if (!query) continue;
    if (announces || emulatedQuery(query.media) !== query.media) announceChange(reference, query, matched);
    // Reading `matches` would rob the page of the browser's own event.
    else mediaQueries.set(reference, matchPageMedia(query.media).matches);
  }
}

/** The browser knows nothing of an emulated feature, and so sends no event for it. */
export function announceEmulatedQueries() {
  for (const [reference, matched] of [...mediaQueries]) {
    const query = reference.deref();
    if (query && mayBeEmulated(query.media)) announceChange(reference, query, matched);
  }
}

/**
 * @param {WeakRef<MediaQueryList>} reference
 * @param {MediaQueryList} query
 * @param {boolean} matched
 */
function announceChange(reference, query, matched) {
  if (query.matches === matched) return;
  mediaQueries.set(reference, !matched);
  dispatchOn(query, new MediaQueryListEvent("change", { media: query.media, matches: !matched }));
}

function applyAutofocus() {
  if (!awaitsAutofocus || !presence.inFront) return;
  for (const element of callNode(document, "querySelectorAll", "[autofocus]")) {
    const isTaken =
      nodeProperty(document, "activeElement") !== nodeProperty(document, "body") ||
      callNode(document, "querySelector", ":target");
    if (isTaken) awaitsAutofocus = false;
    if (awaitsAutofocus) callNode(element, "focus");
  }
}
