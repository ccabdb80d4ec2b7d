// The hidden elements that a capture must not pass over: those asked for, and those that name others.

import { flatParent } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { elementFor } from "../dom/refs.js";
import { selectMasked } from "./selectors.js";

/** @import { CaptureRequest, Relation, TestedAttribute } from "../messages.js" */

export const REFERRING = "label,[aria-labelledby],[aria-owns],[aria-activedescendant]";

export class WantedElements {
  /** @type {Set<Element>} Captured with all that is inside them. */
  whole = new Set();
  /** @type {Set<Element>} Their ancestors. */
  onPath = new Set();
  /** @type {Set<Element>} The selector's matches. */
  marked = new Set();
  /** @type {[Relation, Element, Element][]} */
  relations = [];
  /** @type {string | null} */
  selectorError = null;
  /** @type {TestedAttribute[]} */
  tested = [];
  /** @type {Set<Document | ShadowRoot>} Those that have been entered. */
  trees = new Set();

  /** @param {CaptureRequest} request */
  constructor(request) {
    try {
      if (request.selector !== null) {
        const { matches, tested } = selectMasked(request.selector);
        this.marked = new Set(matches);
        this.tested = [...tested.values()];
      }
    } catch {
      this.selectorError = "it is not valid CSS";
    }
    for (const element of this.marked) this.add(element);
    for (const element of request.refs.map(elementFor)) if (element) this.add(element);
  }

  /** @param {Element} element */
  add(element) {
    this.whole.add(element);
    for (let up = flatParent(element); up && !this.onPath.has(up); up = flatParent(up)) this.onPath.add(up);
  }

  /**
   * Notes the references within one tree, before it is walked.
   * @param {Document | ShadowRoot} root
   * @param {Iterable<Element>} [referring] What matches `REFERRING` in it, if that is known.
   */
  enterTree(root, referring) {
    if (this.trees.has(root)) return;
    this.trees.add(root);
    for (const element of referring ?? root.querySelectorAll(REFERRING)) {
      const control = element instanceof HTMLLabelElement ? element.control : null;
      if (control) {
        this.relations.push(["label", control, element]);
        this.add(element);
        this.add(control);
      }
      for (const label of native(element).ariaLabelledByElements ?? []) {
        this.relations.push(["labelled_by", element, label]);
        this.add(label);
      }
      for (const id of native(element).getAttribute("aria-owns")?.split(/\s+/) ?? []) {
        const owned = root.getElementById(id);
        if (owned) this.relations.push(["owns", element, owned]);
      }
      const active = native(element).ariaActiveDescendantElement;
      if (active) this.relations.push(["active", element, active]);
    }
  }
}
