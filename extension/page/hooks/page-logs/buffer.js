// Buffers console messages and bodies until the probe takes them. A page that logs too fast loses the oldest.

import { sliceText, spliceList, wellFormed } from "../../shared/builtins.js";
import { append, filtered, joined, mapped, toJson } from "../../shared/plain.js";
import { hooks, onAsk, onModeChange, tellProbe } from "../probe-link.js";

/** One more than the worker keeps, so that it sees that a text was cut. */
export const MAX_LOG_CHARS = 4097;
const MAX_BUFFERED_LOGS = 300;
const MAX_BUFFERED_CHARS = 250_000;

/** @typedef {{ list: "messages" | "bodies", json: string, important: boolean }} BufferedLog */

/** @type {BufferedLog[]} */
let buffered = [];
let bufferedChars = 0;
let droppedLogs = 0;

/**
 * @param {BufferedLog["list"]} list
 * @param {object} entry
 * @param {boolean} important Dropped only when nothing else is left.
 */
export function bufferLog(list, entry, important) {
  const json = toJson(entry, (text) => wellFormed(sliceText(text, 0, MAX_LOG_CHARS)));
  const isFirst = buffered.length === 0;
  append(buffered, { list, json, important });
  bufferedChars += json.length;
  while (buffered.length > MAX_BUFFERED_LOGS || bufferedChars > MAX_BUFFERED_CHARS) {
    let expendable = 0;
    while (buffered[expendable]?.important) expendable++;
    bufferedChars -= spliceList(buffered, expendable % buffered.length, 1)[0].json.length;
    droppedLogs++;
  }
  if (isFirst) tellProbe("recorded");
}

function clearPageLogs() {
  buffered = [];
  bufferedChars = 0;
  droppedLogs = 0;
}

export function servePageLogs() {
  onAsk("records", () => {
    if (buffered.length === 0) return undefined;
    const list = (/** @type {string} */ name) => {
      const entries = filtered(buffered, (it) => it.list === name);
      return joined(
        mapped(entries, (it) => it.json),
        ",",
      );
    };
    const batch = `{"messages":[${list("messages")}],"bodies":[${list("bodies")}],"dropped":${droppedLogs}}`;
    clearPageLogs();
    return batch;
  });
  // What one session left unread is not for the next.
  onModeChange(() => hooks.engaged || clearPageLogs());
}
