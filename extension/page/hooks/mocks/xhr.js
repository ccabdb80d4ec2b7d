// Plays a mock's answer on an XMLHttpRequest that was never sent. A blob's URL would not pass the page's CSP.

import {
  defineProperty,
  dispatchOn,
  ownKeys,
  parseJson,
  SavedEvent,
  SavedWeakMap,
} from "../../shared/builtins.js";
import { append } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { logAnsweredRequest } from "../page-logs/requests.js";
import { wrap } from "../probe-link.js";
import { afterMockDelay, hasMocks, holdRequest, isForServer, mockable, mockedResponse } from "./holding.js";

const [XHR_UNSENT, XHR_OPENED, XHR_HEADERS, XHR_LOADING, XHR_DONE] = [0, 1, 2, 3, 4];
const XhrProgress = globalAtStart("ProgressEvent");

/**
 * @typedef {object} OpenedXhr
 * @property {any[]} args Of `open`.
 * @property {[string, string][]} headers
 * @property {Record<string, unknown>} shown Its own properties, which hide the browser's.
 * @property {((ending: "abort" | null) => void) | null} stop Set while it is held. With no ending, it stops in silence.
 */

/** @type {WeakMap<XMLHttpRequest, OpenedXhr>} */
const openedXhrs = new SavedWeakMap();

export function hookMockedXhr() {
  const { prototype } = XMLHttpRequest;
  wrap(prototype, "open", (call, args, xhr) => {
    const before = openedXhrs.get(xhr);
    const wasDone = before?.shown.readyState !== undefined;
    before?.stop?.(null);
    for (const name of ownKeys(before?.shown ?? {})) delete xhr[name];
    // Its listeners may send it at once.
    openedXhrs.set(xhr, { args, headers: [], shown: {}, stop: null });
    call(...args);
    // For the browser it has been open all along.
    if (wasDone) dispatchOn(xhr, new SavedEvent("readystatechange"));
  });
  wrap(prototype, "setRequestHeader", (call, args, xhr) => {
    call(...args);
    if (hasMocks()) append(openedXhrs.get(xhr)?.headers ?? [], [`${args[0]}`, `${args[1]}`]);
  });
  wrap(prototype, "abort", (call, args, xhr) => {
    const opened = openedXhrs.get(xhr);
    opened?.stop?.("abort");
    if (opened?.shown.readyState === XHR_DONE && openedXhrs.get(xhr) === opened)
      showOnXhr(xhr, opened, { readyState: XHR_UNSENT, status: 0, statusText: "" });
    return call(...args);
  });
  wrap(prototype, "send", (call, args, xhr) => {
    const opened = openedXhrs.get(xhr);
    if (opened?.stop || opened?.shown.readyState !== undefined)
      throw new DOMException("The object's state must be OPENED.", "InvalidStateError");
    const asked =
      opened && hasMocks() && xhr.readyState === XHR_OPENED && mockable(opened.args[0], opened.args[1]);
    if (!asked) return call(...args);
    if (opened.args.length < 3 || opened.args[2])
      return holdXhr(xhr, opened, asked, args[0], () => call(...args));
    holdRequest(asked, () => {}, true);
    logAnsweredRequest("mock", { ...asked, headers: opened.headers, body: args[0] }).fail("net::ERR_FAILED");
    throw new DOMException("A mock cannot answer a synchronous request.", "NetworkError");
  });
}

/**
 * @param {XMLHttpRequest} xhr
 * @param {OpenedXhr} opened
 * @param {Record<string, unknown>} values
 */
function showOnXhr(xhr, opened, values) {
  for (const name of ownKeys(values)) {
    opened.shown[name] = values[name];
    defineProperty(xhr, name, { value: values[name], configurable: true, writable: true });
  }
}

/**
 * @param {EventTarget} target
 * @param {string[]} names
 * @param {number} [size]
 */
function fireProgress(target, names, size = 0) {
  for (const name of names)
    dispatchOn(target, new XhrProgress(name, { lengthComputable: size > 0, loaded: size, total: size }));
}

/**
 * @param {XMLHttpRequest} xhr
 * @param {OpenedXhr} opened
 * @param {import("./holding.js").Asked} asked
 * @param {any} body
 * @param {() => void} send
 */
