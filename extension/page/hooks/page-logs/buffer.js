// Holds console messages and bodies until the probe takes them. A page that logs too fast loses the oldest.

import { hooks, onAsk, onModeChange, tell } from "../probe-link.js";

/** One more than the worker keeps, so that it sees that a text was cut. */
export const RECORD_CHARS = 4097;
const MAX_HELD = 300;
const MAX_HELD_CHARS = 250_000;

/** @typedef {{ list: "messages" | "bodies", json: string, precious: boolean }} Held */

/** @type {Held[]} */
let held = [];
let heldChars = 0;
let droppedRecords = 0;

/**
 * @param {Held["list"]} list
 * @param {object} entry
 * @param {boolean} precious Dropped only when nothing else is left.
 */
export function record(list, entry, precious) {
  const json = JSON.stringify(entry, (_, value) =>
    typeof value === "string" ? value.slice(0, RECORD_CHARS).toWellFormed() : value,
  );
  const isFirst = held.push({ list, json, precious }) === 1;
  heldChars += json.length;
  while (held.length > MAX_HELD || heldChars > MAX_HELD_CHARS) {
    const cheapest = held.findIndex((it) => !it.precious);
    heldChars -= held.splice(Math.max(cheapest, 0), 1)[0].json.length;
    droppedRecords++;
  }
  if (isFirst) tell("recorded");
}

function forgetRecords() {
  held = [];
  heldChars = 0;
  droppedRecords = 0;
}

export function offerRecords() {
  onAsk("records", () => {
    if (held.length === 0) return undefined;
    const list = (/** @type {string} */ name) => held.flatMap((it) => (it.list === name ? it.json : []));
    const batch = `{"messages":[${list("messages")}],"bodies":[${list("bodies")}],"dropped":${droppedRecords}}`;
    forgetRecords();
    return batch;
  });
  // What one session left unread is not for the next.
  onModeChange(() => hooks.engaged || forgetRecords());
}
