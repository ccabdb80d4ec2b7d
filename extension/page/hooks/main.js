// Hooks in the page's own world. They act only in a leased tab, and become pass-throughs when the lease ends.

import { cancelEvent, dispatchOn, listenOn, parseJson, SavedEvent } from "../shared/builtins.js";
import { nodeProperty, toJson } from "../shared/plain.js";
import { invited } from "../shared/realm.js";
import { trackAttribution } from "./activity/attribution.js";
import { hookRequests } from "./activity/requests.js";
import { trackWork } from "./activity/work.js";
import { hookDialogs } from "./dialogs.js";
import { hookClipboard } from "./gestures/clipboard.js";
import { hookPopups } from "./gestures/popups.js";
import { hookRefusals } from "./gestures/refusals.js";
import { hookSaving } from "./gestures/saving.js";
import { trackWhoseInput } from "./gestures/whose.js";
import { hookAnimations } from "./hidden-page/animations.js";
import { hookFrameEvents } from "./hidden-page/frame-events.js";
import { hookIdleTime } from "./hidden-page/idle.js";
import { hookMedia } from "./hidden-page/media.js";
import { hookObservers } from "./hidden-page/observers.js";
import { hookPresence } from "./hidden-page/presence.js";
import { trackRoots } from "./hidden-page/roots.js";
import { hookScrolls } from "./hidden-page/scrolls.js";
import { hookTimers } from "./hidden-page/timers.js";
import { hookDrags } from "./input/drags.js";
import { hookPickers } from "./input/file-pickers.js";
import { hookFocus } from "./input/focus.js";
import { hookKeys } from "./input/keys.js";
import { trackListeners } from "./input/listeners.js";
import { hookPicks } from "./input/picks.js";
import { hookPointerCapture } from "./input/pointer-capture.js";
import { hookValidity } from "./input/validity.js";
import { serveElements } from "./inspection/elements.js";
import { hookMocks } from "./mocks/mocks.js";
import { trackSockets } from "./mocks/offline.js";
import { hookOverrides } from "./overrides.js";
import { hookBodies } from "./page-logs/bodies.js";
import { hookConsole } from "./page-logs/console.js";
import { hookSockets } from "./page-logs/sockets.js";
import { hookWorkers } from "./page-logs/workers.js";
import { hookPageTools } from "./page-tools.js";
import { hookCanvases } from "./pictures/canvases.js";
import { hookFonts } from "./pictures/fonts.js";
import { hooks, listenToProbe, markOnResponse } from "./probe-link.js";
import { trackStyleEdits } from "./style-edits.js";

/** An invitation can come before the document's first byte, and then no script has run. */
function isUnparsed() {
  const root = nodeProperty(document, "documentElement");
  return nodeProperty(document, "readyState") === "loading" && !root?.hasChildNodes();
}

/** Hooks that are already here cancel the knock. */
function isFirst() {
  return dispatchOn(window, new SavedEvent("lendtab:knock", { cancelable: true }));
}

/** Hooks that cannot speak to the probe stay out, and say so by cancelling its questions. */
function hasWorkingJson() {
  try {
    return parseJson(toJson(["works"]))[0] === "works";
  } catch {
    return false;
  }
}

const isWanted = invited || markOnResponse("lendtab");
if (isWanted && !hasWorkingJson()) {
  listenOn(window, "lendtab:ask", cancelEvent);
} else if (isWanted && isFirst()) {
  hooks.early = !invited || isUnparsed();
  listenToProbe();
  for (const install of [
    () => hookKeys(hooks.early && !!markOnResponse("lendtab-shield")),
    hookPicks,
    trackWork,
    trackAttribution,
    hookTimers,
    // Next to the browser's own functions, so that it sees no request that a later hook answers.
    hookBodies,
    // Before the hook that follows requests, which must see the mocked ones too.
    hookMocks,
    hookRequests,
    hookObservers,
    hookScrolls,
    trackRoots,
    trackStyleEdits,
    hookAnimations,
    hookIdleTime,
    hookFrameEvents,
    hookMedia,
    hookPresence,
    () => hookDialogs((hooks.early && markOnResponse("lendtab")?.description) || ""),
    hookFocus,
    hookValidity,
    hookPointerCapture,
    hookDrags,
    trackListeners,
    trackWhoseInput,
    hookClipboard,
    hookSaving,
    hookPopups,
    // Before the pickers, which answer some of the same calls first.
    hookRefusals,
    hookPickers,
    trackSockets,
    hookOverrides,
    hookConsole,
    hookSockets,
    hookWorkers,
    hookPageTools,
    hookCanvases,
    hookFonts,
    serveElements,
  ]) {
    try {
      install();
    } catch {
      // The page has taken away what this one wraps, which is no reason to go without the rest.
    }
  }
}
