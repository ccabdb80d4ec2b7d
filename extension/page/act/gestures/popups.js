// Passes on the popups that the browser blocks for want of a gesture, where the worker cannot allow them.

import { askHooks, onHook } from "../../runtime/hook-link.js";
import { WHILE_LEASED } from "../../runtime/lease.js";
import { reportToWorker } from "../../runtime/reports.js";
import { onAgentInput } from "./caller.js";
import { reportPageCall } from "./reports.js";

const MAX_POPUP_URL_CHARS = 100_000;

/** Whether a command that may open popups has begun in this document. The worker knows if it still runs. */
let hasAgentActed = false;

function expectPopups() {
  hasAgentActed = true;
  askHooks("popupsBlocked");
}

// The page can send these too, and gains no more than a window that stands for nothing.
export function relayPopups() {
  if (chrome.runtime.getManifest().permissions?.includes("contentSettings")) return;
  onAgentInput(expectPopups);
  addEventListener("lendtab:builtins", expectPopups, WHILE_LEASED);
}

onHook("popup", (url) => {
  if (!hasAgentActed) return;
  // A sandboxed frame may be forbidden to open tabs, and only the browser knows.
  const isPlain = /^https?:/.test(url) && url.length <= MAX_POPUP_URL_CHARS && origin !== "null";
  if (isPlain && reportToWorker({ Popup: `${url}`.toWellFormed() })) askHooks("popupTaken");
  else reportPageCall({ Refused: { api: "window.open", message: "user gesture" } });
});
