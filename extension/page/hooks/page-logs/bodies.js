// Logs the bodies of fetch and XHR, once the agent has asked for them.

import {
  asString,
  dateNow,
  firstMatch,
  listenOn,
  SavedWeakMap,
  tagOf,
  upperCase,
} from "../../shared/builtins.js";
import { afterPromise, mapped, toJson } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { overrides } from "../overrides.js";
import { hooks, wrap } from "../probe-link.js";
import { bufferLog, MAX_LOG_CHARS } from "./buffer.js";

const SearchParams = globalAtStart("URLSearchParams");
const Decoder = globalAtStart("TextDecoder");
const TEXTUAL_TYPE = /^$|^text\/|json|xml|javascript|urlencoded|graphql/;

export function hookBodies() {
  wrap(window, "fetch", (call, args) => {
    if (!overrides.bodies) return call(...args);
    const [input, options] = args;
    const request = tagOf(input) === "[object Request]" && !input.bodyUsed ? input : null;
    const sent = request?.body && !options?.body ? startOfBody(request) : describeBody(options?.body);
    const method = asString(options?.method ?? request?.method ?? "GET");
    const timestamp = dateNow();
    const log = async (/** @type {Response} */ response) => {
      const received = startOfBody(response);
      logBodies(method, response.url, response.status, timestamp, [await sent, await received]);
    };
    return afterPromise(call(...args), (response) => {
      log(response);
      return response;
    });
  });

  /** @type {WeakMap<XMLHttpRequest, string>} */
  const methods = new SavedWeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    call(...args);
    methods.set(request, asString(args[0]));
  });
  wrap(XMLHttpRequest.prototype, "send", (call, args, /** @type {XMLHttpRequest} */ request) => {
    if (!overrides.bodies) return call(...args);
    const [method, sent, timestamp] = [methods.get(request) ?? "GET", describeBody(args[0]), dateNow()];
    const finish = () => {
      const { response, responseType, responseURL, status } = request;
      const received = responseType === "json" ? toJson(response) : describeBody(response);
      logBodies(method, responseURL, status, timestamp, [sent, received]);
    };
    listenOn(request, "loadend", finish, { once: true });
    return call(...args);
  });
}

/**
 * @param {string} method
 * @param {string} url
 * @param {number} status
 * @param {number} timestamp
 * @param {(string | null)[]} bodies
 */
function logBodies(method, url, status, timestamp, [request_body, response_body]) {
  const entry = { method: upperCase(method), url, status, timestamp, request_body, response_body };
  if (hooks.engaged) bufferLog("bodies", entry, false);
}

/** @param {any} body */
function describeBody(body) {
  if (body === null || body === undefined) return null;
  if (typeof body === "string" || tagOf(body) === "[object URLSearchParams]") return `${body}`;
  if (tagOf(body) !== "[object FormData]") return "[not text]";
  const fields = mapped(body, ([name, value]) => [name, typeof value === "string" ? value : value.name]);
  return `${new SearchParams(fields)}`;
}

/**
 * Reads a copy, and only as far as is kept.
 * @param {Request | Response} message
 */
async function startOfBody(message) {
  let text = "";
  try {
    if (!firstMatch(TEXTUAL_TYPE, message.headers.get("content-type") ?? "")) return "[not text]";
    const [reader, decoder] = [message.clone().body?.getReader(), new Decoder()];
    while (reader && text.length < MAX_LOG_CHARS) {
      const { done, value } = await reader.read();
      if (done) break;
      text += decoder.decode(value, { stream: true });
    }
    // Not awaited: cancelling a copy ends only when the page has read its own.
    if (reader)
      afterPromise(
        reader.cancel(),
        () => {},
        () => {},
      );
  } catch {
    // An aborted request leaves what had come.
  }
  return text;
}
