// Answers about an element that only the page's own world can give.

import { pathOfEvent } from "../../shared/builtins.js";
import { passed } from "../../shared/realm.js";
import { onAsk } from "../probe-link.js";
import { FRAMEWORKS } from "./frameworks.js";

export function serveElements() {
  onAsk("passElement", (_, event) => {
    passed.element = pathOfEvent(event)[0];
    return true;
  });
  onAsk("lineage", (/** @type {boolean} */ isAncestor, event) => {
    const path = pathOfEvent(event);
    for (const node of path) {
      for (const { framework, authorsOf } of FRAMEWORKS) {
        const authors = authorsOf(node);
        if (authors) return { framework, authors, of_ancestor: isAncestor || node !== path[0] };
      }
    }
    return {};
  });
}
