// Follows requests, and the tasks in which frameworks render.

/** @import { Job } from "./work.js" */

import { listenOn, SavedWeakMap } from "../../shared/builtins.js";
import { afterPromise } from "../../shared/plain.js";
import { wrap } from "../probe-link.js";
import { attributeRequest } from "./attribution.js";
import { continueAs, endJob, startJob, work } from "./work.js";

export function hookRequests() {
  wrap(window, "fetch", (call, args) => {
    const job = startRequest();
    return trackPromise(job, call(...args), attributeRequest(args[0], job));
  });
  for (const read of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrap(Response.prototype, read, (call, args) => trackPromise(startJob("Request", 0), call(...args)));
  }
  /** @type {WeakMap<XMLHttpRequest, unknown>} */
  const addresses = new SavedWeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    call(...args);
    addresses.set(request, args[1]);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
    const job = startRequest();
    const answered = attributeRequest(addresses.get(request), job);
    const end = () => {
      endJob(job);
      answered();
    };
    // Capturing listeners run before the page's own.
    for (const name of ["readystatechange", "load"]) listenOn(request, name, () => continueAs(job), true);
    listenOn(request, "loadend", end, { once: true });
    try {
      return call(...args);
    } catch (error) {
      end();
      throw error;
    }
  });
  wrap(MessagePort.prototype, "postMessage", (call, args) => {
    if (work.cause >= 0) work.stirs++;
    return call(...args);
  });
}

function startRequest() {
  const job = startJob("Request", 0);
  if (job) work.requests++;
  return job;
}

/**
 * @template T
 * @param {Job | null} job
 * @param {Promise<T>} promise
 * @param {() => void} [answered]
 */
function trackPromise(job, promise, answered) {
  const end = () => {
    answered?.();
    endJob(job);
    continueAs(job);
  };
  return afterPromise(
    promise,
    (value) => {
      end();
      return value;
    },
    (cause) => {
      end();
      throw cause;
    },
  );
}
