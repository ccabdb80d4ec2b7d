// Makes the page's styles and `matchMedia` follow the emulated media features, from before its first script.

import { applyTo, defineProperty, descriptorOf, listenOn, silenceEvent } from "../../shared/builtins.js";
import { emulatedMedia, emulatedQuery } from "../../shared/media/queries.js";
import {
  catchUpWithStyles,
  emulateMedia,
  followRoot,
  restyleRule,
  restyleSheet,
  restyleSheetsOf,
} from "../../shared/media/restyle.js";
import { afterPromise, toJson } from "../../shared/plain.js";
import { announceEmulatedQueries, matchPageMedia } from "../hidden-page/frame-events.js";
import { knownRoots, onEveryRoot } from "../hidden-page/roots.js";
import { tellProbe, wrap, wrapped } from "../probe-link.js";

let featuresInForce = "{}";
let isMediaHooked = false;
let isPageLeaving = false;

/** @param {Record<string, string>} features */
export function overrideMedia(features) {
  if (toJson(features) === featuresInForce) return;
  featuresInForce = toJson(features);
  if (!isMediaHooked) hookMediaFeatures();
  emulateMedia(features, knownRoots());
  // We withdraw from a page that is being left, which must not take that for a change of preference.
  if (!isPageLeaving) announceEmulatedQueries();
}

function hookMediaFeatures() {
  isMediaHooked = true;
  onEveryRoot(followRoot);
  hookQueryLists();
  hookSheetEdits();
  listenOn(window, "pagehide", () => (isPageLeaving = true), true);
  const comeBack = () => {
    if (isPageLeaving) announceEmulatedQueries();
    isPageLeaving = false;
  };
  listenOn(window, "pageshow", comeBack, true);
}

function hookQueryLists() {
  const native = /** @type {Function} */ (descriptorOf(MediaQueryList.prototype, "matches")?.get);
  const get = wrapped(native, (call, _, list) => {
    if (emulatedQuery(list.media) === list.media) return call();
    // The probe withdraws us on hearing this, if the extension has gone.
    tellProbe("present");
    return applyTo(native, matchPageMedia(emulatedQuery(list.media)), []);
  });
  defineProperty(MediaQueryList.prototype, "matches", { get });
  wrap(window, "matchMedia", (call, args) => {
    const list = call(...args);
    const isEmulated = () => emulatedQuery(list.media) !== list.media;
    // The browser's own events go by the real preference.
    if (isEmulated()) listenOn(list, "change", (it) => it.isTrusted && isEmulated() && silenceEvent(it));
    return list;
  });
}

function hookSheetEdits() {
  for (const { prototype } of [CSSStyleSheet, CSSGroupingRule, CSSStyleRule]) {
    wrap(prototype, "insertRule", (call, args, owner) => {
      const index = call(...args);
      if (emulatedMedia.isOn) restyleRule(owner.cssRules[index]);
      return index;
    });
  }
  for (const method of ["replace", "replaceSync"]) {
    wrap(CSSStyleSheet.prototype, method, (call, args, sheet) => {
      const promise = call(...args);
      const restyle = () => emulatedMedia.isOn && restyleSheet(sheet, true);
      if (promise) afterPromise(promise, restyle, () => {});
      else restyle();
      return promise;
    });
  }
  for (const { prototype } of [Document, ShadowRoot]) {
    const native = /** @type {Function} */ (descriptorOf(prototype, "adoptedStyleSheets")?.set);
    const set = wrapped(native, (call, args, root) => {
      call(...args);
      if (emulatedMedia.isOn) restyleSheetsOf(root);
    });
    defineProperty(prototype, "adoptedStyleSheets", { set });
  }
  wrap(window, "getComputedStyle", (call, args) => {
    if (emulatedMedia.isOn) catchUpWithStyles();
    return call(...args);
  });
}
