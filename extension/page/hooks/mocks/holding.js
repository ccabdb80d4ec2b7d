// Holds back a request that fits a mock's pattern, until the worker has said what becomes of it.

import { indexInText, parseJson, SavedMap, upperCase } from "../../shared/builtins.js";
import { filtered, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hooks, markOnResponse, onAsk, onModeChange, tellProbe } from "../probe-link.js";

/** With no status and no abort, the request goes to the server. See `Verdict` in core.
 * @typedef {{ delay: number, abort: boolean, status: number | null, headers: [string, string][], body: string }} Verdict */
/** @typedef {{ method: string, url: string }} Asked */

/** A request that was meant for a mock must not reach the server for want of an answer. @type {Verdict} */
const UNANSWERED = { delay: 0, abort: true, status: null, headers: [], body: "" };
const VERDICT_TIMEOUT_MS = 30_000;

/** @type {Record<number, string>} */
const STATUS_TEXTS = {
  200: "OK",
  201: "Created",
  202: "Accepted",
  204: "No Content",
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  409: "Conflict",
  422: "Unprocessable Content",
  429: "Too Many Requests",
  500: "Internal Server Error",
  502: "Bad Gateway",
  503: "Service Unavailable",
  504: "Gateway Timeout",
};

const MockUrl = globalAtStart("URL");

/** @type {{ method: string | null, parts: string[] }[]} */
let mockPatterns = [];
/** @type {Map<number, { asked: Asked & { synchronous: boolean }, isSent: boolean, settle: (verdict: Verdict) => void }>} */
const heldRequests = new SavedMap();
let lastHeldId = 0;
/** The page's timers as we have hooked them, which keep time in a hidden page. */
const mockTimers = { set: setTimeout, clear: clearTimeout };

export function listenForMocks() {
  [mockTimers.set, mockTimers.clear] = [setTimeout, clearTimeout];
  onAsk("mocks", (patterns) => {
    mockPatterns = patterns;
  });
  onAsk("verdict", ({ id, verdict }) => void heldRequests.get(id)?.settle(verdict ?? UNANSWERED));
  onModeChange(() => {
    if (hooks.engaged) return sendHeldRequests();
    mockPatterns = [];
    for (const { settle } of [...heldRequests.values()]) settle(UNANSWERED);
  });
  const header = hooks.early && markOnResponse("lendtab-mocks");
  try {
    if (header) mockPatterns = [...parseJson(header.description)];
  } catch {
    // The site sent a header of that name itself.
  }
}

export function hasMocks() {
  return mockPatterns.length > 0;
}

/**
 * The request as the worker is to hear of it, if a mock may be for it.
 * @param {unknown} method
 * @param {unknown} address
 * @returns {Asked | null}
 */
export function mockable(method, address) {
  try {
    const url = new MockUrl(`${address}`, nodeProperty(document, "baseURI"));
    url.hash = "";
    if (url.protocol !== "http:" && url.protocol !== "https:") return null;
    const asked = { method: upperCase(`${method}`), url: url.href };
    const fits = filtered(
      mockPatterns,
      (it) => (it.method ?? asked.method) === asked.method && hasParts(asked.url, it.parts),
    );
    return fits.length > 0 ? asked : null;
  } catch {
    // The page's own call will refuse it too.
    return null;
  }
}

/**
 * @param {string} url
 * @param {string[]} parts
 */
function hasParts(url, parts) {
  let from = 0;
  for (const part of parts) {
    const at = indexInText(url, part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return true;
}

/**
 * Runs `step` in a later task, and gives what cancels that.
 * @param {number} ms
 * @param {() => void} step
 */
export function afterMockDelay(ms, step) {
  const { set, clear } = mockTimers;
  const timer = set(step, ms);
  return () => clear(timer);
}

/**
 * @param {Asked} asked
 * @param {(verdict: Verdict) => void} onVerdict
 * @param {boolean} [synchronous]
 */
export function holdRequest(asked, onVerdict, synchronous = false) {
  const id = ++lastHeldId;
  const stopWaiting = afterMockDelay(VERDICT_TIMEOUT_MS, () => settle(UNANSWERED));
  const settle = (/** @type {Verdict} */ verdict) => {
    stopWaiting();
    if (heldRequests.delete(id)) onVerdict(verdict);
  };
  heldRequests.set(id, { asked: { ...asked, synchronous }, isSent: false, settle });
  sendHeldRequests();
}

/** The page's first script runs before the probe is there. */
function sendHeldRequests() {
  if (!hooks.probePresent || heldRequests.size === 0) return;
  for (const id of [...heldRequests.keys()]) {
    const request = heldRequests.get(id);
    if (!request || request.isSent) continue;
    request.isSent = true;
    tellProbe("held", { id, ...request.asked });
  }
}

/** @param {Verdict} verdict */
export function isForServer({ status, abort }) {
  return status === null && !abort;
}

/**
 * @param {Verdict} verdict
 * @param {string} method
 */
export function mockedResponse({ status, headers, body }, method) {
  const hasBody = method !== "HEAD" && status !== 204 && status !== 205 && status !== 304;
  return {
    status: status ?? 0,
    statusText: STATUS_TEXTS[status ?? 0] ?? "",
    headers,
    body: hasBody ? body : null,
  };
}
