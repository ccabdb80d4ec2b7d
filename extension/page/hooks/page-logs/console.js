// Logs console calls, uncaught errors and what the page's CSP blocks.

import {
  dateNow,
  firstMatch,
  isError,
  listenOn,
  ownKeys,
  SavedError,
  spliceList,
  tagOf,
} from "../../shared/builtins.js";
import { allMatches, filtered, joined, mapped, replaced } from "../../shared/plain.js";
import { toText } from "../../shared/serialize.js";
import { attributeError } from "../activity/attribution.js";
import { hooks, wrap } from "../probe-link.js";
import { bufferMessage, bufferNote, MAX_LOG_CHARS, servePageLogs } from "./buffer.js";

/** @type {Record<string, string[]>} */
export const CONSOLE_METHODS = {
  log: ["log", "dir", "dirxml", "table", "trace", "group", "groupCollapsed"],
  debug: ["debug"],
  info: ["info"],
  warning: ["warn"],
  error: ["error"],
};
const REJECTED = "Uncaught (in promise)";
const OUR_SOURCE = /^(chrome-extension|moz-extension|<anonymous code>)/;
/** An engine whose errors have a `fileName` writes `name@place`, after `cause*` in a callback. */
const STACK_LINE =
  "fileName" in new SavedError()
    ? /^(?:[^@\n]*\*)?([^@\n]*)@(\S+):(\d+):(\d+)$/gm
    : /^\s+at (?:(.*?) \()?(\S+):(\d+):(\d+)\)?$/gm;

/** Reading a value can run the page's code, which may log in turn. */
let isDescribing = false;
/** The browser passes a worker's uncaught error on to the window, with nothing to say where it is from. */
let lastWorkerError = "";

/** @param {string} message */
export function expectWorkerError(message) {
  lastWorkerError = message;
}

export function hookConsole() {
  servePageLogs();
  for (const level of ownKeys(CONSOLE_METHODS)) {
    for (const name of CONSOLE_METHODS[level]) {
      wrap(console, name, (call, args) => {
        logMessage("console", level, args, new SavedError());
        return call(...args);
      });
    }
  }
  wrap(console, "assert", (call, args) => {
    const [holds, ...rest] = args;
    if (!holds) logMessage("console", "error", ["Assertion failed:", ...rest], new SavedError());
    return call(...args);
  });
  listenOn(window, "error", (event) => {
    if (tagOf(event) !== "[object ErrorEvent]") return;
    const { error, message, filename: url, lineno: line, colno: column } = event;
    // What a wrapped function throws seems to come from its wrapper.
    // Firefox names evaluated code after the script that ran it, and only its stack has the code's own name.
    const isMisplaced =
      firstMatch(OUR_SOURCE, url) || (firstMatch(/ line \d+ > /, url) && stackOf(error).length > 0);
    const place = isMisplaced ? {} : { url, line, column };
    const from_worker = !error && message === lastWorkerError;
    const words = from_worker && !firstMatch(/^Uncaught/, message) ? `Uncaught ${message}` : message;
    logMessage("exception", "error", error ? ["Uncaught", error] : [words], error, {
      ...place,
      from_worker,
    });
  });
  listenOn(window, "error", noteRefusedElement, true);
  listenOn(window, "unhandledrejection", ({ reason }) => {
    logMessage("exception", "error", [REJECTED, reason], reason);
  });
  listenOn(
    window,
    "securitypolicyviolation",
    ({ sourceFile, blockedURI, effectiveDirective, disposition }) => {
      if (firstMatch(OUR_SOURCE, sourceFile) || disposition !== "enforce") return;
      logMessage("log", "error", ["The page's CSP (%s) blocked %s", effectiveDirective, blockedURI], null);
    },
  );
}

/** @param {any} event */
function noteRefusedElement({ target, isTrusted }) {
  const isSheet =
    tagOf(target) === "[object HTMLLinkElement]" && firstMatch(/^(stylesheet|modulepreload)$/, target.rel);
  const url = isSheet ? target.href : tagOf(target) === "[object HTMLScriptElement]" && target.src;
  if (url && isTrusted && hooks.engaged) bufferNote("refused", url);
}

/**
 * Never throws: the page's own call must go on as if we were not here.
 * @param {string} kind
 * @param {string} level
 * @param {unknown[]} args
 * @param {any} error Its stack says where the message comes from.
 * @param {object} [place] And whatever else is known of it.
 */
export function logMessage(kind, level, args, error, place) {
  if (isDescribing || !hooks.engaged) return;
  isDescribing = true;
  try {
    const stack = stackOf(originOf(args, error));
    const { url, line, column } = stack[0] ?? {};
    const message = {
      kind,
      level,
      text: formatMessage(args),
      url,
      line,
      column,
      stack_trace: stack,
      ...place,
    };
    bufferMessage({ ...message, timestamp: dateNow() }, level === "error");
    if (level === "error") attributeError(message, args[0] === REJECTED);
  } catch {
    // The page has replaced something that we rely on.
  } finally {
    isDescribing = false;
  }
}

/**
 * A framework logs the errors that it catches, and their own stacks say more than its.
 * @param {unknown[]} args
 * @param {unknown} call
 */
function originOf(args, call) {
  const [error] = filtered(args, isError, 1);
  return error && firstMatch(/\/node_modules\//, stackOf(call)[0]?.url ?? "") ? error : call;
}

/** @param {any} error */
function stackOf(error) {
  const frames = mapped(allMatches(STACK_LINE, `${error?.stack}`), ([, name = "", url, line, column]) => ({
    function_name: name,
    url,
    line: +line,
    column: +column,
  }));
  return filtered(frames, ({ url }) => !firstMatch(OUR_SOURCE, url), 10);
}

/** @param {unknown[]} args */
function formatMessage(args) {
  const rest = spliceList([...args], 0, 50);
  const next = () => spliceList(rest, 0, 1)[0];
  const show = (/** @type {unknown} */ value) => toText(value, MAX_LOG_CHARS);
  if (typeof rest[0] !== "string" || rest.length === 1) return joined(mapped(rest, show), " ");
  const filled = replaced(show(next()), /%[sdifoOc%]/g, ([sign]) => {
    if (sign === "%%") return "%";
    if (rest.length === 0) return sign;
    const value = next();
    return sign === "%c" ? "" : show(value);
  });
  return joined(mapped([filled, ...rest], show), " ");
}
