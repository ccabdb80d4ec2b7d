// Makes `navigator` say what `emulate` asked for. See `Overrides::for_hooks` in core.

import { defineProperty, descriptorOf, firstMatch, ownKeys, parseJson } from "../shared/builtins.js";
import { replaced } from "../shared/plain.js";
import { overrideMedia } from "./emulation/media.js";
import { seemOffline } from "./mocks/offline.js";
import { hooks, markOnResponse, onAsk, onModeChange, tellProbe, wrapped } from "./probe-link.js";

/**
 * @typedef {object} Overrides
 * @property {string | null} [userAgent]
 * @property {string[] | null} [languages]
 * @property {boolean | null} [mobile]
 * @property {number | null} [touchPoints]
 * @property {Record<string, string>} [media]
 * @property {boolean} [offline]
 * @property {boolean} [bodies]
 */

/** @type {Overrides} */
export let overrides = {};

/** @type {Record<string, string>} */
const PLATFORMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Linux armv81",
  Windows: "Win32",
  Macintosh: "MacIntel",
};
const PLATFORM_WORD = /iPhone|iPad|Android|Windows|Macintosh/;

let isNavigatorHooked = false;
let hasOwnTouchHandler = false;

export function hookOverrides() {
  onAsk("override", applyOverrides);
  onModeChange(() => hooks.engaged || applyOverrides({}));
  const header = hooks.early && markOnResponse("lendtab-overrides");
  try {
    if (header) applyOverrides(parseJson(header.description));
  } catch {
    // The site sent a header of that name itself.
  }
}

/** @param {Overrides} given */
function applyOverrides(given) {
  overrides = { ...given };
  const { userAgent, languages, mobile, touchPoints } = overrides;
  if (!isNavigatorHooked && (userAgent ?? languages ?? mobile ?? touchPoints ?? null) !== null)
    hookNavigator();
  // Scripts test for touch by looking for this property.
  if (touchPoints && !("ontouchstart" in window)) {
    hasOwnTouchHandler = Reflect.set(window, "ontouchstart", null);
  } else if (!touchPoints && hasOwnTouchHandler) {
    hasOwnTouchHandler = !Reflect.deleteProperty(window, "ontouchstart");
  }
  overrideMedia(overrides.media ?? {});
  seemOffline(overrides.offline === true);
}

function hookNavigator() {
  isNavigatorHooked = true;
  overrideGetters(Navigator.prototype, {
    userAgent: () => overrides.userAgent,
    appVersion: () => overrides.userAgent && replaced(overrides.userAgent, /^Mozilla\//g, () => ""),
    platform: () => PLATFORMS[firstMatch(PLATFORM_WORD, overrides.userAgent ?? "")?.[0] ?? ""],
    language: () => overrides.languages?.[0],
    languages: () => overrides.languages,
    maxTouchPoints: () => overrides.touchPoints,
  });
  overrideGetters(Reflect.get(window, "NavigatorUAData")?.prototype ?? {}, {
    mobile: () => overrides.mobile,
    brands: () => overrides.userAgent && [],
    platform: () => overrides.userAgent && "",
  });
}

/**
 * @param {object} owner
 * @param {Record<string, () => unknown>} values Where one gives nothing, the browser's own value stands.
 */
function overrideGetters(owner, values) {
  for (const name of ownKeys(values)) {
    const native = descriptorOf(owner, name)?.get;
    if (!native) continue;
    const get = wrapped(native, (call) => {
      // The probe withdraws us on hearing this, if the extension has gone.
      tellProbe("present");
      return values[name]() ?? call();
    });
    defineProperty(owner, name, { get });
  }
}
