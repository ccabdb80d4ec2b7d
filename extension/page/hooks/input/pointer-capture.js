// The browser only lets an element capture a pointer whose real button is down.

import { onAsk, tellProbe, wrap } from "../probe-link.js";

export function hookPointerCapture() {
  let pressed = false;
  /** @type {Element | null} */
  let captureTarget = null;
  onAsk("pressed", (down) => {
    [pressed, captureTarget] = [down, null];
  });
  wrap(Element.prototype, "setPointerCapture", (call, args, element) => {
    if (!pressed) return call(...args);
    captureTarget = element;
    tellProbe("capture", true, element);
  });
  wrap(Element.prototype, "releasePointerCapture", (call, args, element) => {
    if (!pressed) return call(...args);
    if (captureTarget !== element) return;
    captureTarget = null;
    tellProbe("capture", false);
  });
  wrap(Element.prototype, "hasPointerCapture", (call, args, element) =>
    pressed ? captureTarget === element : call(...args),
  );
}
