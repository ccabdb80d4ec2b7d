// Chrome turns a space beside an edit into a no-break space, which would change text that nobody asked to change.

/** @import { TextMap } from "./text-map.js" */

import { lease } from "../../runtime/lease.js";
import { mapText, pointAt } from "./text-map.js";

let spaceGuard = new AbortController();

export function stopGuardingSpaces() {
  spaceGuard.abort();
}

/**
 * The place in the DOM of a character, if it is this one.
 * @param {TextMap} map
 * @param {number} offset
 * @param {string} character
 */
function placeOf(map, offset, character) {
  const [node, at = 0] = (map.text[offset] === " " && pointAt(map, offset, false)) || [];
  return node instanceof Text && node.data[at] === character ? { node, at } : null;
}

/**
 * Keeps the spaces on both sides of a stretch through the next edit. They are put back before the page reads them.
 * @param {Element} editor
 * @param {number} start
 * @param {number} end
 */
export function guardSpaces(editor, start, end) {
  stopGuardingSpaces();
  spaceGuard = new AbortController();
  const before = mapText(editor);
  const [left, right] = [placeOf(before, start - 1, " "), placeOf(before, end, " ")];
  const restore = () => {
    const now = mapText(editor);
    const offsets = [left && start - 1, right && end + now.text.length - before.text.length];
    for (const offset of offsets) {
      // Anywhere else, an ordinary space would not be drawn.
      if (!offset || !/^\S \S/.test(now.text.slice(offset - 1, offset + 2))) continue;
      const place = placeOf(now, offset, "\u00a0");
      if (!place) continue;
      const { anchorNode, anchorOffset, focusNode, focusOffset } = /** @type {Selection} */ (getSelection());
      place.node.replaceData(place.at, 1, " ");
      if (anchorNode && focusNode)
        getSelection()?.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
    }
  };
  const signal = AbortSignal.any([spaceGuard.signal, lease.signal]);
  // An editor that deletes by itself sends no `input`.
  for (const name of left || right ? ["input", "keyup"] : [])
    addEventListener(name, restore, { capture: true, signal });
}
