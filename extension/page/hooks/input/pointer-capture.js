// The browser only lets an element capture a pointer whose real button is down.

import { onAsk, tellProbe, wrap } from "../probe-link.js";

/** The `pointerId` of the probe's events. */
const OUR_POINTER = 1;

/**
 * A browser whose own mouse has another id would say that there is no such pointer.
 * @param {(...args: any[]) => unknown} call
 * @param {any[]} args
 */
function knowingOurPointer(call, args) {
  try {
    call(...args);
  } catch (error) {
    if (args[0] !== OUR_POINTER || /** @type {Error} */ (error).name !== "NotFoundError") throw error;
  }
}

export function hookPointerCapture() {
  let pressed = false;
  /** @type {Element | null} */
  let captureTarget = null;
  onAsk("pressed", (down) => {
    [pressed, captureTarget] = [down, null];
  });
  wrap(Element.prototype, "setPointerCapture", (call, args, element) => {
    if (!pressed) return knowingOurPointer(call, args);
    captureTarget = element;
    tellProbe("capture", true, element);
  });
  wrap(Element.prototype, "releasePointerCapture", (call, args, element) => {
    if (!pressed) return knowingOurPointer(call, args);
    if (captureTarget !== element) return;
    captureTarget = null;
    tellProbe("capture", false);
  });
  wrap(Element.prototype, "hasPointerCapture", (call, args, element) =>
    pressed ? captureTarget === element : call(...args),
  );
}
