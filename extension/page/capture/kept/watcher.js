// Finds out what has happened to the document since a capture: by its mutations, and by comparing what they do not show.

import { deepActiveElement } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { sheetEdits, sheetStates, sheetsOf } from "../../dom/style-sheets.js";
import { canvasColour } from "../ink.js";
import { Changes } from "./changes.js";
import { ALWAYS_POLLED, SelectorReach } from "./selector-reach.js";

/** After this many, or this many batches of them, watching stops. That bounds what it costs a busy page. */
const [MAX_MUTATIONS, MAX_BATCHES] = [1000, 60];
const EVERY_MUTATION = {
  subtree: true,
  childList: true,
  attributeOldValue: true,
  characterDataOldValue: true,
};
const PREFERENCES = [
  "prefers-color-scheme: dark",
  "prefers-reduced-motion",
  "prefers-contrast",
  "forced-colors",
  "hover",
  "pointer: fine",
  "display-mode: browser",
];

/** What asks for a picture that takes up room once it has come, with no event or state to show for it. */
const SILENT_LOADERS = /^(css|use|image|input|object|embed)$/;

export class Watcher {
  /** @type {Set<Document | ShadowRoot>} */
  roots = new Set();
  /** Null once watching has stopped. @type {MutationRecord[] | null} */
  records = [];
  batches = 0;
  ending = new AbortController();
  observer = new MutationObserver((records) => this.note(records));
  /** @type {unknown[]} */
  conditions = [];
  /** @type {SelectorReach | null} */
  reach = null;
  /** The polled selectors that each element matches. @type {Map<Element, string[]>} */
  states = new Map();
  /** How far each has got. @type {Map<Animation, string>} */
  animations = new Map();
  /** @type {Element | null} */
  focused = null;
  scroll = "";
  /** By selector and tree, for as long as only texts change. @type {Map<string, Map<Node, Element[]>>} */
  matches = new Map();

  /**
   * @param {Document | ShadowRoot} root
   * @param {string} selector One that nothing begins to match without a mutation.
   */
  query(root, selector) {
    const byRoot = this.matches.get(selector) ?? new Map();
    this.matches.set(selector, byRoot);
    if (!byRoot.has(root)) byRoot.set(root, [...root.querySelectorAll(selector)]);
    return /** @type {Element[]} */ (byRoot.get(root));
  }

  loads = new PerformanceObserver((list) => this.noteLoads(list.getEntries()));

  constructor() {
    this.loads.observe({ type: "resource" });
  }

  /** @param {PerformanceEntry[]} entries */
  noteLoads(entries) {
    const loads = /** @type {PerformanceResourceTiming[]} */ (entries);
    if (loads.some((it) => SILENT_LOADERS.test(it.initiatorType))) this.stop();
  }

  /** @param {MutationRecord[]} records */
  note(records) {
    const isFew =
      ++this.batches <= MAX_BATCHES && (this.records?.length ?? 0) + records.length <= MAX_MUTATIONS;
    if (isFew) this.records?.push(...records);
    else this.stop();
  }

  stop() {
    this.observer.disconnect();
    this.loads.disconnect();
    this.ending.abort();
    this.records = null;
  }

  /**
   * Takes in the trees that a capture has just gone through.
   * @param {Iterable<Document | ShadowRoot>} roots
   */
  watch(roots) {
    const added = [...roots].filter((root) => !this.roots.has(root));
    for (const root of added) {
      this.roots.add(root);
      this.observer.observe(root, EVERY_MUTATION);
      // A script fills such slots without a mutation.
      if (root instanceof ShadowRoot && root.slotAssignment === "manual")
        root.addEventListener("slotchange", () => this.stop(), { signal: this.ending.signal });
    }
    if (added.length === 0) return;
    this.haveConditionsChanged();
    this.compare(new Changes(/** @type {SelectorReach} */ (this.reach)));
  }

  /** What has changed since this was last asked, or null if that may be anything. */
  takeChanges() {
    this.note(this.observer.takeRecords());
    this.noteLoads(this.loads.takeRecords());
    this.batches = 0;
    if (!this.records || this.haveConditionsChanged() || !this.reach) return null;
    const changes = new Changes(this.reach);
    for (const record of this.records.splice(0)) if (!changes.isTotal) changes.addMutation(record);
    if (changes.isMarkupChanged) this.matches.clear();
    this.compare(changes);
    for (const root of this.roots) if (!root.isConnected) this.roots.delete(root);
    return changes.isTotal ? null : changes;
  }

  /** Whether anything differs that every element's styles, addresses or size may depend on. */
  haveConditionsChanged() {
    const sheets = sheetsOf(this.roots);
    const conditions = [
      ...[sheetEdits(sheets), ...sheetStates(sheets)],
      ...[innerWidth, innerHeight, devicePixelRatio, canvasColour()],
      ...[document.baseURI, document.hidden, document.designMode, document.fullscreenElement],
      ...PREFERENCES.map((it) => matchMedia(`(${it})`).matches),
      ...Array.from(document.fonts, (font) => font.status),
    ];
    const old = this.conditions;
    if (old.length === conditions.length && old.every((it, index) => it === conditions[index])) return false;
    [this.conditions, this.reach] = [conditions, new SelectorReach(sheets)];
    return true;
  }

  /** @param {Changes} changes */
  compare(changes) {
    const focused = deepActiveElement();
    if (focused !== this.focused) for (const element of [focused, this.focused]) changes.touch(element);
    changes.hasMoved = this.scroll !== `${scrollX} ${scrollY}`;
    [this.focused, this.scroll] = [focused, `${scrollX} ${scrollY}`];
    this.compareStates(changes);
    this.compareAnimations(changes);
  }

  /** @param {Changes} changes */
  compareStates(changes) {
    const [used, old] = [changes.reach.states, this.states];
    const polled = [...new Set([...ALWAYS_POLLED, ...used])];
    this.states = new Map();
    for (const root of this.roots) {
      const others = used.length > 0 ? root.querySelectorAll(used.join()) : [];
      for (const element of [...this.query(root, "[popover], :not(:defined)"), ...others]) {
        const matched = polled.filter((it) => native(element).matches(it));
        this.states.set(element, matched);
      }
    }
    for (const element of new Set([...old.keys(), ...this.states.keys()])) {
      const [before, now] = [old.get(element) ?? [], this.states.get(element) ?? []];
      for (const state of polled.filter((it) => before.includes(it) !== now.includes(it))) {
        if (state === ":popover-open" || state === ":not(:defined)") changes.restyle(element);
        changes.addState(element, state === ":not(:defined)" ? ":defined" : state);
      }
    }
  }

  /** @param {Changes} changes */
  compareAnimations(changes) {
    const old = this.animations;
    const all = [...this.roots].flatMap((root) => root.getAnimations());
    this.animations = new Map(all.map((it) => [it, `${it.playState} ${it.currentTime}`]));
    for (const animation of new Set([...old.keys(), ...all])) {
      const { effect, playState } = animation;
      const isStill = playState !== "running" && old.get(animation) === this.animations.get(animation);
      if (!isStill && effect instanceof KeyframeEffect && effect.target) changes.restyle(effect.target);
    }
  }
}
