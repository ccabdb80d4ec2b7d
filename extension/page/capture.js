// One pass over this document's flat tree, written as columns of numbers and a table of strings.

import { deepActiveElement, flatParent, queryDeep, shadowOf } from "./dom.js";
import { controlFacts, controlValue, scrollRange, styleFacts, textFacts } from "./element-facts.js";
import { FACT } from "./facts.js";
import { elementFor, keepCapture, refOf } from "./refs.js";

/** @import { Capture, CaptureRequest, Relation } from "./messages.js" */

/**
 * What an element hands down to its children.
 * @typedef {object} WalkScope
 * @property {number} index The element's place in the capture.
 * @property {CSSStyleDeclaration | null} style Null if its children are not rendered.
 * @property {number} facts
 * @property {number} textFacts Read when the first text needs them.
 * @property {boolean} whole Hidden descendants are wanted too.
 * @property {boolean} naming Descendants may be part of a name, so generated content counts.
 * @property {boolean} atBreak White space here would not be drawn.
 */

const wordSet = (/** @type {string} */ words) => new Set(words.split(" "));
const KEPT_ATTRIBUTES = wordSet(
  "id class role type name title alt placeholder label tabindex contenteditable draggable required readonly " +
    "multiple size min max list open inert scope colspan rowspan start href xlink:href src data-value " +
    "data-placeholder data-testid data-icon data-tooltip onclick ondblclick onmousedown onmouseup " +
    "onpointerdown ng-click data-ng-click x-on:click @click wire:click hx-get hx-post data-action jsaction",
);
const FORM_CONTROL_TAGS = wordSet("input textarea select option optgroup button fieldset progress meter");
const NAMING_TAGS = wordSet("a button summary label legend caption h1 h2 h3 h4 h5 h6");
/** Their children are source or fallback, never drawn. */
const OPAQUE_TAGS = wordSet("script style noscript template textarea iframe frame video audio progress meter");
/** Drawn by their parent, without a box of their own. */
const BOXLESS_TAGS = wordSet("option optgroup area");
const LONGEST_URL = 2000;
const NOT_BLANK = /[^ \t\n\r\f]/;

/**
 * @param {CaptureRequest} request
 * @returns {Capture}
 */
export function capture(request) {
  const walk = new CaptureWalk(request);
  const root = document.documentElement;
  if (root) {
    walk.enterTree(document);
    walk.run(root, -1);
    // A host's children that no slot takes are outside the flat tree.
    for (const element of walk.marked) if (!walk.indexes.has(element)) walk.run(element, 0);
  }
  return walk.finish();
}

/**
 * The place of `child` in `parent.frames`, which leaves out frames in shadow roots.
 * @param {Window} parent
 * @param {Window | null} child
 */
function frameIndex(parent, child) {
  for (let index = 0; index < parent.length; index++) if (parent[index] === child) return index;
  return null;
}

class CaptureWalk {
  /** @param {CaptureRequest} request */
  constructor(request) {
    this.request = request;
    const scroller = document.scrollingElement ?? document.documentElement;
    const most = (/** @type {number} */ whole, /** @type {number} */ shown) => Math.max(0, whole - shown);
    /** @type {Capture} */
    this.out = {
      id: 0,
      url: location.href,
      title: document.title,
      viewport: [innerWidth, innerHeight],
      scroll: [
        Math.round(scrollX),
        Math.round(scrollY),
        most(scroller?.scrollWidth ?? 0, innerWidth),
        most(scroller?.scrollHeight ?? 0, innerHeight),
      ],
      index_in_parent: parent === window ? null : frameIndex(parent, window),
      partial: false,
      selector_error: null,
      strings: [],
      nodes: [],
      boxes: [],
      attributes: [],
      refs: [],
      relations: [],
      scrollers: [],
      frames: [],
      hits: [],
    };
    /** @type {Node[]} */
    this.nodes = [];
    /** @type {Map<Element, number>} */
    this.indexes = new Map();
    /** @type {Map<string, number>} */
    this.interned = new Map();
    /** @type {[Relation, Element, Element][]} */
    this.relations = [];
    /** @type {Set<Element>} Captured with all that is inside, hidden or not. */
    this.wanted = new Set();
    /** @type {Set<Element>} Their ancestors. */
    this.onPath = new Set();
    /** @type {Set<Element>} */
    this.marked = new Set();
    this.characters = 0;
    this.mayHaveOverlay = false;
    this.focused = deepActiveElement();
    this.markRequested();
  }

  markRequested() {
    try {
      if (this.request.selector !== null) this.marked = new Set(queryDeep(this.request.selector));
    } catch (error) {
      this.out.selector_error = error instanceof Error ? error.message : String(error);
    }
    for (const element of this.marked) this.want(element);
    for (const element of this.request.refs.map(elementFor)) if (element) this.want(element);
  }

  /** @param {Element} element */
  want(element) {
    this.wanted.add(element);
    for (let up = flatParent(element); up && !this.onPath.has(up); up = flatParent(up)) this.onPath.add(up);
  }

