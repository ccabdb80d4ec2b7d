// Logs console calls, uncaught errors and what the page's CSP blocks.

import { toText } from "../../shared/serialize.js";
import { hooks, wrap } from "../probe-link.js";
import { bufferLog, MAX_LOG_CHARS, servePageLogs } from "./buffer.js";

const CONSOLE_METHODS = {
  log: ["log", "dir", "dirxml", "table", "trace", "group", "groupCollapsed"],
  debug: ["debug"],
  info: ["info"],
  warning: ["warn"],
  error: ["error"],
};
const STACK_LINE = /^\s+at (?:(.*?) \()?(\S+):(\d+):(\d+)\)?$/gm;

/** Reading a value can run the page's code, which may log in turn. */
let isDescribing = false;

export function hookConsole() {
  servePageLogs();
  for (const [level, names] of Object.entries(CONSOLE_METHODS)) {
    for (const name of names) {
      wrap(console, name, (call, args) => {
        logMessage("console", level, args, new Error());
        return call(...args);
      });
    }
  }
  wrap(console, "assert", (call, args) => {
    if (!args[0]) logMessage("console", "error", ["Assertion failed:", ...args.slice(1)], new Error());
    return call(...args);
  });
  addEventListener("error", (event) => {
    if (!(event instanceof ErrorEvent)) return;
    const { error, message, filename: url, lineno: line, colno: column } = event;
    logMessage("exception", "error", error ? ["Uncaught", error] : [message], error, { url, line, column });
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    logMessage("exception", "error", ["Uncaught (in promise)", reason], reason);
  });
  addEventListener(
    "securitypolicyviolation",
    ({ sourceFile, blockedURI, effectiveDirective, disposition }) => {
      if (sourceFile.startsWith("chrome-extension") || disposition !== "enforce") return;
      logMessage("log", "error", ["The page's CSP (%s) blocked %s", effectiveDirective, blockedURI], null);
    },
  );
}

/**
 * Never throws: the page's own call must go on as if we were not here.
 * @param {string} kind
 * @param {string} level
 * @param {unknown[]} args
 * @param {any} error Its stack says where the message comes from.
 * @param {object} [place]
 */
function logMessage(kind, level, args, error, place) {
  if (isDescribing || !hooks.engaged) return;
  isDescribing = true;
  try {
    const stack = stackOf(error);
    const { url, line, column } = stack[0] ?? {};
    const message = { kind, level, text: formatMessage(args), url, line, column, ...place };
    bufferLog("messages", { ...message, timestamp: Date.now(), stack_trace: stack }, level === "error");
  } catch {
    // The page has replaced something that we rely on.
  } finally {
    isDescribing = false;
  }
}

/** @param {any} error */
function stackOf(error) {
  const frames = [...String(error?.stack).matchAll(STACK_LINE)].map(([, name = "", url, line, column]) => ({
    function_name: name,
    url,
    line: Number(line),
    column: Number(column),
  }));
  return frames.filter(({ url }) => !url.startsWith("chrome-extension:")).slice(0, 10);
}

/** @param {unknown[]} args */
function formatMessage(args) {
  const rest = args.slice(0, 50);
  const show = (/** @type {unknown} */ value) => toText(value, MAX_LOG_CHARS);
  if (typeof rest[0] === "string" && rest.length > 1) {
    const filled = show(rest.shift()).replace(/%[sdifoOc%]/g, (sign) => {
      if (sign === "%%") return "%";
      if (rest.length === 0) return sign;
      const value = rest.shift();
      return sign === "%c" ? "" : show(value);
    });
    rest.unshift(filled);
  }
  return rest.map(show).join(" ");
}
