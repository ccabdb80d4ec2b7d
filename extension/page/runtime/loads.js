// Loads that the browser's network layer never sees: a service worker's answers, and blocked mixed content.

/** @import { LoadQuestion } from "../messages.js" */

import { askHooks } from "./hook-link.js";
import { lease } from "./lease.js";

/** @typedef {{ url: string, resource_type: string, started: number, duration: number, status?: number, mime_type?: string }} Load */

const MAX_UNTOLD_LOADS = 500;
const MAX_LOAD_URL_CHARS = 4097;
/** The browser's resource type, by what began the load. @type {Record<string, string>} */
const TYPE_BY_INITIATOR = {
  navigation: window === top ? "main_frame" : "sub_frame",
  fetch: "xmlhttprequest",
  xmlhttprequest: "xmlhttprequest",
  beacon: "ping",
  ping: "ping",
  script: "script",
  img: "image",
  audio: "media",
  video: "media",
};
/** A link or a style sheet can begin a load of any type. @type {[RegExp, string][]} */
const TYPE_BY_ENDING = [
  [/(\.|text\/)css$/, "stylesheet"],
  [/\.m?js$|javascript$/, "script"],
  [/\.(woff2?|[ot]tf)$/, "font"],
  [/\.(png|jpe?g|gif|svg|webp|avif)$| image\//, "image"],
];

const isHttpsPage = origin.startsWith("https:");
/** @type {Load[]} */
let untoldLoads = [];
let tellOfLoads = () => {};
/** The browser tries twice for what its parser has looked ahead to. @type {Set<string>} */
const blockedAddresses = new Set();
/** The addresses of classic scripts with `crossorigin` that have run. Loaders remove their elements. */
const classicScripts = new Set();

/** @param {string} url */
function isNewlyBlocked(url) {
  const count = blockedAddresses.size;
  return count < MAX_UNTOLD_LOADS && blockedAddresses.add(url).size > count;
}

/** @param {PerformanceResourceTiming} entry */
function isWorkersAnswer(entry) {
  const { name, workerStart, nextHopProtocol, transferSize, responseStatus } = entry;
  if ("deliveryType" in entry) return workerStart > 0 && nextHopProtocol === "";
  // Firefox names a protocol for some of a worker's own answers, and gives no `workerStart` for others.
  if (workerStart > 0) return nextHopProtocol === "" || transferSize === 0;
  const isUnsent = nextHopProtocol === "" && responseStatus > 0 && name.startsWith(`${origin}/`);
  return isUnsent && !!navigator.serviceWorker?.controller;
}

/** @param {PerformanceResourceTiming & { contentType?: string }} entry */
function noteUnseenLoad(entry) {
  const { name, initiatorType, responseStatus, startTime, contentType = "" } = entry;
  const isFromWorker = isWorkersAnswer(entry);
  const isInsecure = isHttpsPage && name.startsWith("http:") && responseStatus === 0;
  if (!(isFromWorker || isInsecure) || untoldLoads.length >= MAX_UNTOLD_LOADS) return;
  // A frame tells of its own document.
  if (isFromWorker && /^i?frame$/.test(initiatorType)) return;
  const ends = (/** @type {RegExp} */ ending) =>
    ending.test(name.split(/[?#]/)[0]) || ending.test(` ${contentType}`);
  const type = TYPE_BY_INITIATOR[initiatorType] ?? TYPE_BY_ENDING.find(([it]) => ends(it))?.[1] ?? "other";
  // The hooks know more of those that they saw.
  if (type === "xmlhttprequest" && startTime >= (askHooks("requestsHookedAt") ?? 1 / 0)) return;
  if (!isFromWorker && !isNewlyBlocked(name)) return;
  untoldLoads.push({
    url: name.slice(0, MAX_LOAD_URL_CHARS),
    resource_type: type,
    started: Math.round(Date.now() - performance.now() + startTime),
    duration: Math.max(0, Math.round(entry.responseEnd - startTime)),
    status: isFromWorker ? responseStatus : undefined,
    mime_type: contentType,
  });
}

/** @param {PerformanceEntry[]} entries */
function noteUnseenLoads(entries) {
  for (const entry of entries) noteUnseenLoad(/** @type {PerformanceResourceTiming} */ (entry));
}

/** A blocked frame has no event and no timing. It only stays empty. */
function noteBlockedFrames() {
  const frames = Document.prototype.querySelectorAll.call(
    document,
    'iframe[src^="http:"]:not([srcdoc], [loading=lazy])',
  );
  for (const frame of /** @type {NodeListOf<HTMLIFrameElement>} */ (frames)) {
    if (frame.contentDocument?.URL !== "about:blank" || !isNewlyBlocked(frame.src)) continue;
    const url = frame.src.slice(0, MAX_LOAD_URL_CHARS);
    untoldLoads.push({
      url,
      resource_type: "sub_frame",
      started: Math.round(performance.timeOrigin),
      duration: 0,
    });
  }
}

/** In some browsers, a blocked script or style sheet has no timing either. */
function noteBlockedCode() {
  const scripts = 'script[src^="http:"]:is(:not([type]), [type=module], [type$=javascript]):not([nomodule])';
  const elements = Document.prototype.querySelectorAll.call(
    document,
    `${scripts}, link[rel=stylesheet][href^="http:"]:not([disabled])`,
  );
  for (const { src, href: url = src } of /** @type {Iterable<any>} */ (elements)) {
    if (performance.getEntriesByName(url).length > 0 || !isNewlyBlocked(url)) continue;
    untoldLoads.push({
      url: url.slice(0, MAX_LOAD_URL_CHARS),
      resource_type: src ? "script" : "stylesheet",
      started: Math.round(performance.timeOrigin),
      duration: 0,
    });
  }
}

const unseenLoadObserver = new PerformanceObserver((list) => {
  noteUnseenLoads(list.getEntries());
  if (untoldLoads.length > 0) tellOfLoads();
});

/** @param {() => void} listener */
export function onLoadsToTell(listener) {
  tellOfLoads = listener;
}

export function hasUnsentLoads() {
  noteUnseenLoads(unseenLoadObserver.takeRecords());
  return untoldLoads.length > 0;
}

export function takeLoads() {
  noteUnseenLoads(unseenLoadObserver.takeRecords());
  if (isHttpsPage) noteBlockedFrames();
  if (isHttpsPage && document.readyState === "complete") noteBlockedCode();
  const taken = untoldLoads;
  untoldLoads = [];
  return taken;
}

/** @param {any} element */
function classicScriptAddress(element) {
  if (element instanceof HTMLScriptElement) return element.type.toLowerCase() === "module" ? "" : element.src;
  return element instanceof HTMLLinkElement && element.rel === "preload" ? element.href : "";
}

/** @param {LoadQuestion} question */
export async function answerAboutLoad(question) {
  // The browser fetches ahead of its parser, which may not have come to the element yet.
  if (document.readyState === "loading") {
    await new Promise((parsed) =>
      EventTarget.prototype.addEventListener.call(document, "readystatechange", parsed, { once: true }),
    );
  }
  if (question === "IsStrict") return document.compatMode === "CSS1Compat";
  const elements = Document.prototype.querySelectorAll.call(
    document,
    "script[crossorigin], link[crossorigin]",
  );
  return ![...classicScripts, ...[...elements].map(classicScriptAddress)].includes(question.IsModule);
}

/** @param {Event} event */
function noteClassicScript({ target }) {
  if (!(target instanceof HTMLScriptElement) || target.crossOrigin === null) return;
  if (classicScripts.size < MAX_UNTOLD_LOADS) classicScripts.add(classicScriptAddress(target));
}

noteUnseenLoads(performance.getEntriesByType("navigation"));
unseenLoadObserver.observe({ type: "resource", buffered: true });
lease.signal.addEventListener("abort", () => unseenLoadObserver.disconnect());
EventTarget.prototype.addEventListener.call(document, "load", noteClassicScript, {
  capture: true,
  signal: lease.signal,
});
