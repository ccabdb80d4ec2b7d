// Notes which errors and requests are an action's own, and which the page would have had anyway.

/** @import { Job } from "./work.js" */

import { indexInText, listenOn, pageTime, SavedMap, SavedSet, sliceText } from "../../shared/builtins.js";
import { append, filtered, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hasUnsentRequests } from "../page-logs/buffer.js";
import { onAsk } from "../probe-link.js";
import { BACKGROUND, isOwn, work } from "./work.js";

const MAX_ERRORS = 30;
const MAX_ERROR_CHARS = 4096;
/** Of addresses, and of the texts of background errors. */
const MAX_REMEMBERED = 200;
/** The browser tells of a rejected promise in a task of its own, which comes within this long. */
const REJECTION_DELAY_MS = 50;
const INPUT_EVENTS = ["pointerdown", "pointerup", "click", "keydown", "keyup", "input", "change"];

const Url = globalAtStart("URL");

/** @typedef {{ kind: string, level: string, text: string, url?: string, line?: number, column?: number, stack_trace?: object[] }} Message */

/** @type {Message[]} */
let ownErrors = [];
/** @type {Set<string>} */
const backgroundErrors = new SavedSet();
/** Whether the action asked for each address. @type {Map<string, boolean>} */
const addresses = new SavedMap();
/** @type {Set<{ url: string }>} */
const openRequests = new SavedSet();
let backgroundAnswerAt = -1 / 0;

/**
 * @param {Message} message
 * @param {boolean} isRejection Whatever caused it is over by now, so only what ran last can tell.
 */
export function attributeError({ kind, level, text, url, line, column, stack_trace }, isRejection) {
  const said = sliceText(text, 0, MAX_ERROR_CHARS);
  const looksLikeBackground =
    backgroundErrors.has(said) || pageTime() < backgroundAnswerAt + REJECTION_DELAY_MS;
  // The action's own work may have run between a rejection and the news of it.
  const ranLast = work.lastCause === BACKGROUND && looksLikeBackground;
  const isBackground = work.cause === BACKGROUND || (isRejection && (ranLast || quotesBackgroundOnly(said)));
  if (!work.watching || isBackground) {
    if (backgroundErrors.size >= MAX_REMEMBERED) backgroundErrors.clear();
    backgroundErrors.add(said);
  } else if (filtered(ownErrors, (it) => it.kind === kind).length < MAX_ERRORS) {
    append(ownErrors, { kind, level, text: said, url, line, column, stack_trace });
  }
}

/**
 * Whether a text has an address that the page has asked for by itself, and none that the action has.
 * @param {string} text
 */
function quotesBackgroundOnly(text) {
  const quoted = filtered(addresses.keys(), (url) => url && indexInText(text, url) >= 0);
  return quoted.length > 0 && filtered(quoted, (url) => addresses.get(url)).length === 0;
}

/**
 * Notes a request as it starts, and returns what to call when it has its answer.
 * @param {any} resource An address, or a `Request`.
 * @param {Job | null} job
 */
export function attributeRequest(resource, job) {
  const request = { url: addressOf(resource) };
  openRequests.add(request);
  if (work.watching && addresses.size < MAX_REMEMBERED)
    addresses.set(request.url, isOwn(job) || !!addresses.get(request.url));
  return () => {
    openRequests.delete(request);
    if (!isOwn(job)) backgroundAnswerAt = pageTime();
  };
}

/** @param {any} resource */
export function addressOf(resource) {
  try {
    const url = new Url(resource?.url ?? resource, nodeProperty(document, "baseURI"));
    url.hash = "";
    return url.href;
  } catch {
    // The page's own call will refuse it too.
    return "";
  }
}

export function trackAttribution() {
  const noteInput = () => {
    work.lastCause = 0;
  };
  for (const name of INPUT_EVENTS) listenOn(window, name, noteInput, true);
  onAsk("beginAttribution", () => {
    ownErrors = [];
    addresses.clear();
    for (const { url } of openRequests) addresses.set(url, false);
  });
  onAsk("attribution", () => ({
    errors: ownErrors,
    has_unsent: hasUnsentRequests(),
    background: filtered(addresses.keys(), (url) => !addresses.get(url), MAX_REMEMBERED),
  }));
}
