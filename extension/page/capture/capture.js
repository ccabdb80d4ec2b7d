// One pass over this document's flat tree, without recursion.

import { deepActiveElement, shadowRootOf, wordSet } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { secretFieldValues } from "../dom/secrets.js";
import { noteDeferred } from "../hidden-page/nearness.js";
import { CaptureBuilder } from "./builder.js";
import { caseFacts, controlFacts, controlValue, isBroken, spaceFacts, styleFacts } from "./element-facts.js";
import { FACT, SIGN } from "./facts.js";
import { generatedContentFilter } from "./generated-content.js";
import { currentListeners } from "./listeners.js";
import { measureRows } from "./lists.js";
import { PaintReader } from "./paint.js";
import { editorSigns, textSigns } from "./signs.js";
import { WantedElements } from "./wanted.js";

/** @import { Capture, CaptureRequest } from "../messages.js" */
/** @import { Layer } from "./paint.js" */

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
 */

const FORM_CONTROL_TAGS = wordSet("input textarea select option optgroup progress meter");
const NAMING_TAGS = wordSet("a button summary label legend caption h1 h2 h3 h4 h5 h6");
const NAMING_ROLE = /button|link|heading|tab\b|item|option|checkbox|radio\b|switch|tooltip/;
/** Their children are source or fallback, never drawn. */
const OPAQUE_TAGS = wordSet(
  "script style noscript template textarea iframe frame video audio progress meter",
);
/** Drawn by their parent, without a box of their own. */
const BOXLESS_TAGS = wordSet("option optgroup");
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
const VISIBILITY_OPTIONS = { visibilityProperty: true };

/**
 * @param {CaptureRequest} request
 * @returns {Capture}
 */
export function capture(request) {
  const walk = new CaptureWalk(request);
  const root = document.documentElement;
  if (root) {
    walk.wanted.enterTree(document);
    walk.run(root, -1);
    // A host's children that no slot takes are outside the flat tree.
    for (const element of walk.unreached) walk.run(element, 0);
    walk.measureTextless();
    measureRows(walk.builder, request.measures);
  }
  const { builder, wanted, paint } = walk;
  return { ...builder.finish(wanted), paint: paint.out, tested: wanted.tested, secrets: secretFieldValues() };
}

class CaptureWalk {
  builder = new CaptureBuilder();
  paint = new PaintReader();
  focused = deepActiveElement();
  mayGenerate = generatedContentFilter();
  listening = currentListeners();
  elements = 0;
  /** @type {Map<number, Element>} By index: those whose box matters only if no text turns up in them. */
  textless = new Map();

  /** @param {CaptureRequest} request */
  constructor(request) {
    this.request = request;
    this.wanted = new WantedElements(request);
    this.unreached = new Set(this.wanted.marked);
  }

  /**
   * @param {Element} root
   * @param {number} index Its parent's.
   */
  run(root, index) {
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
      const tag = /** @type {Element} */ (own).localName;
      const shadow = shadowRootOf(element);
      const scope = this.addElement(element, tag, outer, shadow !== null);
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
        if (!scope.editing) builder.addSigns(scope.index, textSigns(scope.style));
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
    for (let outer = /** @type {WalkScope | null} */ (scope); outer && !outer.hasText; outer = outer.outer) {
      outer.hasText = true;
      this.textless.delete(outer.index);
    }
  }

  measureTextless() {
    for (const [index, element] of this.textless) this.builder.addRect(index, element);
  }

  /**
   * Returns the scope for its children, or null if they are not to be walked.
   * @param {Element} element
   * @param {string} tag
   * @param {WalkScope} outer
   * @param {boolean} isHost
   * @returns {WalkScope | null}
   */
  addElement(element, tag, outer, isHost) {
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
    let { below } = outer;
    if (style && !outer.fallback) {
      if (naming && (shadowed || this.mayGenerate(tag, attribute("id"), attribute("class")))) {
        facts |= builder.addGenerated(element);
      }
      if (whole || listens || boxMatters(own, tag, names, facts, outer)) {
        const isPlain =
          !(facts & ~(FACT.BLOCK | FACT.INLINE_BOX)) && !BUTTON_CLASS.test(attribute("class") ?? "");
        if (below && isPlain && !whole && !listens && !OPAQUE_TAGS.has(tag))
          this.textless.set(builder.nodes.length, element);
        else below = builder.addBox(element, facts, style);
      }
      if (facts & FACT.POINTER && !own.firstChild && own.matches(BEFORE_SUBLIST)) facts |= FACT.LEADS_SUBLIST;
    }
    const index = builder.nodes.length;
    if (outer.fallback) builder.boxless.add(index);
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
    };
  }
}

/**
 * @param {Element} element
 * @param {string} tag
 * @param {CSSStyleDeclaration} style
 */
function drawnFacts(element, tag, style) {
  const display = style.display;
  if (display === "none" && tag !== "area") return FACT.UNRENDERED;
  if (element.checkVisibility(VISIBILITY_OPTIONS)) return styleFacts(style, display);
  const isDrawn =
    display === "contents" || tag === "area" || BOXLESS_TAGS.has(tag) || element.checkVisibility();
  if (!isDrawn) return FACT.UNRENDERED;
  return styleFacts(style, display) | (style.visibility === "visible" ? 0 : FACT.INVISIBLE);
}

/** @param {CSSStyleDeclaration} style */
function fallbackFacts(style) {
  if (style.display === "none" || style.visibility !== "visible") return FACT.UNRENDERED;
  return styleFacts(style, style.display) & (FACT.BLOCK | FACT.INLINE_BOX);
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
