// Tells the probe of changes to styles and trees that no mutation shows, so that it does not keep a stale capture.

import { applyTo, defineProperty, descriptorOf, SavedSet } from "../shared/builtins.js";
import { emulatedMedia } from "../shared/media/queries.js";
import { globalAtStart } from "../shared/realm.js";
import { onEveryRoot } from "./hidden-page/roots.js";
import { hooks, onAsk, wrap, wrapped } from "./probe-link.js";

/** A script that has taken more rules than this is only reading the older ones. */
const MAX_HELD_RULES = 200;
/** A sheet's own `insertRule` is left alone: the probe counts its rules. @type {[string, string[]][]} */
const EDITING_METHODS = [
  ["CSSStyleSheet", ["deleteRule", "removeRule", "replace", "replaceSync"]],
  ["CSSGroupingRule", ["insertRule", "deleteRule"]],
  ["CSSStyleRule", ["insertRule", "deleteRule"]],
  ["MediaList", ["appendMedium", "deleteMedium"]],
  ["CSS", ["registerProperty"]],
];

export function trackStyleEdits() {
  const styleOf = /** @type {Function} */ (descriptorOf(CSSStyleRule.prototype, "style")?.get);
  let [edits, heldCount] = [0, 0];
  /** The rules whose declarations a script has taken, and may write to unseen. @type {Set<CSSStyleRule>} */
  const held = new SavedSet();
  /** @type {Parameters<typeof wrap>[2]} */
  const counted = (call, args) => {
    edits++;
    return call(...args);
  };
  /** @type {Parameters<typeof wrap>[2]} */
  const holding = (call, _, rule) => {
    const declarations = call();
    if (!held.has(rule)) heldCount++;
    held.delete(rule);
    held.add(rule);
    for (const oldest of held) {
      if (heldCount <= MAX_HELD_RULES) break;
      held.delete(oldest);
      heldCount--;
      edits++;
    }
    return declarations;
  };
  /** @type {(name: string, part: "get" | "set", around: typeof counted) => void} */
  const wrapRule = (name, part, around) => {
    const native = descriptorOf(CSSStyleRule.prototype, name)?.[part];
    if (native) defineProperty(CSSStyleRule.prototype, name, { [part]: wrapped(native, around) });
  };
  for (const [name, methods] of EDITING_METHODS) {
    const owner = globalAtStart(/** @type {any} */ (name));
    for (const method of methods) wrap(owner.prototype ?? owner, method, counted);
  }
  wrapRule("style", "get", holding);
  wrapRule("styleMap", "get", holding);
  wrapRule("style", "set", counted);
  wrapRule("selectorText", "set", counted);
  // One that is made for an element outside the page comes with a mutation.
  onEveryRoot((root) => {
    if (root.isConnected) edits++;
  });
  onAsk("styleEdits", () => {
    let text = `${edits} ${emulatedMedia.rewrites}`;
    for (const rule of held) text += applyTo(styleOf, rule, []).cssText;
    return [hooks.early, text];
  });
}
