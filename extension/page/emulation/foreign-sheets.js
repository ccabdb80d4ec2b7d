// A style sheet of another origin can be neither read nor edited. If it asks for an emulated feature, it is muted,
// and a copy that the worker has fetched stands in for it.

import { workerSleep } from "../runtime/clock.js";
import { reportToWorker } from "../runtime/reports.js";
import { mediaOf } from "../shared/media/lists.js";
import { emulatedMedia, emulatedQuery } from "../shared/media/queries.js";
import { restyleMediaList, restyleSheet, rulesIfReadable } from "../shared/media/restyle.js";
import { withoutTransitions } from "./transitions.js";

const MUTED_MEDIA = "not all";
const MAX_IMPORT_DEPTH = 4;
/** The worker gives a fetch less. This is for a worker that has died. */
const SHEETS_TIMEOUT_MS = 4000;
/** A page that removes a copy this often will go on doing so. */
const MAX_PLACINGS = 20;
const CSS_STRING = `"(?:\\\\.|[^"\\\\\\n])*"|'(?:\\\\.|[^'\\\\\\n])*'`;
const CSS_URL = `url\\(\\s*(?:${CSS_STRING}|[^"')]*)\\s*\\)`;
/** Comments and strings are matched too, so that what they hold is passed over. */
const CSS_ADDRESS = new RegExp(
  `/\\*[^]*?\\*/|@import\\s*(${CSS_URL}|${CSS_STRING})([^;]*);|(${CSS_URL})|((?:image-set\\(|\\dx,)\\s*)(${CSS_STRING})|${CSS_STRING}`,
  "gi",
);
const IMPORT_TERMS = /^\s*(?:layer(?:\(([^)]*)\)|()))?\s*(?:supports\(((?:[^()]|\([^()]*\))*)\))?(.*)$/is;

/**
 * @typedef {object} StandIn
 * @property {HTMLStyleElement} copy
 * @property {string} media The sheet's own, from before it was muted.
 * @property {Node} root
 * @property {number} placings
 */

/** By address: null if it cannot be fetched, undefined until the worker answers. @type {Map<string, string | null | undefined>} */
const foreignTexts = new Map();
/** The same, with whole addresses and with what they import. @type {Map<string, string>} */
const flatTexts = new Map();
/** @type {Map<CSSStyleSheet, StandIn>} */
const standIns = new Map();
/** The trees that lack a text. @type {Set<Document | ShadowRoot>} */
const waitingRoots = new Set();
/** @type {PromiseWithResolvers<void> | undefined} */
let sheetsArrival;

/** A promise, as long as sheets are on their way. */
export function awaitedSheets() {
  return (
    sheetsArrival &&
    Promise.race([sheetsArrival.promise, workerSleep(SHEETS_TIMEOUT_MS).then(giveUpOnSheets)])
  );
}

function giveUpOnSheets() {
  supplySheets([...foreignTexts].filter(([, text]) => text === undefined).map(([url]) => [url, null]));
}

export function unreadSheets() {
  return [...foreignTexts].filter(([, text]) => text === null).map(([url]) => url);
}

/** @param {[string, string | null][]} sheets */
export function supplySheets(sheets) {
  for (const [url, text] of sheets) foreignTexts.set(url, text);
  if (waitingRoots.size > 0) withoutTransitions(() => [...waitingRoots].forEach(standInForSheets));
  if ([...foreignTexts.values()].includes(undefined)) return;
  sheetsArrival?.resolve();
  sheetsArrival = undefined;
}

/**
 * @param {string} css
 * @param {{ layer?: string | null, supports?: string | null, media: string }} terms
 */
function underTerms(css, { layer, supports, media }) {
  const layered = typeof layer === "string" ? `@layer ${layer} {\n${css}\n}` : css;
  const supported = supports ? `@supports (${supports}) {\n${layered}\n}` : layered;
  return media.trim() ? `@media ${media} {\n${supported}\n}` : supported;
}

/**
 * Undefined while some of it has yet to be fetched.
 * @param {string} url
 * @param {Set<string>} lacking Takes those addresses.
 * @returns {string | undefined}
 */
