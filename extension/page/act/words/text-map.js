// The text of an element as it is drawn, and the way between its offsets and the DOM.

import { isEditor } from "../../dom/fields.js";
import { selectionAround, shadowRootOf } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";

/** @typedef {[Node, number]} DomPoint */
/** Some of a text node: `length` units from `from`, which stand at `at` in the text. */
/** @typedef {{ node: Text, from: number, at: number, length: number }} Piece */
/**
 * @typedef {object} TextMap
 * @property {string} text
 * @property {Piece[]} pieces
 * @property {(number | null)[]} marks The offset of each point that was asked for.
 * @property {[Element, number][]} inner The fields and editors inside, which have texts of their own.
 */

const TEXT_INPUTS = ["text", "search", "url", "tel", "email", "number", "password"];
const WITHOUT_WORDS = "select, input, script, style, canvas, iframe, object, video, audio";
/** White space that the browser draws as one space, or a word. Editors pad with the two characters left out. */
const COLLAPSING_TOKENS = /([ \t\n\r\f]+)|[^ \t\n\r\f\u200b\ufeff]+/g;
const KEPT_TOKENS = /[^\u200b\ufeff]+/g;

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function isTextField(element) {
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement && TEXT_INPUTS.includes(element.type))
  );
}

/** @param {Element} element */
export function isEditingHost(element) {
  return isEditor(element) && !native(native(element).parentElement)?.isContentEditable;
}

/** @param {Element} element */
function flatChildrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : [...(shadowRootOf(element) ?? native(element)).childNodes];
}

/**
 * Text for screen readers alone would only get in the way of the words that a person means.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isUnseen(element, style) {
  if (native(element).matches(WITHOUT_WORDS)) return true;
  // In a hidden page, what fades in stays at its start.
  if (style.opacity === "0" && native(element).getAnimations().length === 0) return true;
  if (style.position !== "absolute" || style.overflow === "visible") return false;
  const { width, height } = native(element).getBoundingClientRect();
  return width <= 1 || height <= 1;
}

/**
 * A block to a line, with white space as it shows.
 * @param {Element} root
 * @param {DomPoint[]} [points]
 * @param {Set<Element>} [apart] Elements to leave out.
 * @returns {TextMap}
 */
export function mapText(root, points = [], apart = new Set()) {
  /** @type {TextMap} */
  const map = { text: "", pieces: [], marks: points.map(() => null), inner: [] };
  /** @type {string[]} */
  const parts = [];
  const inEditor = isEditor(root);
  let [length, endsInSoftSpace] = [0, false];
  const atLineStart = () => length === 0 || parts[parts.length - 1].endsWith("\n");
  const add = (/** @type {string} */ text) => {
    parts.push(text);
    length += text.length;
    endsInSoftSpace = false;
  };
  /** @param {boolean} always */
  const breakLine = (always) => {
    if (endsInSoftSpace) {
      parts.pop();
      map.pieces.pop();
      [length, endsInSoftSpace] = [length - 1, false];
      map.marks = map.marks.map((mark) => mark && Math.min(mark, length));
    }
    if (always || !atLineStart()) add("\n");
  };
  /** Marks the points of a node that are not beyond `passed`, as `text` begins there at `from`. */
  const mark = (/** @type {Node} */ node, /** @type {number} */ passed, from = passed) => {
    for (const [index, [owner, offset]] of points.entries())
      if (owner === node && offset <= passed)
        map.marks[index] ??= length + (offset > from ? offset - from : 0);
  };
  /** @type {(node: Text, style: CSSStyleDeclaration) => void} */
  const readText = (node, style) => {
    const collapses = /^(normal|nowrap|pre-line)$/.test(style.whiteSpace);
    const tokens = style.visibility === "visible" ? node.data : "";
    for (const { 0: token, 1: space, index: from } of tokens.matchAll(
      collapses ? COLLAPSING_TOKENS : KEPT_TOKENS,
    )) {
      if (space?.includes("\n") && style.whiteSpace === "pre-line") {
        for (const _ of space.split("\n").slice(1)) breakLine(true);
      } else if (!space || !(endsInSoftSpace || atLineStart())) {
        const text = space ? " " : token.replaceAll("\u00a0", " ");
        mark(node, from + text.length, from);
        map.pieces.push({ node, from, at: length, length: text.length });
        add(text);
        endsInSoftSpace = !!space;
      }
    }
    mark(node, Number.POSITIVE_INFINITY);
  };
  /** @param {Element} element */
  const read = (element) => {
    const style = getComputedStyle(element);
    if (element !== root) {
      if (style.display !== "contents" && !native(element).checkVisibility()) return;
      if (inEditor && native(element).ariaHidden === "true") return;
      if (isTextField(element) || isEditingHost(element)) {
        if (style.visibility === "visible") map.inner.push([element, length]);
        return breakLine(false);
      }
      if (apart.has(element) || isUnseen(element, style)) return;
    }
    if (element instanceof HTMLBRElement) return breakLine(true);
    const isBlock = !/^(inline|contents|ruby)/.test(style.display);
    if (isBlock) breakLine(false);
    for (const [index, child] of flatChildrenOf(element).entries()) {
      mark(element, index);
      if (child instanceof Text) readText(child, style);
      else if (child instanceof Element) read(child);
    }
    mark(element, Number.POSITIVE_INFINITY);
    if (isBlock) breakLine(false);
  };
  read(root);
  map.text = parts.join("").replace(/\n$/, "");
  map.marks = map.marks.map((it) => it && Math.min(it, map.text.length));
  return map;
}

/** @param {Piece} piece */
export function isWritable({ node }) {
  return !!node.parentElement && isEditor(node.parentElement);
}

/**
 * The point at an offset. Between two nodes it is in the earlier if it leans back.
 * @param {TextMap} map
 * @param {number} offset
 * @param {boolean} leansBack
 * @returns {DomPoint | null}
 */
export function pointAt({ pieces }, offset, leansBack) {
  const all = pieces.filter(({ at, length }) => at <= offset && offset <= at + length);
  const touching = all.some(isWritable) ? all.filter(isWritable) : all;
  const piece = touching.at(leansBack ? 0 : -1) ?? pieces.findLast(({ at }) => at < offset) ?? pieces[0];
  return piece ? [piece.node, piece.from + Math.min(Math.max(offset - piece.at, 0), piece.length)] : null;
}

/**
 * The two ends of the selection, in order, as the tree that holds `element` sees them.
 * @param {Element} element
 * @returns {DomPoint[]}
 */
export function selectionEnds(element) {
  const selection = selectionAround(element);
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  if (!range) return [];
  return [
    [range.startContainer, range.startOffset],
    [range.endContainer, range.endOffset],
  ];
}
