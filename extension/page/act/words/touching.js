// The mouse events of a person who selects words. Block editors learn their current block from the press, and pages
// offer their tools for a selection at the release. There is no click, so nothing is followed or set off.

/** @import { Step } from "../../messages.js" */

import { isEditor } from "../../dom/fields.js";
import { flatParent } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { elementFor } from "../../dom/refs.js";
import { USER_EVENT } from "../common/events.js";
import { passageRoot } from "./passages.js";
import { firstLineOf } from "./selecting.js";

const ACTS_ON_PRESS = `a[href], button, label, summary, [role=button], [role=link], [role=option], [role=tab],
  [role^=menuitem], [role=checkbox], [role=radio], [role=switch]`;

/** @param {Extract<Step, { do: "Touch" }>} step */
export function touchWords({ target, start, end, press }) {
  const element = target === null ? document.body : elementFor(target);
  const line = element && firstLineOf(passageRoot(element), start, end);
  let receiver = line && flatParent(line.node);
  if (!line || !receiver) return;
  // An editor may open a link on a press, so its block gets that.
  while (isEditor(receiver) && getComputedStyle(receiver).display === "inline" && flatParent(receiver))
    receiver = /** @type {Element} */ (flatParent(receiver));
  const isControl =
    native(receiver).closest(ACTS_ON_PRESS) || getComputedStyle(receiver).cursor === "pointer";
  if (isControl) return;
  const init = { ...USER_EVENT, clientX: line.x, clientY: line.y, detail: 1 };
  // Some editors ignore the selection from a press until the mouse has moved on.
  for (const phase of press ? ["down", "up", "move"] : ["up"]) {
    const held = { ...init, buttons: phase === "down" ? 1 : 0 };
    const pointing = { ...held, pointerId: 1, pointerType: "mouse", isPrimary: true };
    native(receiver).dispatchEvent(new PointerEvent(`pointer${phase}`, pointing));
    native(receiver).dispatchEvent(new MouseEvent(`mouse${phase}`, held));
  }
}
