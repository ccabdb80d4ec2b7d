// Answers `fetch` and XHR from the session's mocks.

import { defineProperty, listenOn, SavedPromise, tagOf } from "../../shared/builtins.js";
import { globalAtStart } from "../../shared/realm.js";
import { logAnsweredRequest } from "../page-logs/requests.js";
import { wrap } from "../probe-link.js";
import {
  afterMockDelay,
  hasMocks,
  holdRequest,
  isForServer,
  listenForMocks,
  mockable,
  mockedResponse,
} from "./holding.js";
import { hookMockedXhr } from "./xhr.js";

const MockRequest = globalAtStart("Request");
const MockResponse = globalAtStart("Response");
const MockEncoder = globalAtStart("TextEncoder");

export function hookMocks() {
  listenForMocks();
  wrap(window, "fetch", (call, args) => {
    if (!hasMocks()) return call(...args);
    const [input, options] = args;
    const given = tagOf(input) === "[object Request]" ? input : null;
    const asked = mockable(options?.method ?? given?.method ?? "GET", given?.url ?? input);
    // Taken now, since the page may change its options while the request is held.
    const request = asked && requestOf(input, options);
    if (!asked || !request || request.signal.aborted) return call(...args);
    return mockedFetch(asked, request, options?.body ?? request, () => call(request));
  });
  hookMockedXhr();
}

/**
 * @param {any} input
 * @param {any} options
 */
function requestOf(input, options) {
  try {
    return new MockRequest(input, options);
  } catch {
    // `fetch` refuses it in its own words.
    return null;
  }
}

/**
 * @param {import("./holding.js").Asked} asked
 * @param {Request} request
 * @param {unknown} body
 * @param {() => Promise<Response>} send
 */
function mockedFetch(asked, request, body, send) {
  const { signal } = request;
  return new SavedPromise((resolve, reject) => {
    let cancel = () => {};
    const abort = () => {
      cancel();
      reject(signal.reason);
    };
    listenOn(signal, "abort", abort);
    holdRequest(asked, (verdict) => {
      if (signal.aborted) return;
      const sent = { ...asked, headers: [...request.headers], body };
      const logged = isForServer(verdict) ? null : logAnsweredRequest("mock", sent);
      const stop = afterMockDelay(verdict.delay, () => {
        cancel = () => {};
        if (!logged) return resolve(send());
        if (verdict.abort) {
          logged.fail("net::ERR_FAILED");
          return reject(new TypeError("Failed to fetch"));
        }
        const answer = mockedResponse(verdict, asked.method);
        logged.answer(answer);
        // As bytes, to which the browser adds no content type of its own.
        const bytes = answer.body === null ? null : new MockEncoder().encode(answer.body);
        resolve(asFetched(new MockResponse(bytes, answer), asked.url));
      });
      cancel = () => {
        stop();
        logged?.fail("net::ERR_ABORTED");
      };
    });
  });
}

/**
 * A response that a script makes has no address.
 * @param {Response} response
 * @param {string} url
 * @returns {Response}
 */
function asFetched(response, url) {
  const clone = response.clone.bind(response);
  const type = new URL(url).origin === location.origin ? "basic" : "cors";
  defineProperty(response, "url", { value: url, configurable: true });
  defineProperty(response, "type", { value: type, configurable: true });
  defineProperty(response, "clone", {
    value: () => asFetched(clone(), url),
    configurable: true,
    writable: true,
  });
  return response;
}
