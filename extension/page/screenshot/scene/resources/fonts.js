// The web fonts of the text in view. A loaded font does not say where it came from, so its rule is looked up.

/** @import { DrawnFont } from "../../../../drawing.js" */
/** @import { Sketch } from "../sketch.js" */

import { askHooks } from "../../../runtime/hook-link.js";
import { baseOfRule, readableRules, supplySheet, unsuppliedSheets } from "./sheets.js";

const FACE_DESCRIPTORS = /** @type {const} */ ([
  ["weight", "font-weight"],
  ["style", "font-style"],
  ["stretch", "font-stretch"],
  ["unicodeRange", "unicode-range"],
  ["featureSettings", "font-feature-settings"],
  ["ascentOverride", "ascent-override"],
  ["descentOverride", "descent-override"],
  ["lineGapOverride", "line-gap-override"],
  ["sizeAdjust", "size-adjust"],
]);
const FONT_SOURCE = /(url|local)\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*?))\s*\)(?:\s*format\(([^)]*)\))?/g;

/** @param {string} family */
function bareFamily(family) {
  return family.replace(/^[\s"']+|[\s"']+$/g, "").toLowerCase();
}

/** @param {FontFace} face */
function faceKey({ family, weight, style, stretch, unicodeRange }) {
  return [bareFamily(family), weight, style, stretch, unicodeRange].join("|");
}

/**
 * The first source that Chrome can use.
 * @param {string} sources
 * @param {string} base
 */
function usableSource(sources, base) {
  const found = [...sources.matchAll(FONT_SOURCE)];
  const file = found.find((it) => it[1] === "url" && !/embedded|svg|\.eot\b/.test(it[5] ?? it[0].slice(-40)));
  if (!file) return found.length > 0 ? sources : undefined;
  return URL.parse(file[2] ?? file[3] ?? file[4], base)?.href;
}

/** Each loaded font with its address, or its `local()` names, or neither. */
function loadedFonts() {
  const faces = [...document.fonts].map((face, index) => ({ face, index }));
  const loaded = faces.filter(({ face }) => face.status === "loaded");
  if (loaded.length === 0) return [];
  /** @type {Map<string, string | undefined>} */
  const declared = new Map();
  for (const rule of readableRules(document)) {
    if (!(rule instanceof CSSFontFaceRule)) continue;
    const read = (/** @type {string} */ name) => rule.style.getPropertyValue(name);
    const given = FACE_DESCRIPTORS.map(([key, name]) => [key, read(name)]).filter(([, value]) => value);
    // A font that is never added is never loaded. This one only puts the descriptors into their usual form.
    const twin = new FontFace(bareFamily(read("font-family")), "local(none)", Object.fromEntries(given));
    declared.set(faceKey(twin), usableSource(read("src"), baseOfRule(rule)));
  }
  const made = askHooks("fontSources");
  return loaded.map(({ face, index }) => {
    const own = typeof made?.[index] === "string" ? usableSource(made[index], document.baseURI) : undefined;
    return { face, url: own ?? declared.get(faceKey(face)) };
  });
}

/** @param {[string, string][]} sheets The address and text of each. */
export function readFontSheets(sheets) {
  for (const [url, text] of sheets) supplySheet(url, text);
  return loadedFonts().every(({ url }) => url) ? [] : unsuppliedSheets();
}

/** @param {Sketch} sketch */
export function fontsOf(sketch) {
  /** @type {DrawnFont[]} */
  const fonts = [];
  const uses = [...sketch.families].map(([list, box]) => ({ names: list.split(",").map(bareFamily), box }));
  for (const { face, url } of loadedFonts()) {
    const family = face.family.replace(/^"|"$/g, "");
    const box = uses.find(({ names }) => names.includes(bareFamily(family)))?.box;
    if (!box) continue;
    const descriptors = Object.fromEntries(
      FACE_DESCRIPTORS.map(([key, name]) => [name, Reflect.get(face, key)]),
    );
    if (url) fonts.push({ family, url, descriptors, box });
    else sketch.gaps.push({ kind: "font", rect: box, name: family });
    if (url && !url.startsWith("local(")) sketch.urls.add(url);
  }
  return fonts;
}
