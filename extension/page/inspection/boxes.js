// Where an element or a text is drawn.

import { native } from "../dom/native.js";

/**
 * None for a node that has gone, or is not drawn.
 * @param {Node | undefined} node
 */
export function drawnBox(node) {
  if (!(node instanceof Element || node instanceof Text) || !native(node).isConnected) return null;
  const range = new Range();
  if (node instanceof Text) range.selectNodeContents(node);
  const box = (node instanceof Text ? range : native(node)).getBoundingClientRect();
  return box.width > 0 ? box : null;
}
