// Rewrites media queries and colour schemes so that they answer as `emulate` asks.
//
// A rewritten text still holds the original. So rewriting again changes nothing, and the hooks and the probe, which
// each run a copy of this, can undo each other's work.

import { firstMatch, ownKeys, upperCase } from "../builtins.js";
import { allMatches, replaced } from "../plain.js";

const FEATURE_QUERY =
  /\(\s*(prefers-color-scheme|prefers-reduced-motion|(?:any-)?(?:pointer|hover))\s*(?::\s*([\w-]+)\s*)?\)/gi;
const FORCED_QUERY = /\((\([^()]*\)) (?:or \(width >= 0px\)|and \(width < 0px\))\)/g;
const FALSE_VALUE = /^(NONE|NO-PREFERENCE)$/;
/** The browser passes over a scheme that it does not know. */
const MUTED_SCHEME = /\blendtab-(day|night)\b/g;
const LIGHT_SCHEME = /\blight\b/gi;
const DARK_SCHEME = /\bdark\b/gi;

export const emulatedMedia = {
  /** By feature, both in capitals. @type {Record<string, string | undefined>} */
  values: /** @type {any} */ ({ __proto__: null }),
  isOn: false,
  /** How many styles have been rewritten, which no mutation shows. */
  rewrites: 0,
};

/** @param {Record<string, string>} features */
export function setMediaValues(features) {
  emulatedMedia.values = /** @type {any} */ ({ __proto__: null });
  for (const name of ownKeys(features)) emulatedMedia.values[upperCase(name)] = upperCase(features[name]);
  emulatedMedia.isOn = ownKeys(features).length > 0;
}

/** Whether a text asks for a feature that can be emulated. @param {string} text */
export function mayBeEmulated(text) {
  return allMatches(FEATURE_QUERY, text).length > 0;
}

/** @param {string} text */
export function emulatedQuery(text) {
  const original = replaced(text, FORCED_QUERY, (match) => match[1]);
  return replaced(original, FEATURE_QUERY, ({ 0: query, 1: feature, 2: asked }) => {
    const value = emulatedMedia.values[upperCase(feature)];
    if (!value) return query;
    const holds = asked ? upperCase(asked) === value : !firstMatch(FALSE_VALUE, value);
    return holds ? `(${query} or (width >= 0px))` : `(${query} and (width < 0px))`;
  });
}

/** Whether a `color-scheme` leaves the choice to the browser. @param {string} schemes */
export function hasBothSchemes(schemes) {
  return allMatches(LIGHT_SCHEME, schemes).length > 0 && allMatches(DARK_SCHEME, schemes).length > 0;
}

/** @param {string} schemes A value of `color-scheme`. */
export function emulatedSchemes(schemes) {
  const original = replaced(schemes, MUTED_SCHEME, (match) => (match[1] === "day" ? "light" : "dark"));
  const wanted = emulatedMedia.values["PREFERS-COLOR-SCHEME"];
  if (!wanted || !hasBothSchemes(original)) return original;
  return wanted === "DARK"
    ? replaced(original, LIGHT_SCHEME, () => "lendtab-day")
    : replaced(original, DARK_SCHEME, () => "lendtab-night");
}
