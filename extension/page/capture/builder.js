// A capture as it is written: columns of numbers and a table of strings.

import { shadowRootOf, wordSet } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { keepCapture, refOf } from "../dom/refs.js";
import { scrollRange } from "./element-facts.js";
import { FACT } from "./facts.js";
import { CapturedTree, isNear, MARK } from "./kept/tree.js";
import { keepsRoom } from "./lists.js";

/** @import { WantedElements } from "./wanted.js" */
/** @import { Capture } from "../messages.js" */

const KEPT_ATTRIBUTES = wordSet(`
  id class role type name title alt placeholder label tabindex contenteditable draggable required readonly
  multiple size min max list open scope colspan rowspan start translate href xlink:href src data-value
  data-testid data-icon data-tooltip onclick ondblclick onmousedown onmouseup onpointerdown ng-click
  data-ng-click x-on:click @click wire:click hx-get hx-post data-action jsaction`);
const TOOLTIP_ATTRIBUTE = /^data-(tip|title|(\w+-)?original-title|tooltip-(content|text|title))$/;
/** URLs and generated content can hold whole images. */
const MAX_URL_CHARS = 2000;
const PLAIN_URL = /^https?:\/\/[a-z\d.-]+\/[\w./?=&%#:,+-]*$/;
const PLAIN_PATH = /^\/(?!\/)[\w./?=&%#:,+-]*$/;

export class CaptureBuilder {
  /** @type {Map<string, number>} */
  interned = new Map();
  characters = 0;
  baseOrigin = /^https?:\/\/[^/]+/.exec(document.baseURI)?.[0];
  out = emptyCapture();

  /** @param {CapturedTree | null} old */
  constructor(old) {
    this.tree = new CapturedTree(old);
    this.nodes = this.tree.nodes;
  }

  /** @param {string} text */
  intern(text) {
    let index = this.interned.get(text);
    if (index === undefined) {
      index = this.addString(text);
      this.interned.set(text, index);
    }
    return index;
  }

  /**
   * For text that is unlikely to come again.
   * @param {string} text
   */
  addString(text) {
    this.characters += text.length;
    return this.out.strings.push(text) - 1;
  }

  /**
   * @param {Node} node
   * @param {number} parent
   * @param {number} string
   * @param {number} facts
   */
  addNode(node, parent, string, facts) {
    this.tree.add(node, parent, facts);
    this.out.nodes.push(parent, string, facts);
    const ref = facts & FACT.TEXT ? null : refOf(/** @type {Element} */ (node));
    if (ref !== null) this.out.refs.push(this.nodes.length - 1, ref);
  }

  /**
   * Takes a subtree as the worker has it already.
   * @param {CapturedTree} old
   * @param {number} from
   * @param {number} parent
   * @param {[number, number]} shift
   */
  addCopy(old, from, parent, [across, down]) {
    const [to, count, last] = [this.nodes.length, old.endOf(from) - from, this.out.copies.at(-1)];
    this.tree.copy(old, from, parent, across, down);
    const goesOn = last?.parent === parent && last.from + last.count === from && last.to + last.count === to;
    if (goesOn && isNear(last.shift[0], across) && isNear(last.shift[1], down)) last.count += count;
    else this.out.copies.push({ from, to, count, parent, shift: [across, down] });
  }

  /**
   * This and the methods below describe the node that will be added next.
   * @param {string} name
   * @param {string} value
   */
  addAttribute(name, value) {
    const string = name === "href" ? this.addString(value) : this.intern(value);
    this.out.attributes.push(this.nodes.length, this.intern(name), string);
  }

  /**
   * @param {Element} element
   * @param {string[]} names
   */
  addAttributes(element, names) {
    for (const name of names) {
      if (name === "style" && keepsRoom(element.getAttribute(name))) {
        this.tree.mark(this.nodes.length, MARK.SIZED);
        this.addAttribute("sized", "");
      }
      const kept = KEPT_ATTRIBUTES.has(name) || name.startsWith("aria-") ? name : commonName(name);
      if (!kept) continue;
      const value = element.getAttribute(name) ?? "";
      const isUrl = name === "href" || name === "src";
      this.addAttribute(kept, isUrl ? this.absolute(element, name, value).slice(0, MAX_URL_CHARS) : value);
    }
  }

  /**
   * @param {number} index
   * @param {number} signs
   */
  addSigns(index, signs) {
    if (signs) this.out.signs.push(index, signs);
  }

  /**
   * The browser's own resolving is slow enough to be worth avoiding for the plainest URLs.
   * @param {Element} element
   * @param {string} name
   * @param {string} written
   */
  absolute(element, name, written) {
    if (PLAIN_URL.test(written)) return written;
    if (this.baseOrigin && PLAIN_PATH.test(written)) return this.baseOrigin + written;
    const resolved = Reflect.get(element, name);
    return typeof resolved === "string" ? resolved : written;
  }

  /**
   * Records `::before` and `::after` content as CSS wrote it, and returns the facts about it.
   * @param {Element} element
   */
  addGenerated(element) {
    let facts = 0;
    for (const pseudo of ["::before", "::after"]) {
      const style = getComputedStyle(element, pseudo);
      const content = style.content;
      if (content === "none" || content === "normal" || content === '""' || style.display === "none")
        continue;
      // Tabs reserve room for their bold text with a hidden copy of it.
      if (style.visibility === "hidden") continue;
      this.addAttribute(pseudo, content.slice(0, MAX_URL_CHARS));
      if (style.display !== "inline") facts |= pseudo === "::before" ? FACT.BOX_BEFORE : FACT.BOX_AFTER;
    }
    return facts;
  }

  /**
   * Returns whether the box lies below the viewport.
   * @param {Element} element
   * @param {number} facts
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect | null} box If it is known already.
   */
  addBox(element, facts, style, box) {
    const index = this.nodes.length;
    const { y, width, height } = this.addRect(index, element, box);
    const [viewWidth, viewHeight] = this.out.viewport;
    if (facts & (FACT.FIXED | FACT.ABSOLUTE) && width * height * 2 > viewWidth * viewHeight)
      this.tree.mark(index, MARK.OVERLAY);
    const range = facts & FACT.CLIPS && index > 0 ? scrollRange(element, style) : null;
    if (range) this.out.scrollers.push([index, range]);
    return y > viewHeight && !range;
  }

  /**
   * @param {number} index
   * @param {Element} element
   * @param {DOMRect | null} [known]
   */
  addRect(index, element, known) {
    const box = known ?? native(element).getBoundingClientRect();
    const { x, y, width, height } = box;
    this.tree.setBox(index, box);
    const isFlat = width * height === 0 && !native(element).firstChild && !(element instanceof HTMLBRElement);
    this.tree.mark(index, isFlat ? MARK.BOXED | MARK.FLAT : MARK.BOXED);
    this.out.boxes.push(index, Math.round(x), Math.round(y), Math.ceil(width), Math.ceil(height));
    return { y, width, height };
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration | null} style
   */
  addFrame(element, style) {
    this.tree.mark(this.nodes.length, MARK.VOLATILE);
    const inside = /** @type {HTMLIFrameElement} */ (element).contentWindow;
    // An `object` that holds a PDF may have a frame and tell of no window.
    const index = frameNumber(element) ?? (inside && frameIndex(window, inside));
    if (!inside && index === null) return;
    const left = element.clientLeft + (Number.parseInt(style?.paddingLeft ?? "", 10) || 0);
    const top = element.clientTop + (Number.parseInt(style?.paddingTop ?? "", 10) || 0);
    this.out.frames.push({ node: this.nodes.length, index, inset: [left, top] });
  }

  /** @param {WantedElements} wanted */
  finish(wanted) {
    const stops = this.tree.withMarks(MARK.OVERLAY).length > 0 ? [0.5, 0.04, 0.96] : [];
    const hits = stops.flatMap((down) => stops.map((across) => topmostAt(across, down)));
    /** @type {Map<Node | null, number>} */
    const indexes = new Map();
    for (const element of hits) indexes.set(element, -1);
    for (const [, from, to] of wanted.relations) indexes.set(from, -1).set(to, -1);
    for (let index = 0; indexes.size > 0 && index < this.nodes.length; index++) {
      if (indexes.has(this.nodes[index])) indexes.set(this.nodes[index], index);
    }
    const indexOf = (/** @type {Node | null} */ node) => indexes.get(node) ?? -1;
    for (const [kind, from, to] of wanted.relations) {
      if (indexOf(from) >= 0 && indexOf(to) >= 0) this.out.relations.push([kind, indexOf(from), indexOf(to)]);
    }
    this.out.hits = hits.map((hit) => Math.max(0, indexOf(hit)));
    this.out.selector_error = wanted.selectorError;
    this.out.id = keepCapture(this.nodes);
    return this.out;
  }
}

/**
 * The one name under which core knows an attribute that each page spells in its own way.
 * @param {string} name
 */
function commonName(name) {
  if (name.endsWith("placeholder")) return "data-placeholder";
  return TOOLTIP_ATTRIBUTE.test(name) ? "data-tooltip" : null;
}

/** @returns {Omit<Capture, "paint">} */
function emptyCapture() {
  const scroller = document.scrollingElement ?? document.documentElement;
  return {
    id: 0,
    is_kept: false,
    since: null,
    copies: [],
    url: location.href,
    title: document.title,
    content_type: document.contentType,
    viewport: [innerWidth, innerHeight],
    scroll: [
      Math.round(scrollX),
      Math.round(scrollY),
      Math.max(0, (scroller?.scrollWidth ?? 0) - innerWidth),
      Math.max(0, (scroller?.scrollHeight ?? 0) - innerHeight),
    ],
    index_in_parent: window.parent === window ? null : frameIndex(window.parent, window),
    partial: false,
    selector_error: null,
    tested: [],
    secrets: [],
    strings: [],
    nodes: [],
    boxes: [],
    attributes: [],
    signs: [],
    refs: [],
    relations: [],
    scrollers: [],
    frames: [],
    hits: [],
  };
}

/**
 * The low bits of a frame's id, where the browser tells it. They differ among siblings, and a frame and its parent
 * agree on them in a shadow root too.
 * @param {Window | Element} frame
 */
function frameNumber(frame) {
  const id = /** @type {any} */ (chrome.runtime).getFrameId?.(frame);
  return id > 0 ? id % 2 ** 32 : null;
}

/**
 * The place of `child` in `outer.frames`, which leaves out frames in shadow roots. Its `frameNumber`, if it has one.
 * @param {Window} outer
 * @param {Window} child
 */
export function frameIndex(outer, child) {
  const number = frameNumber(child);
  if (number !== null) return number;
  for (let index = 0; index < outer.length; index++) if (outer[index] === child) return index;
  return null;
}

/**
 * The topmost element at a point given as fractions of the viewport.
 * @param {number} across
 * @param {number} down
 */
function topmostAt(across, down) {
  const [x, y] = [across * innerWidth, down * innerHeight];
  let outer = null;
  let inner = document.elementFromPoint(x, y);
  while (inner && inner !== outer) {
    outer = inner;
    inner = shadowRootOf(outer)?.elementFromPoint(x, y) ?? null;
  }
  return outer;
}
