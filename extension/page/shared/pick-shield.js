// Keeps the person's clicks from the page while they point at an element. The hooks and the probe each run a copy:
// the hooks listen before the page does, and the probe is out of the page's reach.

import { cancelEvent, listenOn, silenceEvent } from "./builtins.js";

const PRESS_EVENTS = [
  "pointerdown",
  "pointerup",
  "mousedown",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];

export const pickShield = { up: false };

/**
 * @param {AddEventListenerOptions} options
 * @param {(event: PointerEvent) => void} pressed Hears of the main button going down.
 */
export function listenAsPickShield(options, pressed) {
  /** @param {PointerEvent & KeyboardEvent} event */
  const swallow = (event) => {
    if (!pickShield.up || !event.isTrusted || (event.type === "keydown" && event.key !== "Escape")) return;
    cancelEvent(event);
    silenceEvent(event);
    if (event.type === "pointerdown" && event.button === 0) pressed(event);
  };
  for (const type of [...PRESS_EVENTS, "keydown"]) listenOn(window, type, swallow, options);
}
