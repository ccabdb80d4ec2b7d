// Logs the bodies of fetch and XHR, once the agent has asked for them.

import { overrides } from "../overrides.js";
import { hooks, wrap } from "../probe-link.js";
import { bufferLog, MAX_LOG_CHARS } from "./buffer.js";

const TEXTUAL_TYPE = /^$|^text\/|json|xml|javascript|urlencoded|graphql/;

export function hookBodies() {
  wrap(window, "fetch", (call, args) => {
    if (!overrides.bodies) return call(...args);
    const [input, options] = args;
    const request = input instanceof Request && !input.bodyUsed ? input : null;
    const sent = request?.body && !options?.body ? startOfBody(request) : describeBody(options?.body);
    const method = String(options?.method ?? request?.method ?? "GET");
    const timestamp = Date.now();
    return call(...args).then((/** @type {Response} */ response) => {
      Promise.all([sent, startOfBody(response)]).then((bodies) =>
        logBodies(method, response.url, response.status, timestamp, bodies),
      );
      return response;
    });
  });

  /** @type {WeakMap<XMLHttpRequest, string>} */
  const methods = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    call(...args);
    methods.set(request, String(args[0]));
  });
  wrap(XMLHttpRequest.prototype, "send", (call, args, /** @type {XMLHttpRequest} */ request) => {
    if (!overrides.bodies) return call(...args);
    const [method, sent, timestamp] = [methods.get(request) ?? "GET", describeBody(args[0]), Date.now()];
    const finish = () => {
      const { response, responseType, responseURL, status } = request;
      const received = responseType === "json" ? JSON.stringify(response) : describeBody(response);
      logBodies(method, responseURL, status, timestamp, [sent, received]);
    };
    request.addEventListener("loadend", finish, { once: true });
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
  const entry = { method: method.toUpperCase(), url, status, timestamp, request_body, response_body };
  if (hooks.engaged) bufferLog("bodies", entry, false);
}

/** @param {unknown} body */
function describeBody(body) {
  if (body === null || body === undefined) return null;
  if (typeof body === "string" || body instanceof URLSearchParams) return String(body);
  if (!(body instanceof FormData)) return "[not text]";
  const fields = [...body].map(([name, value]) => [name, typeof value === "string" ? value : value.name]);
  return String(new URLSearchParams(fields));
}

/**
 * Reads a copy, and only as far as is kept.
 * @param {Request | Response} message
 */
async function startOfBody(message) {
  if (!TEXTUAL_TYPE.test(message.headers.get("content-type") ?? "")) return "[not text]";
  let text = "";
  try {
    const reader = message.clone().body?.pipeThrough(new TextDecoderStream()).getReader();
    while (reader && text.length < MAX_LOG_CHARS) {
      const { done, value } = await reader.read();
      if (done) break;
      text += value;
    }
    // Not awaited: cancelling a copy ends only when the page has read its own.
    reader?.cancel().catch(() => {});
  } catch {
    // An aborted request leaves what had come.
  }
  return text;
}
