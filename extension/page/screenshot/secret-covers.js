// Paints over secret fields for the moment of a capture. An animation does it, which changes no markup and no layout.

import { queryDeep } from "../dom/flat-tree.js";
import { isSecret } from "../dom/secrets.js";
import { lease } from "../runtime/lease.js";

const COVER_COLOUR = "rgb(128, 128, 128)";
/** Longer than any capture. If the worker dies, the covers end by themselves. */
const COVER_MS = 15_000;

/** @type {Animation[]} */
const secretCovers = [];

/**
 * Gives the number of fields that are covered, or null if the page's `!important` styles keep one bare.
 * @param {boolean} wanted
 */
export function coverSecrets(wanted) {
  for (const cover of secretCovers.splice(0)) cover.cancel();
  if (!wanted) return 0;
  const fields = /** @type {HTMLInputElement[]} */ (queryDeep("input, textarea")).filter(
    (field) => isSecret(field) && field.value !== "" && field.checkVisibility(),
  );
  if (fields.every(coverField)) return fields.length;
  coverSecrets(false);
  return null;
}

lease.signal.addEventListener("abort", () => coverSecrets(false));

/**
 * An outline is drawn over the text and its selection, and under whatever lies over the field.
 * @param {HTMLElement} field
 */
function coverField(field) {
  const reach = Math.ceil(Math.min(field.offsetWidth, field.offsetHeight) / 2);
  const outline = {
    outlineStyle: "solid",
    outlineColor: COVER_COLOUR,
    outlineWidth: `${reach}px`,
    outlineOffset: `${-reach}px`,
  };
  // The text goes too, as round corners keep an outline from reaching all of it.
  const unseen = { webkitTextFillColor: "rgba(0, 0, 0, 0)", textShadow: "none" };
  return takesStyle(field, { ...outline, ...unseen }) || takesStyle(field, { opacity: "0" });
}

/**
 * @param {HTMLElement} field
 * @param {Record<string, string>} style
 */
function takesStyle(field, style) {
  secretCovers.push(field.animate([style, style], COVER_MS));
  const computed = /** @type {any} */ (getComputedStyle(field));
  return Object.entries(style).every(([name, value]) => computed[name] === value);
}
