// Which parts of the flat tree must be read again, given what has happened to it.

import { flatParent, selfAndAncestors, shadowRootOf } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";

/** @import { SelectorReach } from "./selector-reach.js" */

/** The browser's own styles ignore these, and no pseudo-class follows them. */
const INERT_ATTRIBUTE = /^(class|id|title|role|tabindex|aria-.*|data-.*)$/;
/** Our markers stand for pseudo-classes. See act/common/css-states.js. */
const STATE_MARKER = /^data-lendtab-(hover|focus|focus-within)$/;
/** What the other attributes may decide, beside being tested themselves. */
const ATTRIBUTE_PSEUDOS = ":link :any-link :enabled :disabled :required :optional :read- :lang :dir".split(
  " ",
);

export class Changes {
  /** Elements that are read again with all that is inside them. @type {Set<Element>} */
  restyled = new Set();
  /** Elements that are read again themselves: each that has changed, and its ancestors. @type {Set<Node>} */
  path = new Set();
  /** @type {Set<Node>} */
  rearranged = new Set();
  /** The elements whose `:has()` has been doubted. @type {Set<Element>} */
  anchors = new Set();
  /** Nothing can be kept. */
  isTotal = false;
  /** An attribute, or more of the tree than a text, has changed. */
  isMarkupChanged = false;
  /** Something has scrolled, loaded or been resized. */
  hasMoved = false;

  /** @param {SelectorReach} reach */
  constructor(reach) {
    this.reach = reach;
  }

  /** @param {Element | null} element */
  touch(element) {
    for (let at = element; at && !this.path.has(at); at = flatParent(at)) this.path.add(at);
  }

  /** @param {Element} element */
  restyle(element) {
    this.restyled.add(element);
    this.touch(element);
  }

  /** @param {MutationRecord} record */
  addMutation(record) {
    const { type, target, oldValue, addedNodes, removedNodes } = record;
    if (!native(target).isConnected) return;
    if (type === "attributes") return this.addAttribute(/** @type {Element} */ (target), record);
    const parent = type === "childList" ? target : native(target).parentNode;
    this.isTotal ||= parent === document;
    if (this.isTotal) return;
    const element = parent instanceof ShadowRoot ? parent.host : /** @type {Element} */ (parent);
    this.touch(element);
    // Its text may be drawn in a slot.
    if (shadowRootOf(element)) this.restyle(element);
    const isText = (/** @type {Node} */ node) => node instanceof Text && node.length > 0;
    const areTexts = (/** @type {NodeList} */ nodes) => nodes.length > 0 && [...nodes].every(isText);
    // No selector can tell one text from another.
    if (type === "childList" ? areTexts(addedNodes) && areTexts(removedNodes) : oldValue && isText(target))
      return;
    for (const node of addedNodes) if (node instanceof Element) this.restyled.add(node);
    if (parent) this.rearrange(parent, element);
  }

  /**
   * @param {Node} parent Its children have changed.
   * @param {Element} element Itself, or its host.
   */
  rearrange(parent, element) {
    if (this.rearranged.has(parent)) return;
    this.rearranged.add(parent);
    this.isMarkupChanged = true;
    this.isTotal ||= this.reach.isUnknown;
    // A slot that comes or goes moves other nodes, and a legend or summary counts only as the first.
    const root = native(parent).getRootNode();
    if (root instanceof ShadowRoot) this.restyle(root.host);
    if (native(element).matches("fieldset, details, select, optgroup, picture")) this.restyle(element);
    if (this.reach.isAsked(element, ":empty")) this.addFeatures(element, [":empty"]);
    this.restyleChildren(parent);
    this.restyleAnchors(element);
  }

  /**
   * @param {Element} element
   * @param {MutationRecord} record
   */
  addAttribute(element, { attributeName, oldValue }) {
    const name = attributeName ?? "";
    const value = native(element).getAttribute(name);
    if (value === oldValue && value !== null) return;
    this.touch(element);
    this.isMarkupChanged = true;
    const marked = STATE_MARKER.exec(name)?.[1];
    if (marked) return this.addState(element, `:${marked}`);
    const features = [`[${CSS.escape(name)}`, `|${CSS.escape(name)}`];
    if (name === "class" || name === "id") {
      const [old, now] = [oldValue, value].map(
        (it) => new Set(name === "id" ? [it ?? ""] : it?.split(/\s+/)),
      );
      for (const token of [...old, ...now]) {
        if (token && old.has(token) !== now.has(token))
          features.push((name === "id" ? "#" : ".") + CSS.escape(token));
      }
    }
    const isInert = INERT_ATTRIBUTE.test(name) && document.compatMode === "CSS1Compat";
    if (!isInert) this.restyle(element);
    if (name === "slot" || (name === "name" && element instanceof HTMLSlotElement)) this.isTotal = true;
    if (!isInert && name !== "style") features.push(...ATTRIBUTE_PSEUDOS);
    this.addFeatures(element, features);
  }

  /**
   * @param {Element} element It has begun or ceased to match.
   * @param {string} pseudo
   */
  addState(element, pseudo) {
    if (this.reach.isUnknown || this.reach.isAsked(element, pseudo)) this.addFeatures(element, [pseudo]);
  }

  /**
   * @param {Element} element
   * @param {string[]} features What selectors could test that is no longer as it was.
   */
  addFeatures(element, features) {
    const { reach } = this;
    this.isTotal ||= reach.isUnknown;
    if (this.isTotal || !reach.tests(features)) return;
    this.restyle(element);
    const parent = native(element).parentNode;
    if (parent && reach.testsForSiblings(features)) this.restyleChildren(parent);
    if (reach.testsForAnchors(features)) this.restyleAnchors(element);
  }

  /**
   * Those that a selector may reach by way of their siblings.
   * @param {Node} parent
   */
  restyleChildren(parent) {
    if (!this.reach.tests(["+ ", "~ ", ":nth-", ":first-", ":last-", ":only-"])) return;
    for (const child of native(/** @type {Element} */ (parent)).children)
      if (!this.restyled.has(child) && this.reach.followsSiblings(child)) this.restyle(child);
  }

  /**
   * Those whose `:has()` could look at this element.
   * @param {Element} element
   */
  restyleAnchors(element) {
    const { reach } = this;
    if (!reach.tests([":has("])) return;
    const looksAside = /[+~] /.test(reach.linesWith(":has("));
    const around = selfAndAncestors(element);
    const beside = looksAside ? around.flatMap((it) => [...native(it).children]) : [];
    for (const anchor of [...around, ...beside]) {
      if (this.anchors.has(anchor)) continue;
      this.anchors.add(anchor);
      if (reach.isAsked(anchor, ":has(")) this.addFeatures(anchor, [":has("]);
    }
  }
}
