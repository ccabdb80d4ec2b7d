// Reports how a WebSocket ends and, where bodies are kept, its latest messages.

/** @import { RequestReport } from "./requests.js" */

import { dateNow, listenOn, SavedWeakMap, sliceText, spliceList } from "../../shared/builtins.js";
import { append } from "../../shared/plain.js";
import { hooks, wrap, wrapClass } from "../probe-link.js";
import { logMessage } from "./console.js";
import { beginReport, keepsBodies, NOT_TEXT, updateReport } from "./requests.js";

const SOCKET_MESSAGES_KEPT = 20;
/** One more than the worker keeps. */
const MAX_SOCKET_MESSAGE_CHARS = 1001;

/**
 * @param {RequestReport | undefined} report
 * @param {boolean} sent
 * @param {unknown} data
 */
function reportSocketMessage(report, sent, data) {
  if (!report || !hooks.engaged || !keepsBodies()) return;
  const { messages = [] } = report;
  const text = typeof data === "string" ? sliceText(data, 0, MAX_SOCKET_MESSAGE_CHARS) : NOT_TEXT;
  append(messages, { sent, text, timestamp: dateNow() });
  if (messages.length > SOCKET_MESSAGES_KEPT) spliceList(messages, 0, 1);
  updateReport(report, { messages });
}

export function hookSockets() {
  /** @type {WeakMap<WebSocket, RequestReport>} */
  const reports = new SavedWeakMap();
  wrap(WebSocket.prototype, "send", (call, args, socket) => {
    call(...args);
    if (socket.readyState === socket.OPEN) reportSocketMessage(reports.get(socket), true, args[0]);
  });
  wrapClass("WebSocket", (make, args) => {
    const started = dateNow();
    try {
      const socket = make(...args);
      const report = beginReport("GET", socket.url, { is_socket: true, started });
      reports.set(socket, report);
      listenOn(socket, "message", ({ data }) => reportSocketMessage(report, false, data));
      listenOn(socket, "close", ({ code }) => updateReport(report, { settled: dateNow(), close_code: code }));
      return socket;
    } catch (/** @type {any} */ error) {
      // The browser logs mixed content even if the page catches it.
      if (error?.name === "SecurityError")
        logMessage("log", "error", ["Failed to load: mixed content:", error.message], null, {
          url: `${args[0]}`,
        });
      throw error;
    }
  });
}
