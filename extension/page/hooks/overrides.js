// Makes `navigator` say what `emulate` asked for. See `Overrides::for_hooks` in core.

import { hooks, onAsk, onModeChange, tellProbe, wrap, wrapped } from "./probe-link.js";

/**
 * @typedef {object} Overrides
 * @property {string | null} [userAgent]
 * @property {string[] | null} [languages]
 * @property {boolean | null} [mobile]
 * @property {number | null} [touchPoints]
 * @property {boolean} [bodies]
 */

/** @type {Overrides} */
export let overrides = {};

const PLATFORMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Linux armv81",
  Windows: "Win32",
  Macintosh: "MacIntel",
};
const POINTER_QUERY = /\(\s*(?:any-)?(?:pointer|hover)\s*:\s*(\w+)\s*\)/g;

let isNavigatorHooked = false;
let hasOwnTouchHandler = false;

export function hookOverrides() {
  onAsk("override", applyOverrides);
  onModeChange(() => hooks.engaged || applyOverrides({}));
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const header = entry?.serverTiming?.findLast(({ name }) => name === "lendtab-overrides");
  try {
    if (header && hooks.early) applyOverrides(JSON.parse(header.description));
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
}

function hookNavigator() {
  isNavigatorHooked = true;
  overrideGetters(Navigator.prototype, {
    userAgent: () => overrides.userAgent,
    appVersion: () => overrides.userAgent?.replace(/^Mozilla\//, ""),
    platform: () => Object.entries(PLATFORMS).find(([word]) => overrides.userAgent?.includes(word))?.[1],
    language: () => overrides.languages?.[0],
    languages: () => overrides.languages,
    maxTouchPoints: () => overrides.touchPoints,
  });
  overrideGetters(Reflect.get(window, "NavigatorUAData")?.prototype ?? {}, {
    mobile: () => overrides.mobile,
    brands: () => overrides.userAgent && [],
    platform: () => overrides.userAgent && "",
  });
  wrap(window, "matchMedia", (call, args) => {
    if (!overrides.touchPoints || typeof args[0] !== "string") return call(...args);
    const answer = (/** @type {string} */ feature, /** @type {string} */ value) =>
      value === (feature.includes("pointer") ? "coarse" : "none") ? "(width >= 0px)" : "(width < 0px)";
    return call(args[0].replace(POINTER_QUERY, answer));
  });
}

/**
 * @param {object} owner
 * @param {Record<string, () => unknown>} values Where one gives nothing, the browser's own value stands.
 */
function overrideGetters(owner, values) {
  for (const [name, value] of Object.entries(values)) {
    const native = Object.getOwnPropertyDescriptor(owner, name)?.get;
    if (!native) continue;
    const get = wrapped(native, (call) => {
      // The probe withdraws us on hearing this, if the extension has gone.
      tellProbe("present");
      return value() ?? call();
    });
    Object.defineProperty(owner, name, { get: /** @type {() => unknown} */ (get) });
  }
}
