// What the hooks tell the worker of a request, and how a hook that answers one gets it into the network log.

import {
  asString,
  dateNow,
  firstMatch,
  pageTime,
  sliceText,
  tagOf,
  upperCase,
} from "../../shared/builtins.js";
import { afterPromise, joined, mapped } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { overrides } from "../overrides.js";
import { bufferRequest, MAX_BODY_CHARS } from "./buffer.js";

/**
 * See `RequestReport` in core.
 * @typedef {object} RequestReport
 * @property {string} id
 * @property {string} method
 * @property {string} url
 * @property {number} started
 * @property {number} [settled]
 * @property {"mock" | "offline"} [by]
 * @property {boolean} [is_socket]
 * @property {boolean} [controlled]
 * @property {boolean} [insecure]
 * @property {number} [status]
 * @property {string} [status_text]
 * @property {string} [error]
 * @property {string} [request_headers]
 * @property {string} [response_headers]
 * @property {string | null} [request_body]
 * @property {string | null} [response_body]
 * @property {boolean} [unfinished]
 * @property {{ sent: boolean, text: string, timestamp: number }[]} [messages]
 * @property {number} [close_code]
 */

export const NOT_TEXT = "[not text]";
/** While a copy of a stream is open, the server cannot see that the page has closed its own. */
const COPY_TIMEOUT_MS = 2000;
const TEXTUAL_TYPE = /^$|^text\/|json|xml|javascript|urlencoded|graphql/;
const LOOPBACK_ORIGIN = /^https?:\/\/(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)(:\d+)?$/;

const SearchParams = globalAtStart("URLSearchParams");
const Decoder = globalAtStart("TextDecoder");
const Signal = globalAtStart("AbortSignal");
/** A script's own `var origin` would take its place. */
export const pageOrigin = globalAtStart("origin");
export const isLoopbackPage = !!firstMatch(LOOPBACK_ORIGIN, pageOrigin);

/** Tells this document's reports from those of the tab's others. */
const reportPrefix = `${dateNow()}-${pageTime()}`;
let reportCount = 0;

export function keepsBodies() {
  return isLoopbackPage || !!overrides.bodies;
}

/**
 * @param {unknown} method
 * @param {string} url
 * @param {Partial<RequestReport>} more
 * @returns {RequestReport}
 */
export function beginReport(method, url, more) {
  const id = `${reportPrefix}-${++reportCount}`;
  const report = { id, method: upperCase(asString(method)), url, started: dateNow(), ...more };
  bufferRequest(report);
  return report;
}

/**
 * @param {RequestReport} report
 * @param {Partial<RequestReport>} news
 */
export function updateReport(report, news) {
  for (const name in news) /** @type {any} */ (report)[name] = /** @type {any} */ (news)[name];
  bufferRequest(report);
}

/** @param {Iterable<string[]>} headers */
export function headerLines(headers) {
  return joined(
    mapped(headers, ([name, value]) => `${name}: ${value}`),
    "\n",
  );
}

/** @param {any} body */
export function describeBody(body) {
  if (body === null || body === undefined || !keepsBodies()) return null;
  const start = (/** @type {unknown} */ text) => sliceText(`${text}`, 0, MAX_BODY_CHARS);
  if (typeof body === "string" || tagOf(body) === "[object URLSearchParams]") return start(body);
  if (tagOf(body) !== "[object FormData]") return NOT_TEXT;
  const fields = mapped(body, ([name, value]) => [name, typeof value === "string" ? value : value.name]);
  return start(new SearchParams(fields));
}

/**
 * Reads a copy, as far as is kept and for a short while only.
 * @param {Request | Response} message
 * @returns {Promise<[text: string, unfinished: boolean]>}
 */
export async function startOfBody(message) {
  let text = "";
  let unfinished = false;
  try {
    if (!firstMatch(TEXTUAL_TYPE, message.headers.get("content-type") ?? "")) return [NOT_TEXT, false];
    const [reader, decoder] = [message.clone().body?.getReader(), new Decoder()];
    if (!reader) return [text, false];
    const ignore = () => {};
    // Not awaited: cancelling a copy may end only when the page has read its own.
    const close = () => afterPromise(reader.cancel(), ignore, ignore);
    const deadline = Signal.timeout(COPY_TIMEOUT_MS);
    deadline.onabort = close;
    while (text.length < MAX_BODY_CHARS) {
      const { done, value } = await reader.read();
      if (done) break;
      text += decoder.decode(value, { stream: true });
    }
    unfinished = deadline.aborted;
    deadline.onabort = null;
    close();
  } catch {
    // An aborted request leaves what had come.
    unfinished = true;
  }
  return [sliceText(text, 0, MAX_BODY_CHARS), unfinished];
}

/**
 * @param {RequestReport} report
 * @param {any} body As it is given to `fetch` or `send`, or a `Request` that has it.
 */
export function reportRequestBody(report, body) {
  if (tagOf(body) !== "[object Request]") updateReport(report, { request_body: describeBody(body) });
  else if (body.body && !body.bodyUsed && keepsBodies())
    afterPromise(startOfBody(body), ([text]) => updateReport(report, { request_body: text }));
}

/**
 * Lists a request that a hook answers in the server's place. It is pending until `answer` or `fail` is called.
 * @param {"mock" | "offline"} by
 * @param {{ method: string, url: string, headers?: Iterable<string[]>, body?: unknown }} request
 */
export function logAnsweredRequest(by, { method, url, headers = [], body }) {
  const report = beginReport(method, url, { by, request_headers: headerLines(headers) });
  reportRequestBody(report, body);
  return {
    /** @param {{ status: number, statusText?: string, headers?: Iterable<string[]>, body?: unknown }} response */
    answer: ({ status, statusText, headers = [], body }) =>
      updateReport(report, {
        settled: dateNow(),
        status,
        status_text: statusText,
        response_headers: headerLines(headers),
        response_body: describeBody(body ?? ""),
      }),
    /** @param {string} error Such as `net::ERR_FAILED`. */
    fail: (error) => updateReport(report, { settled: dateNow(), error }),
  };
}
