// What a pointer would hit.

import { isLayerOf } from "./canvas-layers.js";
import { selfAndAncestors, shadowRootOf } from "./flat-tree.js";
import { native } from "./native.js";

/**
 * The element that a real pointer would hit at this point.
 * @param {{ x: number, y: number }} point
 */
export function deepElementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let root = hit && shadowRootOf(hit); hit && root; root = shadowRootOf(hit)) {
    // Over slotted text the topmost answer is the host again.
    const inner = root.elementsFromPoint(x, y).find((element) => native(element).getRootNode() === root);
    if (!inner) break;
    hit = inner;
  }
  return hit;
}

/**
 * Whether a pointer on `hit` counts as being on `surface`.
 * @param {Element | null} hit
 * @param {Element} surface
 */
export function isHitOn(hit, surface) {
  const around = selfAndAncestors(hit);
  if (around.some((it) => it === surface || (it instanceof HTMLLabelElement && it.control === surface)))
    return true;
  if (hit && surface instanceof HTMLCanvasElement && isLayerOf(hit, surface)) return true;
  // A caption that lets the pointer through to its button.
  const passesOn = getComputedStyle(surface).pointerEvents === "none";
  return (
    passesOn &&
    hit !== document.documentElement &&
    hit !== document.body &&
    selfAndAncestors(surface)
      .slice(1, 4)
      .some((it) => it === hit)
  );
}