function flatText(url, lacking, depth = 0) {
  if (flatTexts.has(url)) return flatTexts.get(url);
  const text = foreignTexts.get(url);
  if (text === undefined) return void lacking.add(url);
  /** @param {string} written */
  const whole = (written) => {
    const address = written.replace(/^url\(\s*|\s*\)$/gi, "").replace(/^["']|["']$/g, "");
    return /^(#|data:|$)/.test(address) ? undefined : URL.parse(address, url)?.href;
  };
  let isWhole = true;
  const flat = (text ?? "").replace(CSS_ADDRESS, (found, imported, terms, address, lead, inSet) => {
    if (!imported) {
      const href = (address ?? inSet) && whole(address ?? inSet);
      return href ? `${lead ?? ""}url(${JSON.stringify(href)})` : found;
    }
    const href = whole(imported);
    const inner = href && depth < MAX_IMPORT_DEPTH ? flatText(href, lacking, depth + 1) : "";
    isWhole &&= inner !== undefined;
    const [, named, unnamed, supports, media] = IMPORT_TERMS.exec(terms) ?? [];
    return underTerms(inner ?? "", { layer: named ?? unnamed, supports, media });
  });
  if (isWhole) flatTexts.set(url, flat);
  return isWhole ? flat : undefined;
}

/** @param {CSSStyleSheet} sheet */
function mediaListOf(sheet) {
  return mediaOf(/** @type {CSSImportRule | null} */ (sheet.ownerRule) ?? sheet);
}

/**
 * The sheet, or those that it imports, if they cannot be read. Each comes with the way to put a text in its place.
 * @param {CSSStyleSheet} sheet
 * @param {(css: string) => string} outer
 * @returns {Generator<[CSSStyleSheet, string, (css: string) => string]>}
 */
function* foreignSheetsIn(sheet, outer) {
  const stated = mediaListOf(sheet).mediaText;
  const media = (stated === MUTED_MEDIA ? standIns.get(sheet)?.media : undefined) ?? stated;
  const rule = /** @type {CSSImportRule | null} */ (sheet.ownerRule);
  const terms = { layer: rule?.layerName, supports: rule?.supportsText, media };
  const inPlace = (/** @type {string} */ css) => outer(underTerms(css, terms));
  const rules = rulesIfReadable(sheet);
  if (!rules) return yield [sheet, media, inPlace];
  // A copy comes before these, and must not change the order of the layers.
  let layers = "";
  for (const first of rules) {
    if (first instanceof CSSLayerStatementRule) layers += first.cssText;
    else if (!(first instanceof CSSImportRule)) break;
    else if (first.styleSheet) yield* foreignSheetsIn(first.styleSheet, (css) => inPlace(layers + css));
  }
}

/** Whether a text has anything to rewrite, by the values that it was judged with. @type {WeakMap<object, Map<string, boolean>>} */
const judgedTexts = new WeakMap();

/**
 * @param {string} url
 * @param {string} text
 */
function isAffected(url, text) {
  const judged = judgedTexts.get(emulatedMedia.values) ?? new Map();
  const choosesScheme = () => !!emulatedMedia.values["PREFERS-COLOR-SCHEME"] && text.includes("color-scheme");
  if (!judged.has(url)) judged.set(url, choosesScheme() || emulatedQuery(text) !== text);
  judgedTexts.set(emulatedMedia.values, judged);
  return judged.get(url);
}

/** Brings a tree's copies in line with its sheets. @param {Document | ShadowRoot} root */
export function standInForSheets(root) {
  /** @type {Set<string>} */
  const lacking = new Set();
  const replacedSheets = new Set();
  for (const top of emulatedMedia.isOn ? [...root.styleSheets] : []) {
    for (const [sheet, media, inPlace] of top.disabled ? [] : foreignSheetsIn(top, (css) => css)) {
      const text = sheet.href ? flatText(sheet.href, lacking) : undefined;
      if (!text || !isAffected(sheet.href ?? "", text)) continue;
      const standIn = standIns.get(sheet) ?? {
        copy: document.createElement("style"),
        media,
        root,
        placings: 0,
      };
      standIns.set(sheet, Object.assign(standIn, { media }));
      if (place(standIn, inPlace(text), /** @type {Element} */ (top.ownerNode))) replacedSheets.add(sheet);
      else foreignTexts.set(sheet.href ?? "", null);
    }
  }
  for (const [sheet, standIn] of standIns) {
    if (standIn.root !== root) continue;
    if (!replacedSheets.has(sheet)) dropStandIn(sheet, standIn);
    else if (mediaListOf(sheet).mediaText !== MUTED_MEDIA) mediaListOf(sheet).mediaText = MUTED_MEDIA;
  }
  if (lacking.size > 0) waitingRoots.add(root);
  else waitingRoots.delete(root);
  askForSheets([...lacking].filter((url) => !foreignTexts.has(url)));
}

/**
 * @param {StandIn} standIn
 * @param {string} css
 * @param {Element} owner
 */
function place(standIn, css, owner) {
  const { copy } = standIn;
  if (copy.textContent !== css) copy.textContent = css;
  if (!copy.isConnected && standIn.placings++ < MAX_PLACINGS) owner.before(copy);
  if (copy.sheet) restyleSheet(copy.sheet);
  return !!copy.sheet;
}

/**
 * @param {CSSStyleSheet} sheet
 * @param {StandIn} standIn
 */
function dropStandIn(sheet, { copy, media, placings }) {
  if (placings <= MAX_PLACINGS) standIns.delete(sheet);
  copy.remove();
  const list = mediaListOf(sheet);
  if (list.mediaText === MUTED_MEDIA) list.mediaText = media;
  restyleMediaList(list);
}

/** @param {string[]} urls */
function askForSheets(urls) {
  if (urls.length === 0) return;
  for (const url of urls) foreignTexts.set(url, undefined);
  sheetsArrival ??= Promise.withResolvers();
  reportToWorker({ ForeignSheets: urls });
}

/** A sheet may have been edited since it was fetched. */
export function forgetForeignSheets() {
  for (const [sheet, standIn] of standIns) dropStandIn(sheet, standIn);
  for (const known of [standIns, foreignTexts, flatTexts, waitingRoots]) known.clear();
  supplySheets([]);
}
