// One pass over this document's flat tree, without recursion.

import { deepActiveElement, shadowRootOf, wordSet } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { secretFieldValues } from "../dom/secrets.js";
import { noteDeferred } from "../hidden-page/nearness.js";
import { CaptureBuilder } from "./builder.js";
import {
  BOXLESS_TAGS,
  caseFacts,
  controlFacts,
  controlValue,
  drawnFacts,
  fallbackFacts,
  isBroken,
  spaceFacts,
} from "./element-facts.js";
import { FACT, SIGN } from "./facts.js";
import { generatedContentFilter } from "./generated-content.js";
import { handedDown, noteColumn, rememberBox } from "./kept/boxes.js";
import { MARK } from "./kept/tree.js";
import { currentListeners } from "./listeners.js";
import { measureRows } from "./lists.js";
import { PaintReader } from "./paint.js";
import { editorSigns, textSigns } from "./signs.js";

/** @import { Capture, CaptureRequest } from "../messages.js" */
/** @import { Former, Reuse } from "./kept/reuse.js" */
/** @import { Layer } from "./paint.js" */
/** @import { WantedElements } from "./wanted.js" */

/**
 * What an element hands down to its children.
 * @typedef {object} WalkScope
 * @property {number} index The element's place in the capture.
 * @property {CSSStyleDeclaration | null} style Null if its children are not rendered.
 * @property {number} facts
 * @property {Layer | null} layer Null if it is not drawn, or its parent draws its text.
 * @property {number} caseFacts Read when the first text needs them; -1 until then.
 * @property {number} spaceFacts Likewise.
 * @property {boolean} whole Hidden descendants are wanted too.
 * @property {boolean} naming Descendants may be part of a name, so generated content counts.
 * @property {boolean} editing It is an editor, or in one.
 * @property {boolean} shadowed A shadow root's own style sheets may apply.
 * @property {boolean} fallback It is in a canvas, and so has styles but no box.
 * @property {boolean} below It lies below the viewport.
 * @property {WalkScope | null} outer
 * @property {boolean} hasText Known only below the viewport.
 * @property {boolean} atBreak White space here would not be drawn.
 * @property {Former | null} former Null if nothing in it can be kept from the last capture.
 * @property {Set<number> | null} columns Where the cells begin that have been met in its table.
 */

const FORM_CONTROL_TAGS = wordSet("input textarea select option optgroup progress meter");
const NAMING_TAGS = wordSet("a button summary label legend caption h1 h2 h3 h4 h5 h6");
const NAMING_ROLE = /button|link|heading|tab\b|item|option|checkbox|radio\b|switch|tooltip/;
/** Their children are source or fallback, never drawn. */
const OPAQUE_TAGS = wordSet(
  "script style noscript template textarea iframe frame video audio progress meter",
);
/** They have state that no mutation shows. */
const POLLED_TAGS = wordSet("input textarea select option img video");
/** They move or change their parent by themselves. */
const RESTLESS_TAGS = wordSet("animate animateMotion animateTransform set marquee");
const FRAME_TAGS = wordSet("iframe frame object");
/** Parts of a line, whose own place adds nothing to that of the whole. */
const PART_TAGS = wordSet("span b i u em strong small sub sup code cite abbr time font");
const TEXT_BLOCK_TAGS = wordSet("div p li ul ol dd dt tr th h1 h2 h3 h4 h5 h6");
/** Core takes an element with such a class for a button if it is low enough. */
const BUTTON_CLASS = /btn|button|clickable/;
/** Where a tree puts the icon that expands an item. Core cannot tell: a collapsed list is not captured. */
const BEFORE_SUBLIST = "li > :first-child:has(~ :is(ul, ol))";
const NOT_BLANK = /[^ \t\n\r\f]/;
/** White space that `white-space` decides the fate of. */
const COLLAPSIBLE = /^\s|[\n\t]|\s\s/;

export class CaptureWalk {
  focused = deepActiveElement();
  mayGenerate = generatedContentFilter();
  listening = currentListeners();
  elements = 0;
  /** @type {Map<number, Element>} By index: those whose box matters only if no text turns up in them. */
  textless = new Map();

  /** The nodes that it has read whose state is to be polled. @type {number[]} */
  polled = [];

