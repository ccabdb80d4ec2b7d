// Logs what can be heard of a page's workers. No extension's script runs in one.
//
// On a loopback page, a dedicated worker starts with a prelude that passes on its console, and then loads its own
// script. Such a worker would inherit the page's CSP in place of its own, so under one it is left as it is.

import { applyTo, dispatchOn, listenOn, SavedEvent, SavedMap, tagOf } from "../../shared/builtins.js";
import { afterPromise, callNode, nodeProperty, toJson } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hooks, markOnResponse, onModeChange, wrap, wrapClass } from "../probe-link.js";
import { bufferNote, countDropped } from "./buffer.js";
import { CONSOLE_METHODS, expectWorkerError, logMessage } from "./console.js";
import { isLoopbackPage, pageOrigin } from "./requests.js";
import { workerPrelude } from "./worker-prelude.js";

const WorkerUrl = globalAtStart("URL");
const WorkerBlob = globalAtStart("Blob");
const WorkerChannel = globalAtStart("BroadcastChannel");
const escapeForUrl = globalAtStart("encodeURIComponent");
const { createObjectURL: makeBlobUrl, revokeObjectURL: revokeBlobUrl } = WorkerUrl ?? {};
const SCRIPT_TYPE = { type: "text/javascript" };
/** It makes the stack frames of our code known as such. */
const OUR_SOURCE_NAME = "\n//# sourceURL=chrome-extension:lendtab-worker";

export function serviceWorkers() {
  try {
    return navigator.serviceWorker;
  } catch {
    // A sandboxed frame may not ask.
    return undefined;
  }
}

/** What the page's `blob:` addresses stand for. It may revoke one as soon as its worker is made. @type {Map<string, Blob>} */
const blobsByUrl = new SavedMap();
/** How to stop listening to each worker. @type {Map<Worker, () => void>} */
const heardWorkers = new SavedMap();
let preludeSource = "";
let channelPrefix = "";
let channelCount = 0;

/** @param {BlobPart} source */
function scriptUrl(source) {
  return applyTo(makeBlobUrl, WorkerUrl, [new WorkerBlob([source], SCRIPT_TYPE)]);
}

/**
 * The script's address, if its worker can be given the prelude.
 * @param {unknown} given
 */
function hearableAddress(given) {
  if (!preludeSource || callNode(document, "querySelector", 'meta[http-equiv="content-security-policy" i]'))
    return null;
  const url = WorkerUrl.parse(`${given}`, nodeProperty(document, "baseURI"));
  return url?.origin === pageOrigin && (url.protocol !== "blob:" || blobsByUrl.has(url.href))
    ? url.href
    : null;
}

/**
 * @param {(...args: any[]) => Worker} make
 * @param {string} url
 * @param {WorkerOptions} [options]
 */
function startWithPrelude(make, url, options) {
  const blob = blobsByUrl.get(url);
  const [script, name] = [blob ? scriptUrl(blob) : url, `${channelPrefix}-${++channelCount}`];
  const isModule = options?.type === "module";
  const prelude = `(${preludeSource})(${toJson({ url, script, name, isModule, levels: CONSOLE_METHODS })})${OUR_SOURCE_NAME}`;
  // A module's imports run in order, and its messages wait for all of them.
  const imports = `import ${toJson(`data:text/javascript,${escapeForUrl(prelude)}`)};import ${toJson(script)}`;
  const start = scriptUrl(isModule ? imports : prelude);
  const worker = make(start, options);
  applyTo(revokeBlobUrl, WorkerUrl, [start]);
  const channel = new WorkerChannel(name);
  channel.onmessage = ({ data }) => {
    if (data.dropped) countDropped(data.dropped);
    else if (data.nested) bufferNote("unheard", "dedicated");
    else if (data.failed) dispatchOn(worker, new SavedEvent("error", { cancelable: true }));
    else logMessage(data.kind, data.level, data.args, data, { from_worker: true });
  };
  heardWorkers.set(worker, () => {
    heardWorkers.delete(worker);
    channel.postMessage("stop");
    channel.close();
    if (blob) applyTo(revokeBlobUrl, WorkerUrl, [script]);
  });
  return worker;
}

/**
 * @param {Worker | SharedWorker} worker
 * @param {unknown} url
 */
function watchWorker(worker, url) {
  listenOn(worker, "error", (event) => {
    if (tagOf(event) === "[object ErrorEvent]") return expectWorkerError(event.message);
    logMessage("log", "error", ["Failed to load: the worker did not start"], null, { url: `${url}` });
  });
  return worker;
}

function hookServiceWorkers() {
  const container = serviceWorkers();
  if (!container) return;
  const noteControl = () => hooks.engaged && container.controller && bufferNote("unheard", "service");
  noteControl();
  onModeChange(noteControl);
  listenOn(container, "controllerchange", noteControl);
  wrap(ServiceWorkerContainer.prototype, "register", (call, args) => {
    const log = (/** @type {unknown} */ what) =>
      logMessage("log", "error", [what], null, { from_worker: true });
    const watchInstall = (/** @type {ServiceWorkerRegistration} */ registration) => {
      const worker = registration.installing;
      const judge = () =>
        worker?.state === "redundant" &&
        log(`The service worker ${worker.scriptURL} did not finish installing`);
      if (worker) listenOn(worker, "statechange", judge, { once: true });
      bufferNote("unheard", "service");
      return registration;
    };
    return afterPromise(call(...args), watchInstall, (cause) => {
      log(cause);
      throw cause;
    });
  });
}

export function hookWorkers() {
  // In an isolated page, a worker's own headers decide whether it may start.
  if (hooks.early && isLoopbackPage && markOnResponse("lendtab-no-csp") && !crossOriginIsolated) {
    [preludeSource, channelPrefix] = [`${workerPrelude}`, `lendtab-${crypto.randomUUID()}`];
    wrap(WorkerUrl, "createObjectURL", (call, args) => {
      const url = call(...args);
      if (tagOf(args[0]) === "[object Blob]") blobsByUrl.set(url, args[0]);
      return url;
    });
    wrap(WorkerUrl, "revokeObjectURL", (call, args) => {
      blobsByUrl.delete(args[0]);
      return call(...args);
    });
    onModeChange(() => {
      if (hooks.engaged) return;
      blobsByUrl.clear();
      for (const stop of heardWorkers.values()) stop();
    });
  }
  wrapClass("Worker", (make, args) => {
    const url = args.length > 0 && hearableAddress(args[0]);
    const worker = url ? startWithPrelude(make, url, args[1]) : make(...args);
    if (!url) bufferNote("unheard", "dedicated");
    return watchWorker(worker, url || args[0]);
  });
  // Tabs share one by its address, so that cannot change.
  wrapClass("SharedWorker", (make, args) => {
    const worker = make(...args);
    bufferNote("unheard", "shared");
    return watchWorker(worker, args[0]);
  });
  hookServiceWorkers();
}
