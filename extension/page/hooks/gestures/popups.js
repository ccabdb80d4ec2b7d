// Where the browser blocks the popups of the agent's clicks, this has the worker open each address in a tab.

import { asString, firstMatch, listenOn, lowerCase, pathOfEvent, tagOf } from "../../shared/builtins.js";
import { callNode, filtered, mapped, nodeProperty } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { hooks, onAsk, tellProbe, wrap } from "../probe-link.js";
import { hasActivation, isPersonsDoing } from "./whose.js";

const PopupUrl = globalAtStart("URL");
const PopupFields = globalAtStart("FormData");
const PopupQuery = globalAtStart("URLSearchParams");

let areBlocked = false;
let isPopupTaken = false;

/**
 * Whether the worker will open it.
 * @param {unknown} address None for what a tab cannot be given, such as a form's body.
 */
function offerPopup(address) {
  const url = address ? PopupUrl.parse(asString(address), nodeProperty(document, "baseURI")) : null;
  isPopupTaken = false;
  tellProbe("popup", url?.href ?? null);
  return isPopupTaken;
}

/**
 * Gives what the page gets for its window, if the worker will open a tab for it.
 * @param {unknown} address
 * @param {unknown} target
 */
export function replacePopup(address, target) {
  if (!areBlocked || !address || !namesNewWindow(asString(target || "_blank"))) return null;
  const nothing = () => {};
  const standIn = { closed: false, focus: nothing, blur: nothing, close: nothing, postMessage: nothing };
  return offerPopup(address) ? standIn : null;
}

/** @param {string} given */
function namesNewWindow(given) {
  const target = given || callNode(document, "querySelector", "base[target]")?.getAttribute("target") || "";
  if (target === "" || target[0] === "_") return lowerCase(target) === "_blank";
  for (let view = /** @type {any} */ (window); ; view = view.parent) {
    try {
      if (view[target]?.window || view.name === target) return false;
    } catch {
      // A window of another origin shows only the names of its frames.
    }
    if (view === view.parent) return true;
  }
}

/** @param {any} event */
function takeOverLink(event) {
  const isLink = (/** @type {any} */ it) => it.href && firstMatch(/Anchor|Area/, tagOf(it));
  const link = /** @type {any} */ (filtered(pathOfEvent(event), isLink, 1)[0]);
  if (!link || link.hasAttribute("download") || link.isContentEditable || event.button === 2) return;
  if (firstMatch(/^https?:/, link.href) && namesNewWindow(link.target) && offerPopup(link.href))
    event.preventDefault();
}

/**
 * @param {HTMLFormElement} form
 * @param {any} [submitter]
 */
function takeOverForm(form, submitter) {
  /** @param {string} name */
  const setting = (name) =>
    submitter?.getAttribute(`form${name}`) ?? callNode(form, "getAttribute", name) ?? "";
  const method = lowerCase(setting("method"));
  if (method === "dialog" || !namesNewWindow(setting("target"))) return false;
  const url = method === "post" ? null : PopupUrl.parse(setting("action"), nodeProperty(document, "baseURI"));
  if (url) {
    const fields = mapped(new PopupFields(form, submitter), ([name, it]) => [
      name,
      /** @type {any} */ (it).name ?? it,
    ]);
    url.search = `${new PopupQuery(fields)}`;
  }
  return offerPopup(url);
}

function isBlockable() {
  return hooks.engaged && !hasActivation() && !isPersonsDoing();
}

export function hookPopups() {
  onAsk("popupTaken", () => {
    isPopupTaken = true;
  });
  onAsk("popupsBlocked", () => {
    if (areBlocked) return;
    areBlocked = true;
    hookOpeners();
  });
}

function hookOpeners() {
  /** @type {(on: EventTarget, type: string, takeOver: (event: any) => void) => void} */
  const listenLast = (on, type, takeOver) =>
    listenOn(on, type, (event) => !event.defaultPrevented && isBlockable() && takeOver(event), {
      once: true,
    });
  // Added while the event is on its way down, these come after the page's own.
  listenOn(
    window,
    "click",
    (click) => listenLast(window, "click", (event) => event === click && takeOverLink(event)),
    true,
  );
  listenOn(
    window,
    "submit",
    (submit) =>
      listenLast(window, "submit", (event) => {
        if (event === submit && takeOverForm(event.target, event.submitter)) event.preventDefault();
      }),
    true,
  );
  // In an inline handler, a bare `open` is this one.
  wrap(Document.prototype, "open", (call, args) => {
    const opened = call(...args);
    return args.length < 3 || opened || !isBlockable() ? opened : replacePopup(args[0], args[1]);
  });
  // The click of a link that is in no document reaches no window.
  wrap(HTMLElement.prototype, "click", (call, args, self) => {
    if (tagOf(self) === "[object HTMLAnchorElement]" && !self.isConnected)
      listenLast(self, "click", takeOverLink);
    return call(...args);
  });
  wrap(HTMLFormElement.prototype, "submit", (call, args, self) =>
    isBlockable() && takeOverForm(self) ? undefined : call(...args),
  );
}
