// Hooks in the page's own world. They act only in a leased tab, and become pass-throughs when the lease ends.

import { hookAnimations } from "./animations.js";
import { hookBodies } from "./bodies.js";
import { hookConsole } from "./console.js";
import { hookDialogs } from "./dialogs.js";
import { hookDrags } from "./drags.js";
import { hookFocus } from "./focus.js";
import { hookKeys } from "./keys.js";
import { hookObservers } from "./observers.js";
import { hookOverrides } from "./overrides.js";
import { hookPickers } from "./pickers.js";
import { hookPointerCapture } from "./pointer-capture.js";
import { hooks, listenToProbe } from "./probe-link.js";
import { hookRequests } from "./requests.js";
import { hookScrolls } from "./scrolls.js";
import { hookTimers } from "./timers.js";
import { hookValidity } from "./validity.js";
import { followWork } from "./work.js";

const INVITED = Symbol.for("lendtab.invited");

/** Scripts are registered by URL, not by tab. Only a leased tab's responses carry this header. */
function leaseMark(mark = "lendtab") {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return entry?.serverTiming?.findLast(({ name }) => name === mark);
}

/** An invitation can come before the document's first byte, and then no script has run. */
function isUnparsed() {
  return document.readyState === "loading" && !document.documentElement?.hasChildNodes();
}

const invited = INVITED in globalThis;
if (invited) Reflect.deleteProperty(globalThis, INVITED);

// Hooks that are already here cancel the knock.
if ((invited || leaseMark()) && dispatchEvent(new Event("lendtab:knock", { cancelable: true }))) {
  hooks.early = !invited || isUnparsed();
  listenToProbe();
  hookKeys(hooks.early && !!leaseMark("lendtab-shield"));
  followWork();
  hookTimers();
  hookRequests();
  hookObservers();
  hookScrolls();
  hookAnimations();
  hookDialogs((hooks.early && leaseMark()?.description) || "");
  hookFocus();
  hookValidity();
  hookPointerCapture();
  hookDrags();
  hookPickers();
  hookOverrides();
  hookConsole();
  hookBodies();
}