  /**
   * Notes the references within one tree, since they can lead to hidden elements.
   * @param {Document | ShadowRoot} root
   */
  enterTree(root) {
    const referring = "label,[aria-labelledby],[aria-owns],[aria-activedescendant]";
    for (const element of root.querySelectorAll(referring)) {
      if (element instanceof HTMLLabelElement && element.control) {
        this.relations.push(["label", element.control, element]);
        this.want(element);
        this.want(element.control);
      }
      for (const label of element.ariaLabelledByElements ?? []) {
        this.relations.push(["labelled_by", element, label]);
        this.want(label);
      }
      for (const id of element.getAttribute("aria-owns")?.split(/\s+/) ?? []) {
        const owned = root.getElementById(id);
        if (owned) this.relations.push(["owns", element, owned]);
      }
      const active = element.ariaActiveDescendantElement;
      if (active) this.relations.push(["active", element, active]);
    }
  }

  /** @param {string} text */
  intern(text) {
    let index = this.interned.get(text);
    if (index === undefined) {
      index = this.out.strings.push(text) - 1;
      this.interned.set(text, index);
    }
    return index;
  }

  /**
   * @param {Element} root
   * @param {number} parentIndex
   */
  run(root, parentIndex) {
    const style = parentIndex < 0 ? getComputedStyle(root) : null;
    const whole = this.request.hidden;
    /** @type {Node[]} */
    const pending = [root];
    /** @type {WalkScope[]} */
    const scopes = [{ index: parentIndex, style, facts: 0, textFacts: 0, whole, naming: false, atBreak: true }];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const outer = /** @type {WalkScope} */ (scopes.pop());
      if (this.indexes.size >= this.request.max_elements || this.characters >= this.request.max_characters) {
        this.out.partial = true;
        return;
      }
      const type = node.nodeType;
      if (type === Node.TEXT_NODE) this.addText(/** @type {Text} */ (node), outer);
      if (type !== Node.ELEMENT_NODE) continue;
      const element = /** @type {Element} */ (node);
      const tag = element.localName;
      const scope = this.addElement(element, typeof tag === "string" ? tag : "form", outer);
      if (!scope) continue;
      const shadow = shadowOf(element);
      if (shadow) this.enterTree(shadow);
      const assigned = tag === "slot" && element instanceof HTMLSlotElement ? element.assignedNodes() : null;
      if (assigned?.length) {
        for (const child of assigned.reverse()) pending.push(child);
      } else {
        for (let child = (shadow ?? element).lastChild; child; child = child.previousSibling) pending.push(child);
      }
      while (scopes.length < pending.length) scopes.push(scope);
      if (tag === "details" && !element.hasAttribute("open")) this.closeDetails(element, scope, pending, scopes);
    }
  }

  /**
   * Only the summary of a closed `details` is drawn.
   * @param {Element} details
   * @param {WalkScope} scope
   * @param {Node[]} pending
   * @param {WalkScope[]} scopes
   */
  closeDetails(details, scope, pending, scopes) {
    const summary = details.querySelector(":scope > summary");
    const closed = { ...scope, style: null };
    for (let at = scopes.length - 1; scopes[at] === scope; at--) if (pending[at] !== summary) scopes[at] = closed;
  }

  /**
   * @param {Text} node
   * @param {WalkScope} scope
   */
  addText(node, scope) {
    if (!scope.style && !scope.whole) return;
    const text = node.data;
    scope.textFacts ||= scope.style ? textFacts(scope.style) : FACT.TEXT | FACT.UNRENDERED;
    const blank = !(scope.textFacts & FACT.KEEPS_BREAKS) && !NOT_BLANK.test(text);
    if (!text || (blank && scope.atBreak)) return;
    scope.atBreak = false;
    const room = this.request.max_characters - this.characters;
    if (text.length > room) this.out.partial = true;
    this.characters += text.length;
    const string = blank ? this.intern(" ") : this.out.strings.push(text.slice(0, room)) - 1;
    this.nodes.push(node);
    this.out.nodes.push(scope.index, string, scope.textFacts | (scope.facts & FACT.INVISIBLE));
  }

  /**
   * Returns the scope for its children, or null if they are not to be walked.
   * @param {Element} element
   * @param {string} tag
   * @param {WalkScope} outer
   * @returns {WalkScope | null}
   */
  addElement(element, tag, outer) {
    const wanted = this.wanted.has(element);
    let style = outer.style && getComputedStyle(element);
    const display = style ? style.display : "none";
    const drawn =
      display === "none"
        ? tag === "area"
        : display === "contents" || element.checkVisibility() || BOXLESS_TAGS.has(tag) || outer.index < 0;
    // An SVG title names its parent.
    const whole = outer.whole || wanted || (tag === "title" && element instanceof SVGElement);
    if (!drawn || !outer.style) style = null;
    if (!style && !whole && !this.onPath.has(element)) return null;

    const index = this.nodes.push(element) - 1;
    this.indexes.set(element, index);
    let facts = style ? styleFacts(style, display) : FACT.UNRENDERED;
    if (element === this.focused) facts |= FACT.FOCUSED;
    if (wanted && this.marked.has(element)) facts |= FACT.MARKED;
    if (style) outer.atBreak = (facts & FACT.BLOCK) !== 0 && !(facts & (FACT.ABSOLUTE | FACT.FIXED));
    const names = element.getAttributeNames();
    this.addAttributes(element, index, names);
    if (FORM_CONTROL_TAGS.has(tag)) {
      facts |= controlFacts(element);
      const value = controlValue(element, facts);
      if (value !== null) this.addAttribute(index, "value", value);
    } else if (tag === "dialog" && element.matches(":modal")) facts |= FACT.MODAL;
    else if (tag === "body" && document.designMode === "on") this.addAttribute(index, "contenteditable", "");
    const naming =
      outer.naming || wanted || NAMING_TAGS.has(tag) || (facts & FACT.POINTER) !== 0 || names.includes("role");
    if (style) {
      if (naming) facts |= this.addGenerated(element, index);
      this.addGeometry(element, tag, index, facts, style);
    }
    const ref = refOf(element);
    if (ref !== null) this.out.refs.push(index, ref);
    this.out.nodes.push(outer.index, this.intern(tag), facts);

    if (OPAQUE_TAGS.has(tag)) return null;
    if (tag === "canvas" || (names.includes("hidden") && style?.contentVisibility === "hidden")) style = null;
    // A landmark's role does not make a name of all that is in it.
    const handsDown = naming && (outer.naming || wanted || element.childElementCount <= 4);
    const atBreak = (facts & FACT.BLOCK) !== 0;
    return { index, style, facts, textFacts: 0, whole, naming: handsDown, atBreak };
  }

  /**
   * @param {number} index
   * @param {string} name
   * @param {string} value
   */
  addAttribute(index, name, value) {
    this.characters += value.length;
    this.out.attributes.push(index, this.intern(name), this.intern(value));
  }

  /**
   * @param {Element} element
   * @param {number} index
   * @param {string[]} names
   */
  addAttributes(element, index, names) {
    for (const name of names) {
      if (!KEPT_ATTRIBUTES.has(name) && !name.startsWith("aria-")) continue;
      const resolved = name === "href" || name === "src" ? /** @type {any} */ (element)[name] : null;
      const value = typeof resolved === "string" ? resolved.slice(0, LONGEST_URL) : element.getAttribute(name);
      this.addAttribute(index, name, value ?? "");
    }
  }

  /**
   * Records `::before` and `::after` content as CSS wrote it.
   * @param {Element} element
   * @param {number} index
   */
  addGenerated(element, index) {
    let facts = 0;
    for (const pseudo of ["::before", "::after"]) {
      const style = getComputedStyle(element, pseudo);
      const content = style.content;
      if (content === "none" || content === "normal" || content === '""' || style.display === "none") continue;
      this.addAttribute(index, pseudo, content.slice(0, LONGEST_URL));
      if (style.display !== "inline") facts |= pseudo === "::before" ? FACT.BOX_BEFORE : FACT.BOX_AFTER;
    }
    return facts;
  }

  /**
   * @param {Element} element
   * @param {string} tag
   * @param {number} index
   * @param {number} facts
   * @param {CSSStyleDeclaration} style
   */
  addGeometry(element, tag, index, facts, style) {
    const { x, y, width, height } = element.getBoundingClientRect();
    this.out.boxes.push(index, Math.round(x), Math.round(y), Math.ceil(width), Math.ceil(height));
    if (facts & (FACT.FIXED | FACT.ABSOLUTE) && width * height * 2 > innerWidth * innerHeight) {
      this.mayHaveOverlay = true;
    }
    const range = facts & FACT.CLIPS && index > 0 ? scrollRange(element, style) : null;
    if (range) this.out.scrollers.push([index, range]);
    if (tag === "iframe" || tag === "frame" || tag === "object") {
      const inside = /** @type {HTMLIFrameElement} */ (element).contentWindow;
      if (!inside) return;
      const left = element.clientLeft + Math.round(Number.parseFloat(style.paddingLeft) || 0);
      const top = element.clientTop + Math.round(Number.parseFloat(style.paddingTop) || 0);
      this.out.frames.push({ node: index, index: frameIndex(window, inside), inset: [left, top] });
    }
  }

  /**
   * The topmost element at a point given as fractions of the viewport.
   * @param {number} across
   * @param {number} down
   */
  hit(across, down) {
    const [x, y] = [across * innerWidth, down * innerHeight];
    let top = document.elementFromPoint(x, y);
    for (let inner = top; inner; ) {
      top = inner;
      inner = shadowOf(top)?.elementFromPoint(x, y) ?? null;
      if (inner === top) break;
    }
    return (top && this.indexes.get(top)) ?? 0;
  }

  finish() {
    for (const [kind, from, to] of this.relations) {
      const [source, target] = [this.indexes.get(from), this.indexes.get(to)];
      if (source !== undefined && target !== undefined) this.out.relations.push([kind, source, target]);
    }
    if (this.mayHaveOverlay) {
      const stops = [0.5, 0.04, 0.96];
      this.out.hits = stops.flatMap((down) => stops.map((across) => this.hit(across, down)));
    }
    this.out.id = keepCapture(this.nodes);
    return this.out;
  }
}