  /**
   * @param {CaptureRequest} request
   * @param {WantedElements} wanted
   * @param {Reuse | null} reuse
   */
  constructor(request, wanted, reuse) {
    this.request = request;
    this.wanted = wanted;
    this.reuse = reuse;
    this.unreached = new Set(wanted.marked);
    this.builder = new CaptureBuilder(reuse?.old ?? null);
    this.paint = new PaintReader(this.builder.tree);
  }

  /** @returns {Capture} */
  run() {
    const { builder, wanted, paint } = this;
    const root = document.documentElement;
    if (root) {
      wanted.enterTree(document);
      this.walk(root, -1);
      // A host's children that no slot takes are outside the flat tree.
      for (const element of this.unreached) this.walk(element, 0);
      builder.tree.finish();
      for (const [index, element] of this.textless) builder.addRect(index, element);
      measureRows(builder, this.request.measures);
    }
    return {
      ...builder.finish(wanted),
      paint: paint.out,
      tested: wanted.tested,
      secrets: secretFieldValues(),
    };
  }

  /**
   * @param {Element} root
   * @param {number} index Its parent's.
   */
  walk(root, index) {
    const { max_elements, max_characters, hidden } = this.request;
    const style = index < 0 ? getComputedStyle(root) : null;
    /** @type {Node[]} */
    const pending = [root];
    /** @type {WalkScope[]} */
    const scopes = [
      {
        index,
        style,
        facts: 0,
        layer: null,
        caseFacts: -1,
        spaceFacts: -1,
        whole: hidden,
        naming: false,
        editing: false,
        shadowed: false,
        fallback: false,
        below: false,
        outer: null,
        hasText: false,
        atBreak: true,
        former: index < 0 ? (this.reuse?.above() ?? null) : null,
        columns: null,
      },
    ];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const outer = /** @type {WalkScope} */ (scopes.pop());
      if (this.elements >= max_elements || this.builder.characters >= max_characters) {
        this.builder.out.partial = true;
        return;
      }
      const own = native(node);
      const type = own.nodeType;
      if (type === Node.TEXT_NODE) this.addText(/** @type {Text} */ (node), outer);
      if (type !== Node.ELEMENT_NODE) continue;
      const element = /** @type {Element} */ (node);
      const former = outer.former && outer.style ? (this.reuse?.find(element, outer.former) ?? -1) : -1;
      if (former >= 0 && this.keep(element, former, outer)) continue;
      const tag = /** @type {Element} */ (own).localName;
      const shadow = shadowRootOf(element);
      const scope = this.addElement(element, tag, outer, shadow !== null, former);
      if (!scope) continue;
      if (shadow) this.wanted.enterTree(shadow);
      const assigned = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : null;
      if (assigned?.length) {
        for (const child of assigned.reverse()) pending.push(child);
      } else {
        for (let child = (shadow ?? own).lastChild; child; child = native(child).previousSibling)
          pending.push(child);
      }
      if (tag === "details" && !element.hasAttribute("open")) {
        const [summary, closed] = [element.querySelector(":scope > summary"), { ...scope, style: null }];
        while (scopes.length < pending.length)
          scopes.push(pending[scopes.length] === summary ? scope : closed);
      }
      while (scopes.length < pending.length) scopes.push(scope);
    }
  }

  /**
   * Takes an element and all inside it from the last capture, if it is as it was there.
   * @param {Element} element
   * @param {number} from
   * @param {WalkScope} outer
   */
  keep(element, from, outer) {
    const { reuse } = this;
    if (!reuse?.isUntouched(from) || !outer.former) return false;
    const box = native(element).getBoundingClientRect();
    const shift = reuse.shiftOf(from, box, handedDown(outer, box, this.paint.room), outer.former);
    if (!shift) return false;
    this.builder.addCopy(reuse.old, from, outer.index, shift);
    outer.atBreak = (reuse.old.factsOf(from) & FACT.BLOCK) !== 0;
    if (outer.below && !outer.hasText && reuse.old.holds(from, MARK.WORDED)) this.noteText(outer);
    return true;
  }

  /**
   * @param {Text} node
   * @param {WalkScope} scope
   */
  addText(node, scope) {
    if (!scope.style && !scope.whole) return;
    const { builder } = this;
    const text = node.data;
    let facts = FACT.TEXT | (scope.style ? scope.facts & FACT.INVISIBLE : FACT.UNRENDERED);
    if (scope.style && COLLAPSIBLE.test(text)) {
      if (scope.spaceFacts < 0) scope.spaceFacts = spaceFacts(scope.style);
      facts |= scope.spaceFacts;
    }
    const blank = !(facts & FACT.KEEPS_BREAKS) && !NOT_BLANK.test(text);
    if (!text || (blank && scope.atBreak)) return;
    scope.atBreak = false;
    if (scope.style && !blank) {
      if (scope.caseFacts < 0) {
        scope.caseFacts = caseFacts(scope.style);
        if (!scope.editing) builder.addSigns(scope.index, textSigns(scope.style, scope));
      }
      facts |= scope.caseFacts;
    }
    const room = this.request.max_characters - builder.characters;
    if (text.length > room) builder.out.partial = true;
    const string = blank ? builder.intern(" ") : builder.addString(text.slice(0, room));
    if (scope.style && scope.layer && !blank && !(facts & FACT.INVISIBLE))
      this.paint.addText(node, builder.nodes.length, scope.layer);
    builder.addNode(node, scope.index, string, facts);
    if (!scope.below || blank || facts & (FACT.UNRENDERED | FACT.INVISIBLE) || !text.trim()) return;
    builder.tree.mark(builder.nodes.length - 1, MARK.WORDED);
    this.noteText(scope);
  }

  /** @param {WalkScope} scope */
  noteText(scope) {
    for (let outer = /** @type {WalkScope | null} */ (scope); outer && !outer.hasText; outer = outer.outer) {
      outer.hasText = true;
      this.textless.delete(outer.index);
    }
  }

  /**
   * Returns the scope for its children, or null if they are not to be walked.
   * @param {Element} element
   * @param {string} tag
   * @param {WalkScope} outer
   * @param {boolean} isHost
   * @param {number} former Its place in the last capture, or -1.
   * @returns {WalkScope | null}
   */
  addElement(element, tag, outer, isHost, former) {
    const { builder } = this;
    const own = native(element);
    const isWanted = this.wanted.whole.has(element);
    let style = outer.style && getComputedStyle(element);
    let facts = style
      ? outer.fallback
        ? fallbackFacts(style)
        : drawnFacts(own, tag, style)
      : FACT.UNRENDERED;
    if (facts & FACT.UNRENDERED) style = null;
    // An SVG title names its parent.
    const whole = outer.whole || isWanted || (tag === "title" && element instanceof SVGElement);
    if (!style && !whole && outer.index >= 0 && !this.wanted.onPath.has(element)) return null;

    this.elements++;
    if (element === this.focused) facts |= FACT.FOCUSED;
    if (isWanted && this.unreached.delete(element)) facts |= FACT.MARKED;
    const isBlock = (facts & FACT.BLOCK) !== 0;
    if (style) outer.atBreak = isBlock;
    const names = own.getAttributeNames();
    builder.addAttributes(own, names);
    if (facts & (FACT.FIXED | FACT.ABSOLUTE) && own.matches(":modal, :popover-open")) facts |= FACT.TOP_LAYER;
    if (FORM_CONTROL_TAGS.has(tag)) {
      facts |= controlFacts(element);
      const value = controlValue(element, facts);
      if (value !== null) builder.addAttribute("value", value.slice(0, this.request.max_characters));
    } else if (tag === "button" && element.matches(":disabled")) facts |= FACT.DISABLED;
    else if (FRAME_TAGS.has(tag)) builder.addFrame(element, style);
    else if (tag === "dialog" && element.matches(":modal")) facts |= FACT.MODAL;
    else if (element instanceof HTMLImageElement && isBroken(element)) facts |= FACT.BROKEN;
    else if (tag === "body" && document.designMode === "on") builder.addAttribute("contenteditable", "");

    if (names.includes("inert")) facts |= FACT.INERT;

    const attribute = (/** @type {string} */ name) => (names.includes(name) ? own.getAttribute(name) : null);
    const naming =
      outer.naming ||
      (isWanted && tag !== "html" && tag !== "body") ||
      NAMING_TAGS.has(tag) ||
      (facts & FACT.POINTER) !== 0 ||
      (names.includes("role") && NAMING_ROLE.test(attribute("role") ?? ""));
    const shadowed = outer.shadowed || isHost;
    const listens = this.listening.has(element) && tag !== "button" && !names.includes("href");
    const index = builder.nodes.length;
    let { below } = outer;
    let box = null;
    if (style && !outer.fallback) {
      if (this.request.keeps && facts & (below ? FACT.BLOCK : FACT.BLOCK | FACT.INLINE_BOX)) {
        box = own.getBoundingClientRect();
        rememberBox(builder.tree, index, box, handedDown(outer, box, this.paint.room));
        if (tag === "td" || tag === "th") noteColumn(builder.tree, index, box, outer.columns);
      }
      if (naming && (shadowed || this.mayGenerate(tag, attribute("id"), attribute("class")))) {
        facts |= builder.addGenerated(element);
      }
      if (whole || listens || boxMatters(own, tag, names, facts, outer)) {
        const isPlain =
          !(facts & ~(FACT.BLOCK | FACT.INLINE_BOX)) && !BUTTON_CLASS.test(attribute("class") ?? "");
        if (below && isPlain && !whole && !listens && !OPAQUE_TAGS.has(tag))
          this.textless.set(index, element);
        else below = builder.addBox(element, facts, style, box);
      }
      if (facts & FACT.POINTER && !own.firstChild && own.matches(BEFORE_SUBLIST)) facts |= FACT.LEADS_SUBLIST;
    }
    if (outer.fallback) builder.tree.mark(index, MARK.BOXLESS);
    if (POLLED_TAGS.has(tag)) builder.tree.mark(index, MARK.POLLED);
    else if (RESTLESS_TAGS.has(tag)) builder.tree.mark(index, MARK.VOLATILE);
    builder.addNode(element, outer.index, builder.intern(tag), facts);
    if (listens) builder.addSigns(index, SIGN.LISTENS);
    const isEditor =
      (names.includes("contenteditable") || tag === "body") &&
      /** @type {HTMLElement} */ (own).isContentEditable;
    const editing = outer.editing || isEditor;
    if (style && editing) builder.addSigns(index, editorSigns(element, tag, style, isEditor));
    const skipping = (isBlock && style?.contentVisibility) || "visible";
    noteDeferred(element, tag, skipping);
    const layer =
      style && !outer.fallback && !BOXLESS_TAGS.has(tag)
        ? this.paint.addElement(element, index, style, facts, outer.layer, skipping)
        : null;
    if (layer && FRAME_TAGS.has(tag)) this.paint.inks.addFrame(index, layer);
    if (layer) layer.box = box;
    if (builder.tree.marksOf(index) & MARK.POLLED) this.polled.push(index);

    if (OPAQUE_TAGS.has(tag)) return null;
    // Bare words in a canvas are for browsers that have none.
    if ((tag === "canvas" && !own.firstElementChild) || skipping === "hidden") style = null;
    return {
      index,
      style,
      facts,
      layer: tag === "canvas" ? null : layer,
      caseFacts: -1,
      spaceFacts: -1,
      whole,
      naming,
      editing,
      shadowed,
      fallback: outer.fallback || tag === "canvas",
      below,
      outer,
      hasText: false,
      atBreak: isBlock,
      former:
        former >= 0 && style && outer.former
          ? (this.reuse?.enter(former, box, style, outer.former) ?? null)
          : null,
      columns: tag === "table" ? new Set() : outer.columns,
    };
  }
}

/**
 * An element without a recorded box counts as being where its parent is. Otherwise the box serves to judge
 * whether something without a role is a control, which must not depend on how the page is scrolled.
 * @param {Element} element
 * @param {string} tag
 * @param {string[]} names Of its attributes.
 * @param {number} facts
 * @param {WalkScope} outer
 */
function boxMatters(element, tag, names, facts, outer) {
  const flow = facts & ~(FACT.BLOCK | FACT.INLINE_BOX);
  const isWidget = tag === "button" || (tag === "a" && names.includes("href"));
  if (isWidget) return !outer.below || (flow & ~FACT.POINTER) !== 0;
  if (element.firstChild === null) return !(tag === "br" && outer.below);
  if (PART_TAGS.has(tag) && facts === (outer.facts & FACT.POINTER)) return names.includes("role");
  return flow !== 0 || names.length > 0 || !(tag === "td" || (outer.below && TEXT_BLOCK_TAGS.has(tag)));
}
