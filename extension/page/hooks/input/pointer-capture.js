// The browser only lets an element capture a pointer whose real button is down.

import { onAsk, tell, wrap } from "../probe-link.js";

export function hookPointerCapture() {
  let pressed = false;
  /** @type {Element | null} */
  let captor = null;
  onAsk("pressed", (down) => {
    [pressed, captor] = [down, null];
  });
  wrap(Element.prototype, "setPointerCapture", (call, args, element) => {
    if (!pressed) return call(...args);
    captor = element;
    tell("capture", true, element);
  });
  wrap(Element.prototype, "releasePointerCapture", (call, args, element) => {
    if (!pressed) return call(...args);
    if (captor !== element) return;
    captor = null;
    tell("capture", false);
  });
  wrap(Element.prototype, "hasPointerCapture", (call, args, element) =>
    pressed ? captor === element : call(...args),
  );
}
