// The hooks' copy of the key shield.

import { listenOn } from "../../shared/builtins.js";
import { keyShield, listenAsShield } from "../../shared/key-shield.js";
import { hooks, onAsk, onModeChange, tellProbe } from "../probe-link.js";

/** @param {boolean} up Whether the document was loaded under a shield. */
export function hookKeys(up) {
  keyShield.up = up;
  // The probe sees a click for itself.
  listenAsShield(
    { capture: true },
    (interruption) => interruption === "Key" && tellProbe("keySwallowed"),
    (type, listener, options) => listenOn(window, type, listener, options),
  );
  onAsk("shieldKeys", (wanted) => {
    keyShield.up = wanted;
  });
  onAsk("editing", (editing) => {
    keyShield.editing = editing;
  });
  onModeChange(() => {
    keyShield.up &&= hooks.engaged;
  });
}
