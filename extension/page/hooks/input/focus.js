// The page's own calls move focus without events in an unfocused window; the probe sends them.

import { work } from "../activity/work.js";
import { tellProbe, wrap } from "../probe-link.js";

export function hookFocus() {
  /** @type {[object, string[]][]} */
  const movers = [
    [HTMLElement.prototype, ["focus", "blur", "showPopover", "hidePopover"]],
    [SVGElement.prototype, ["focus", "blur"]],
    [HTMLDialogElement.prototype, ["show", "showModal", "close"]],
    [HTMLInputElement.prototype, ["select"]],
    [HTMLTextAreaElement.prototype, ["select"]],
  ];
  for (const [owner, names] of movers) {
    for (const name of names) {
      wrap(owner, name, (call, args) => {
        call(...args);
        work.stirs++;
        tellProbe("focus");
      });
    }
  }
}
