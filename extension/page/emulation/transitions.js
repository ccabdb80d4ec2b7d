// A page that fades from light to dark would be read, and pictured, halfway.

import { allRoots } from "../dom/flat-tree.js";

/** Makes a change of styles, and ends the transitions that it starts. @param {() => void} change */
export function withoutTransitions(change) {
  const roots = allRoots();
  const transitions = () =>
    roots.flatMap((root) => root.getAnimations()).filter((it) => it instanceof CSSTransition);
  const earlier = new Set(transitions());
  change();
  for (const transition of transitions()) if (!earlier.has(transition)) transition.finish();
}
