// Hooks in the page's own world. They act only in a leased tab, and become pass-throughs when the lease ends.

import { hookRequests } from "./activity/requests.js";
import { trackWork } from "./activity/work.js";
import { hookDialogs } from "./dialogs.js";
import { hookAnimations } from "./hidden-page/animations.js";
import { hookObservers } from "./hidden-page/observers.js";
import { hookScrolls } from "./hidden-page/scrolls.js";
import { hookTimers } from "./hidden-page/timers.js";
import { hookDrags } from "./input/drags.js";
import { hookPickers } from "./input/file-pickers.js";
import { hookFocus } from "./input/focus.js";
import { hookKeys } from "./input/keys.js";
import { hookPointerCapture } from "./input/pointer-capture.js";
import { hookValidity } from "./input/validity.js";
import { hookOverrides } from "./overrides.js";
import { hookBodies } from "./page-logs/bodies.js";
import { hookConsole } from "./page-logs/console.js";
import { hooks, listenToProbe } from "./probe-link.js";

const INVITED = Symbol.for("lendtab.invited");

/** Scripts are registered by URL, not by tab. Only a leased tab's responses carry this header. */
function leaseHeader(mark = "lendtab") {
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
if ((invited || leaseHeader()) && dispatchEvent(new Event("lendtab:knock", { cancelable: true }))) {
  hooks.early = !invited || isUnparsed();
  listenToProbe();
  hookKeys(hooks.early && !!leaseHeader("lendtab-shield"));
  trackWork();
  hookTimers();
  hookRequests();
  hookObservers();
  hookScrolls();
  hookAnimations();
  hookDialogs((hooks.early && leaseHeader()?.description) || "");
  hookFocus();
  hookValidity();
  hookPointerCapture();
  hookDrags();
  hookPickers();
  hookOverrides();
  hookConsole();
  hookBodies();
}
