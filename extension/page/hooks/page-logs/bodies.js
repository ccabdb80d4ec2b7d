// Reports fetch and XHR where the browser's account falls short: it has no bodies, and misses what never reaches it.

/** @import { RequestReport } from "./requests.js" */

import { dateNow, firstMatch, listenOn, pageTime, SavedWeakMap, tagOf } from "../../shared/builtins.js";
import { afterPromise, append } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { toText } from "../../shared/serialize.js";
import { addressOf } from "../activity/attribution.js";
import { onAsk, wrap } from "../probe-link.js";
import { MAX_BODY_CHARS } from "./buffer.js";
import {
  beginReport,
  describeBody,
  headerLines,
  keepsBodies,
  pageOrigin,
  reportRequestBody,
  startOfBody,
  updateReport,
} from "./requests.js";
import { serviceWorkers } from "./workers.js";

const HeaderList = globalAtStart("Headers");
const isOnHttps = !!firstMatch(/^https:/, pageOrigin);

/**
 * Null for a request of which there is nothing to add.
 * @param {unknown} method
 * @param {unknown} resource
 * @param {() => Iterable<string[]>} headers Only asked for if the browser may not see them.
 * @param {unknown} body
 */
function reportRequest(method, resource, headers, body) {
  try {
    const controlled = !!serviceWorkers()?.controller;
    if (!keepsBodies() && !controlled && !isOnHttps) return null;
    const url = addressOf(resource);
    const insecure = isOnHttps && !!firstMatch(/^http:/, url);
    if (!firstMatch(/^https?:/, url) || !(keepsBodies() || controlled || insecure)) return null;
    const request_headers = controlled ? headerLines(headers()) : "";
    const report = beginReport(method, url, { controlled, insecure, request_headers });
    reportRequestBody(report, body);
    return report;
  } catch {
    // The page's own call will refuse it too.
    return null;
  }
}

/**
 * @param {RequestReport} report
 * @param {boolean} isAborted
 */
function reportFailure(report, isAborted) {
  updateReport(report, { settled: dateNow(), error: isAborted ? "net::ERR_ABORTED" : "net::ERR_FAILED" });
}

/**
 * For a request that had no report. Firefox does not say that CORS withheld an answer, so only the page knows.
 * @param {unknown} method
 * @param {unknown} resource
 * @param {number} started
 */
function reportOnlyFailure(method, resource, started) {
  try {
    const url = addressOf(resource);
    if (firstMatch(/^https?:/, url)) reportFailure(beginReport(method, url, { started }), false);
  } catch {
    // It was never sent.
  }
}

/**
 * @param {RequestReport} report
 * @param {Response} response
 */
function reportResponse(report, response) {
  const { status, statusText: status_text, headers } = response;
  const response_headers = report.controlled ? headerLines(headers) : "";
  updateReport(report, { settled: dateNow(), status, status_text, response_headers });
  if (!keepsBodies() || status === 0) return;
  afterPromise(startOfBody(response), ([response_body, unfinished]) =>
    updateReport(report, { response_body, unfinished }),
  );
}

function hookFetch() {
  wrap(window, "fetch", (call, args) => {
    const [input, options] = args;
    const request = tagOf(input) === "[object Request]" ? input : null;
    const given = options?.headers ?? request?.headers;
    // Reading an iterator would use it up.
    const headers = () => new HeaderList(typeof given?.next === "function" ? [] : given);
    const [method, started] = [options?.method ?? request?.method ?? "GET", dateNow()];
    const report = reportRequest(method, input, headers, options?.body ?? request);
    return afterPromise(
      call(...args),
      (response) => {
        try {
          if (report) reportResponse(report, response);
        } catch {
          // The page's own `fetch` came before ours, and may give anything.
        }
        return response;
      },
      (cause) => {
        const isAborted = !!(options?.signal ?? request?.signal)?.aborted;
        if (report) reportFailure(report, isAborted);
        else if (!isAborted) reportOnlyFailure(method, input, started);
        throw cause;
      },
    );
  });
}

function hookXhr() {
  /** @type {WeakMap<XMLHttpRequest, { method: unknown, url: unknown, headers: string[][], report?: RequestReport | null }>} */
  const opened = new SavedWeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    // Opening again calls off what was under way, with no event.
    const earlier = opened.get(request)?.report;
    if (earlier && !earlier.settled) finishXhr(request, earlier, true);
    opened.set(request, { method: args[0], url: args[1], headers: [] });
    return call(...args);
  });
  wrap(XMLHttpRequest.prototype, "setRequestHeader", (call, args, request) => {
    call(...args);
    append(opened.get(request)?.headers ?? [], args);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, args, /** @type {XMLHttpRequest} */ request) => {
    const asked = opened.get(request);
    const report =
      asked && !asked.report && reportRequest(asked.method, asked.url, () => asked.headers, args[0]);
    if (asked && report === null) {
      const started = dateNow();
      const onError = () =>
        opened.get(request) === asked && reportOnlyFailure(asked.method, asked.url, started);
      listenOn(request, "error", onError, { once: true });
    }
    if (!report) return call(...args);
    asked.report = report;
    for (const name of ["load", "error", "abort", "timeout"]) {
      const finish = () => report.settled || finishXhr(request, report, name !== "error");
      // Before the page's own listeners, which may change a parsed answer.
      listenOn(request, name, finish, { capture: true, once: true });
    }
    try {
      return call(...args);
    } catch (error) {
      reportFailure(report, false);
      throw error;
    }
  });
}

/**
 * @param {XMLHttpRequest} request
 * @param {RequestReport} report
 * @param {boolean} isAborted If it has no answer.
 */
function finishXhr(request, report, isAborted) {
  const { responseType, status, statusText: status_text } = request;
  if (status === 0) return reportFailure(report, isAborted);
  const response_headers = report.controlled ? request.getAllResponseHeaders() : "";
  updateReport(report, { settled: dateNow(), status, status_text, response_headers });
  if (!keepsBodies()) return;
  const { response } = request;
  const isParsed = responseType === "json" && response !== null;
  updateReport(report, {
    response_body: describeBody(isParsed ? toText(response, MAX_BODY_CHARS) : response),
  });
}

export function hookBodies() {
  const hookedAt = pageTime();
  onAsk("requestsHookedAt", () => hookedAt);
  hookFetch();
  hookXhr();
}
