// What is asked of one element beyond its capture: its styles, its component, and the element itself for a script.

import { selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { askHooks } from "../runtime/hook-link.js";

/** Well over what the hooks send. Only a forged answer is longer. */
const MAX_LINEAGE_CHARS = 50_000;

/** @param {[number, string[]]} request */
export function computedStyles([ref, properties]) {
  const element = elementFor(ref);
  if (!element) return null;
  const style = getComputedStyle(element);
  const known = properties.filter((name) => CSS.supports(name, "initial"));
  return Object.fromEntries(known.map((name) => [name, style.getPropertyValue(name)]));
}

/**
 * Whether the page's own scripts can reach it. A closed root may be another extension's.
 * @returns {boolean}
 * @param {Element} element
 */
function isOpenToPage(element) {
  const root = native(element).getRootNode();
  return !(root instanceof ShadowRoot) || (root.mode === "open" && isOpenToPage(root.host));
}

/** @param {number} ref */
export function lineageOf(ref) {
  const element = elementFor(ref);
  if (!element) return null;
  const reachable = selfAndAncestors(element).find(isOpenToPage);
  const json = JSON.stringify(askHooks("lineage", reachable !== element, reachable) ?? {});
  return json.length <= MAX_LINEAGE_CHARS ? json : "";
}

/** @param {number} ref */
export function passElement(ref) {
  const element = elementFor(ref);
  if (!element) return null;
  try {
    void window.top?.document;
  } catch {
    return "other_origin";
  }
  if (!isOpenToPage(element)) return "closed_root";
  return askHooks("passElement", null, element) === true ? "done" : "no_hooks";
}
