// Tells the probe of each call that fails for want of a gesture or of focus, even if the page hides the failure.

import { asString, firstMatch, listenOn } from "../../shared/builtins.js";
import { afterPromise } from "../../shared/plain.js";
import { hooks, tellProbe, wrap } from "../probe-link.js";
import { SavedDomException } from "./platform.js";
import { replacePopup } from "./popups.js";
import { hasActivation, hasHadActivation, isPersonsDoing } from "./whose.js";

/** An action's result waits this long for the browser's verdict on a call. */
const VERDICT_MS = 300;

/**
 * These take over the screen or open a dialog of the browser's, so they may not use a gesture that the person
 * made before the agent acted.
 */
const INTRUSIVE_CALLS = [
  "Element.requestFullscreen",
  "Element.mozRequestFullScreen",
  "Element.requestPointerLock",
  "Navigator.share",
  "window.showDirectoryPicker",
  "window.showOpenFilePicker",
  "HTMLVideoElement.requestPictureInPicture",
  "DocumentPictureInPicture.requestWindow",
  "PaymentRequest.show",
  "EyeDropper.open",
  "HTMLInputElement.showPicker",
  "HTMLSelectElement.showPicker",
  "MediaDevices.getDisplayMedia",
  "USB.requestDevice",
  "Serial.requestPort",
  "HID.requestDevice",
  "Bluetooth.requestDevice",
  "ContactsManager.select",
  "PresentationRequest.start",
  "RemotePlayback.prompt",
];
const OTHER_GATED_CALLS = [
  "HTMLMediaElement.play",
  "Document.requestStorageAccess",
  "Document.requestStorageAccessFor",
  "CredentialsContainer.get",
  "CredentialsContainer.create",
  "FileSystemHandle.requestPermission",
  "MediaDevices.selectAudioOutput",
  "XRSystem.requestSession",
  "WakeLock.request",
  "IdleDetector.requestPermission",
  "window.queryLocalFonts",
  "window.getScreenDetails",
];
/** These fail with no error. */
const OLD_FULLSCREEN_CALLS = [
  "Element.webkitRequestFullscreen",
  "Element.webkitRequestFullScreen",
  "HTMLVideoElement.webkitEnterFullscreen",
];

/**
 * @param {string} api
 * @param {any} error
 */
function reportRefusal(api, error) {
  if (typeof error?.message === "string") tellProbe("refused", { api, message: error.message });
}

function lackOfGesture() {
  return new SavedDomException("Must be handling a user gesture.", "NotAllowedError");
}

/**
 * Puts `around` in front of `Owner.method`, for the calls that are not the person's.
 * @param {string} api
 * @param {(call: () => any, self: any, args: any[]) => any} around
 */
function wrapGated(api, around) {
  const [, ownerName, name] = /** @type {RegExpExecArray} */ (firstMatch(/(\w+)\.(\w+)/, api));
  const owner = /** @type {any} */ (window)[ownerName];
  wrap(owner?.prototype && name in owner.prototype ? owner.prototype : owner, name, (call, args, self) =>
    isPersonsDoing() ? call(...args) : around(() => call(...args), self, args),
  );
}

export function hookRefusals() {
  // Ours by now, so an action waits for them.
  const { setTimeout: startTimer, clearTimeout: stopTimer } = window;
  /** @type {(api: string, call: () => any) => any} */
  const observe = (api, call) => {
    let result;
    try {
      result = call();
    } catch (error) {
      reportRefusal(api, error);
      throw error;
    }
    if (typeof result?.then !== "function") return result;
    const timer = startTimer(() => {}, VERDICT_MS);
    const kept = (/** @type {unknown} */ value) => {
      stopTimer(timer);
      return value;
    };
    return afterPromise(result, kept, (error) => {
      stopTimer(timer);
      reportRefusal(api, error);
      throw error;
    });
  };
  for (const api of OTHER_GATED_CALLS) wrapGated(api, (call) => observe(api, call));
  for (const api of INTRUSIVE_CALLS)
    wrapGated(api, (call) => observe(api, wouldIntrude(api) ? () => refuseCall(api) : call));
  for (const api of OLD_FULLSCREEN_CALLS) wrapGated(api, () => reportRefusal(api, lackOfGesture()));
  wrapGated("AudioContext.resume", (call, context) => {
    // Its promise waits for a gesture, and never fails.
    const check = () =>
      context.state === "suspended" && reportRefusal("AudioContext.resume", lackOfGesture());
    if (context.state === "suspended" && !hasHadActivation()) startTimer(check, VERDICT_MS);
    return call();
  });
  wrapGated("window.open", (call, _self, args) => {
    const givesNoWindow = firstMatch(/noopener|noreferrer/i, asString(args[2]));
    // Nothing would show whether this one was blocked.
    if (givesNoWindow && replacePopup(args[0], args[1])) return null;
    const opened = call();
    if (opened || givesNoWindow) return opened;
    const standIn = replacePopup(args[0], args[1]);
    if (!standIn) reportRefusal("window.open", lackOfGesture());
    return standIn;
  });
  hearUnlistedRefusals();
}

/** @param {string} api */
function wouldIntrude(api) {
  // Chrome shows these two dialogs without a gesture.
  return hasActivation() || api === "MediaDevices.getDisplayMedia" || api === "PaymentRequest.show";
}

/** @param {string} api */
function refuseCall(api) {
  if (firstMatch(/\.showPicker$/, api)) throw lackOfGesture();
  return (async () => {
    throw lackOfGesture();
  })();
}

/** The browser names the call in its error, so one that is not listed here is still told if the page does not catch it. */
function hearUnlistedRefusals() {
  const hear = (/** @type {unknown} */ error) => {
    if (!hooks.engaged || !(error instanceof SavedDomException) || isPersonsDoing()) return;
    const named = firstMatch(/^Failed to execute '(\w+)' on '(\w+)'/, error.message);
    const dotted = firstMatch(/^(\w+\.\w+): /, error.message);
    if (named) reportRefusal(`${named[2] === "Window" ? "window" : named[2]}.${named[1]}`, error);
    else if (dotted) reportRefusal(dotted[1], error);
  };
  listenOn(window, "unhandledrejection", (event) => hear(event.reason));
  listenOn(window, "error", (event) => hear(event.error));
}
