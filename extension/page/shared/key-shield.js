// Swallows the person's keys while this window has a keyboard that they did not give it. The hooks and the probe
// each run a copy: the hooks listen before the page does, and the probe is out of the page's reach.

const TYPING_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "paste"];

export const keyShield = {
  up: false,
  /** The probe is running an edit that it has announced itself. The browser's `beforeinput` would be a second one. */
  editing: false,
};

/**
 * @param {AddEventListenerOptions} options
 * @param {(interruption: "Key" | "Click") => void} interrupted
 * @param {(type: string, listener: (event: Event) => void, options: AddEventListenerOptions) => void} [listen]
 */
export function listenAsShield(options, interrupted, listen = addEventListener) {
  /** @param {Event} event */
  const swallow = (event) => {
    if (keyShield.editing && event.type === "beforeinput" && event.isTrusted)
      return event.stopImmediatePropagation();
    if (!keyShield.up || !event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.type === "keydown") interrupted("Key");
  };
  /** @param {Event} event */
  const yieldToClick = (event) => {
    if (!keyShield.up || !event.isTrusted) return;
    keyShield.up = false;
    interrupted("Click");
  };
  for (const type of TYPING_EVENTS) listen(type, swallow, options);
  listen("pointerdown", yieldToClick, options);
}
