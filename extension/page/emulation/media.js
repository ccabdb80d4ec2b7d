// The probe's part in emulating media features. The hooks come first, but can reach neither a style sheet of another
// origin nor a closed shadow root that is older than they are.

import { allRoots, queryDeep } from "../dom/flat-tree.js";
import { askHooks } from "../runtime/hook-link.js";
import { lease, WHILE_LEASED } from "../runtime/lease.js";
import { emulatedMedia, hasBothSchemes } from "../shared/media/queries.js";
import { emulateMedia, followRoot, onRestyled } from "../shared/media/restyle.js";
import { awaitedSheets, forgetForeignSheets, standInForSheets, unreadSheets } from "./foreign-sheets.js";
import { withoutTransitions } from "./transitions.js";

/** @typedef {{ media?: Record<string, string>, mobile?: boolean | null }} MediaOverrides */

let followedMedia = "{}";
/** A phone's scroll bar takes no room from the page. @type {CSSStyleSheet | undefined} */
let scrollBarSheet;

/**
 * @param {MediaOverrides} overrides
 * @param {() => void} [tellHooks]
 */
export function followMedia({ media = {}, mobile }, tellHooks = () => {}) {
  hideScrollBar(!!mobile && window === top);
  if (JSON.stringify(media) === followedMedia) return tellHooks();
  followedMedia = JSON.stringify(media);
  withoutTransitions(() => {
    tellHooks();
    emulateMedia(media, allRoots());
    if (!emulatedMedia.isOn) forgetForeignSheets();
  });
}

/** @param {boolean} wanted */
function hideScrollBar(wanted) {
  if (!wanted && !scrollBarSheet) return;
  const sheet = scrollBarSheet ?? new CSSStyleSheet();
  const at = document.adoptedStyleSheets.indexOf(sheet);
  if (!scrollBarSheet) sheet.replaceSync(":root { scrollbar-width: none !important }");
  if (wanted && at < 0) document.adoptedStyleSheets.push(sheet);
  if (!wanted && at >= 0) document.adoptedStyleSheets.splice(at, 1);
  scrollBarSheet = wanted ? sheet : undefined;
}

export async function mediaGaps() {
  await awaitedSheets();
  const hasScheme = !!emulatedMedia.values["PREFERS-COLOR-SCHEME"];
  const tops = [document.documentElement, document.body].filter((it) => it);
  const images = /** @type {HTMLImageElement[]} */ (hasScheme ? queryDeep("img") : []);
  return {
    unread_sheets: unreadSheets(),
    keeps_scheme: hasScheme && tops.some((it) => hasBothSchemes(getComputedStyle(it).colorScheme)),
    has_earlier_listeners: askHooks("work")?.early !== true && document.scripts.length > 0,
    shows_svg_files: images.some((it) => /\.svg($|[?#])/i.test(it.currentSrc)),
  };
}

onRestyled((root) => {
  standInForSheets(root);
  // The page may have put its own sheets in the place of ours.
  if (root === document) hideScrollBar(!!scrollBarSheet);
});

// The parser makes shadow roots of which nobody hears.
addEventListener(
  "DOMContentLoaded",
  () => emulatedMedia.isOn && allRoots().forEach(followRoot),
  WHILE_LEASED,
);
// A page in the back/forward cache would miss the end of its lease.
addEventListener("pagehide", (event) => event.isTrusted && event.persisted && followMedia({}), WHILE_LEASED);
lease.signal.addEventListener("abort", () => followMedia({}));
