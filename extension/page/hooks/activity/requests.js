// Follows requests, and the tasks in which frameworks render.

/** @import { Job } from "./work.js" */

import { listenOn } from "../../shared/builtins.js";
import { afterPromise } from "../../shared/plain.js";
import { wrap } from "../probe-link.js";
import { continueAs, endJob, startJob, work } from "./work.js";

export function hookRequests() {
  wrap(window, "fetch", (call, args) => trackPromise(startRequest(), call(...args)));
  for (const read of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    wrap(Response.prototype, read, (call, args) => trackPromise(startJob("Request", 0), call(...args)));
  }
  wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
    const job = startRequest();
    // Capturing listeners run before the page's own.
    for (const name of ["readystatechange", "load"]) listenOn(request, name, () => continueAs(job), true);
    listenOn(request, "loadend", () => endJob(job), { once: true });
    try {
      return call(...args);
    } catch (error) {
      endJob(job);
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
 */
function trackPromise(job, promise) {
  const end = () => {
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
