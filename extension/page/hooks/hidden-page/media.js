// Pictures, video and view transitions, whose promises and callbacks wait for the page to be drawn.

import { defineProperty, listenOn, SavedPromise } from "../../shared/builtins.js";
import { afterPromise } from "../../shared/plain.js";
import { isEmulatingClock, tellProbe, wrap } from "../probe-link.js";
import { inNextFrame } from "./timers.js";

export function hookMedia() {
  wrap(HTMLImageElement.prototype, "decode", (call, _args, image) => {
    const decoded = call();
    if (!isEmulatingClock()) return decoded;
    // The browser does reject for a broken picture.
    return new SavedPromise((resolve, reject) => {
      afterPromise(decoded, resolve, reject);
      const loaded = () => resolve(undefined);
      listenOn(image, "load", loaded, { once: true });
      inNextFrame(() => image.complete && loaded());
    });
  });
  for (const owner of [Document, Element]) wrap(owner.prototype, "startViewTransition", withoutAnimation);
  wrap(HTMLVideoElement.prototype, "requestVideoFrameCallback", awaitVideoFrame);
}

/**
 * The browser makes the change, but then fails the transition, which a page in front does not expect.
 * @param {(...args: any[]) => ViewTransition} call
 * @param {any[]} args
 */
function withoutAnimation(call, args) {
  const transition = call(...args);
  if (!isEmulatingClock()) return transition;
  const ignore = () => {};
  afterPromise(transition.ready, ignore, ignore);
  defineProperty(transition, "ready", { value: transition.updateCallbackDone, configurable: true });
  return transition;
}

/**
 * We have no frames to give, so the agent is told once one is due.
 * @param {(...args: any[]) => number} call
 * @param {any[]} args
 * @param {HTMLVideoElement} video
 */
function awaitVideoFrame(call, args, video) {
  const id = call(...args);
  for (const name of ["loadeddata", "timeupdate"]) listenOn(video, name, reportMissedFrame, { once: true });
  return id;
}

function reportMissedFrame() {
  if (isEmulatingClock()) tellProbe("missedVideoFrame");
}
