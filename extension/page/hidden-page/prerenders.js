// Chrome starts no prerender for a hidden page, yet makes a navigation to that address wait for it.

import { queryDeep } from "../dom/flat-tree.js";
import { WHILE_LEASED } from "../runtime/lease.js";

/** Taking a script out withdraws its rules, and putting it back does not run it again. */
function withdrawSpeculationRules() {
  for (const script of document.hidden ? queryDeep("script[type=speculationrules i]") : []) {
    const { parentNode, nextSibling } = script;
    if (!script.textContent?.includes("prerender")) continue;
    script.remove();
    parentNode?.insertBefore(script, nextSibling);
  }
}

export function freeNavigations() {
  addEventListener("beforeunload", withdrawSpeculationRules, WHILE_LEASED);
}