function holdXhr(xhr, opened, asked, body, send) {
  /** @type {ReturnType<typeof logAnsweredRequest> | null} */
  let logged = null;
  let stopDelay = () => {};
  let hasStarted = false;
  const uploads = body !== undefined && body !== null && asked.method !== "GET" && asked.method !== "HEAD";
  const isCurrent = () => opened.stop === stop;
  const enter = (/** @type {number} */ readyState, values = {}) => {
    showOnXhr(xhr, opened, { readyState, ...values });
    dispatchOn(xhr, new SavedEvent("readystatechange"));
  };
  const start = () => {
    if (hasStarted) return;
    hasStarted = true;
    fireProgress(xhr, ["loadstart"]);
    if (uploads) fireProgress(xhr.upload, ["loadstart"]);
  };
  const release = () => {
    opened.stop = null;
    stopDelay();
    stopTimeout();
  };
  /** @param {"abort" | "error" | "timeout" | null} ending */
  const stop = (ending) => {
    release();
    logged?.fail(ending === "error" ? "net::ERR_FAILED" : "net::ERR_ABORTED");
    if (!ending) return;
    start();
    enter(XHR_DONE, { status: 0, statusText: "" });
    if (uploads) fireProgress(xhr.upload, [ending, "loadend"]);
    fireProgress(xhr, [ending, "loadend"]);
  };
  /** @param {ReturnType<typeof mockedResponse>} answer */
  const play = (answer) => {
    stopTimeout();
    logged?.answer(answer);
    logged = null;
    const [headers, text] = [new Headers(answer.headers), answer.body ?? ""];
    const { size } = new Blob([text]);
    if (uploads)
      fireProgress(
        xhr.upload,
        ["progress", "load", "loadend"],
        body.size ?? body.byteLength ?? body.length ?? 1,
      );
    // Any of the page's listeners may abort it, or open it again.
    if (isCurrent()) enter(XHR_HEADERS, headOfXhr(answer, headers, asked.url));
    const content = contentOfXhr(xhr.responseType, text, headers.get("content-type") ?? "");
    if (isCurrent() && size > 0) enter(XHR_LOADING, "responseText" in content ? content : {});
    if (isCurrent() && size > 0) fireProgress(xhr, ["progress"], size);
    if (!isCurrent()) return;
    release();
    enter(XHR_DONE, content);
    fireProgress(xhr, ["load", "loadend"], size);
  };
  const stopTimeout = xhr.timeout > 0 ? afterMockDelay(xhr.timeout, () => stop("timeout")) : () => {};
  opened.stop = stop;
  holdRequest(asked, (verdict) => {
    if (!isCurrent()) return;
    if (!isForServer(verdict))
      logged = logAnsweredRequest("mock", { ...asked, headers: opened.headers, body });
    stopDelay = afterMockDelay(verdict.delay, () => {
      if (verdict.abort) return stop("error");
      if (logged) return play(mockedResponse(verdict, asked.method));
      release();
      send();
    });
    if (logged) start();
  });
}

/**
 * @param {ReturnType<typeof mockedResponse>} answer
 * @param {Headers} headers
 * @param {string} responseURL
 */
function headOfXhr({ status, statusText }, headers, responseURL) {
  const lines = [...headers].map(([name, value]) => `${name}: ${value}\r\n`);
  return {
    status,
    statusText,
    responseURL,
    getResponseHeader: (/** @type {string} */ name) => headers.get(name),
    getAllResponseHeaders: () => lines.join(""),
  };
}

/**
 * @param {XMLHttpRequestResponseType} wanted
 * @param {string} text
 * @param {string} type
 */
function contentOfXhr(wanted, text, type) {
  const asDocument = () => {
    const kind = /xml/.test(type) ? "application/xml" : wanted && /html/.test(type) ? "text/html" : null;
    try {
      return kind && new DOMParser().parseFromString(text, kind);
    } catch {
      // The page requires trusted types.
      return null;
    }
  };
  if (wanted === "") return { response: text, responseText: text, responseXML: asDocument() };
  if (wanted === "text") return { response: text, responseText: text };
  if (wanted === "blob") return { response: new Blob([text], { type }) };
  if (wanted === "arraybuffer") return { response: new TextEncoder().encode(text).buffer };
  if (wanted === "document") {
    const response = asDocument();
    return { response, responseXML: response };
  }
  try {
    return { response: parseJson(text) };
  } catch {
    return { response: null };
  }
}
