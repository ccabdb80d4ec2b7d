// Dispatching, and what the plan in progress has come to.

import { native } from "../../dom/native.js";

/** @import { HeldKeys, Performed } from "../../messages.js" */

export const progress = {
  /** @type {Partial<HeldKeys>} */
  held: {},
  /** Whether the page cancelled the latest event of each name. @type {Map<string, boolean>} */
  cancelled: new Map(),
  /** @type {Omit<Performed, "sent" | "receiver">} */
  found: nothingFound(),
  /** The rest of the plan is left out. */
  stopped: false,
};

/** @returns {Omit<Performed, "sent" | "receiver">} */
export function nothingFound() {
  return { missed: false, slipped: false, diverted: false, keys: 0, copied: null, scrolled: null, links: [] };
}

/** What a step returns if it found nothing to send an event to. */
export const NO_EVENT_SENT = Symbol();

/** What most input events share. */
export const USER_EVENT = { bubbles: true, cancelable: true, composed: true, view: window };

/**
 * True unless the page cancels it.
 * @param {EventTarget} target
 * @param {Event} event
 */
export function send(target, event) {
  const allowed = native(target).dispatchEvent(event);
  progress.cancelled.set(event.type, !allowed);
  return allowed;
}

/**
 * Tells the page of a value that was set directly.
 * @param {Element} field
 * @param {("input" | "change")[]} names
 */
export function dispatchValueChange(field, names = ["input", "change"]) {
  for (const name of names) send(field, new Event(name, { bubbles: true, composed: name === "input" }));
}
