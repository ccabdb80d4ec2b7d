// The hooks' copy of the shield for picks.

import { listenAsPickShield, pickShield } from "../../shared/pick-shield.js";
import { callNode, nodeProperty } from "../../shared/plain.js";
import { hooks, onAsk, onModeChange } from "../probe-link.js";

export function hookPicks() {
  // The probe does not hear a press that we have stopped, and would not take our word for it. Capturing the
  // pointer has the browser send it another trusted event, on which no page acts.
  listenAsPickShield({ capture: true }, ({ pointerId }) =>
    callNode(nodeProperty(document, "documentElement"), "setPointerCapture", pointerId),
  );
  onAsk("shieldPicks", (wanted) => {
    pickShield.up = wanted;
  });
  onModeChange(() => {
    pickShield.up &&= hooks.engaged;
  });
}
