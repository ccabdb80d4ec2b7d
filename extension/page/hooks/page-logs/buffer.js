// Buffers console messages and requests until the probe takes them. A page that logs too fast loses the oldest.

/** @import { RequestReport } from "./requests.js" */

import { SavedMap, sliceText, spliceList, wellFormed } from "../../shared/builtins.js";
import { append, filtered, joined, mapped, toJson } from "../../shared/plain.js";
import { hooks, onAsk, onModeChange, tellProbe } from "../probe-link.js";

/** Each is one more than the worker keeps, so that it sees that a text was cut. */
export const MAX_LOG_CHARS = 4097;
export const MAX_BODY_CHARS = 32_769;
const MAX_BUFFERED_LOGS = 300;
const MAX_BUFFERED_CHARS = 250_000;
const MAX_BUFFERED_REQUESTS = 500;
/** Beyond this, the rest of a batch's requests go without their bodies. */
const MAX_REQUESTS_CHARS = 1_000_000;
const MAX_NOTES = 20;

function emptyBatch() {
  return {
    isEmpty: true,
    /** @type {{ json: string, important: boolean }[]} */
    messages: [],
    chars: 0,
    dropped: 0,
    /** Those that have changed, in the order in which they first did. @type {Map<string, RequestReport>} */
    requests: new SavedMap(),
    lostRequests: false,
    /** @type {string[]} */
    refused: [],
    /** @type {string[]} */
    unheard: [],
  };
}

let batch = emptyBatch();

function noteRecorded() {
  const wasEmpty = batch.isEmpty;
  batch.isEmpty = false;
  if (wasEmpty) tellProbe("recorded");
}

/**
 * @param {unknown} data
 * @param {number} maxChars Of each text in it.
 */
function boundedJson(data, maxChars) {
  return toJson(data, (text) => wellFormed(sliceText(text, 0, maxChars)));
}

/**
 * @param {object} message
 * @param {boolean} important Dropped only when nothing else is left.
 */
export function bufferMessage(message, important) {
  const [json, { messages }] = [boundedJson(message, MAX_LOG_CHARS), batch];
  append(messages, { json, important });
  batch.chars += json.length;
  while (messages.length > MAX_BUFFERED_LOGS || batch.chars > MAX_BUFFERED_CHARS) {
    let expendable = 0;
    while (messages[expendable]?.important) expendable++;
    batch.chars -= spliceList(messages, expendable % messages.length, 1)[0].json.length;
    batch.dropped++;
  }
  noteRecorded();
}

/** @param {number} count */
export function countDropped(count) {
  batch.dropped += count;
  noteRecorded();
}

/**
 * @param {"refused" | "unheard"} list See `Batch` in core.
 * @param {string} note
 */
export function bufferNote(list, note) {
  if (batch[list].length < MAX_NOTES) append(batch[list], note);
  noteRecorded();
}

/** @param {RequestReport} report */
function mayBeUnseen({ by, controlled, insecure }) {
  return !!(by || controlled || insecure);
}

/**
 * Has a request sent as it is by then.
 * @param {RequestReport} report
 */
export function bufferRequest(report) {
  if (!hooks.engaged) return;
  batch.requests.set(report.id, report);
  if (batch.requests.size > MAX_BUFFERED_REQUESTS) {
    const [oldest] = batch.requests.values();
    batch.requests.delete(oldest.id);
    batch.lostRequests ||= mayBeUnseen(oldest);
  }
  noteRecorded();
}

/** Those that an action's result must not miss. The browser may be slow to tell of a failure. */
export function hasUnsentRequests() {
  const matters = (/** @type {RequestReport} */ it) => mayBeUnseen(it) || it.error === "net::ERR_FAILED";
  return filtered(batch.requests.values(), matters, 1).length > 0;
}

function takeBatch() {
  if (batch.isEmpty) return undefined;
  const { messages, requests, dropped, lostRequests, refused, unheard } = batch;
  batch = emptyBatch();
  let chars = 0;
  const reports = mapped(requests.values(), (report) => {
    const lost = { request_body: null, response_body: null, messages: [], lost_bodies: true };
    const json = boundedJson(chars > MAX_REQUESTS_CHARS ? { ...report, ...lost } : report, MAX_BODY_CHARS);
    chars += json.length;
    return json;
  });
  const logged = mapped(messages, (it) => it.json);
  const rest = boundedJson({ dropped, lost_requests: lostRequests, refused, unheard }, MAX_LOG_CHARS);
  return `{"messages":[${joined(logged, ",")}],"requests":[${joined(reports, ",")}],${sliceText(rest, 1)}`;
}

export function servePageLogs() {
  onAsk("records", takeBatch);
  // What one session left unread is not for the next.
  onModeChange(() => {
    if (!hooks.engaged) batch = emptyBatch();
  });
}
