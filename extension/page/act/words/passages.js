// Reads the texts of a target or a page: its own, and that of each field and editor in it.

/** @import { Passage, PassageRequest } from "../../messages.js" */
/** @import { DomPoint, TextMap } from "./text-map.js" */

import { isEditor } from "../../dom/fields.js";
import { flatParent, selfAndAncestors } from "../../dom/flat-tree.js";
import { native, nativeOfAnyKind } from "../../dom/native.js";
import { elementFor, indexInCapture } from "../../dom/refs.js";
import { isSecret } from "../../dom/secrets.js";
import { isEditingHost, isTextField, isWritable, mapText, selectionEnds } from "./text-map.js";

/** A field this narrow only takes the keys for an editor. */
const MAX_PROXY_SIDE_PX = 12;
const MAX_SURFACE_LEVELS = 3;
/** An empty block this tall stands for lines that are not drawn. */
const MIN_GAP_PX = 200;

/**
 * The element whose passage holds the target's text.
 * @param {Element} target
 */
export function passageRoot(target) {
  if (target instanceof HTMLLabelElement && isTextField(target.control)) return target.control;
  return (isEditor(target) && selfAndAncestors(target).find(isEditingHost)) || target;
}

/** @param {Element} element */
export function isKeyProxy(element) {
  if (nativeOfAnyKind(element).editContext) return true;
  if (!(element instanceof HTMLTextAreaElement)) return false;
  const parent = flatParent(element);
  const boxes = parent && getComputedStyle(parent).overflow === "hidden" ? [element, parent] : [element];
  const rects = boxes.map((it) => native(it).getBoundingClientRect());
  return rects.some(({ width, height }) => Math.min(width, height) <= MAX_PROXY_SIDE_PX);
}

/**
 * Where the editor that a proxy stands for draws its text.
 * @param {Element} proxy
 */
function drawingSurface(proxy) {
  const near = selfAndAncestors(proxy).slice(0, MAX_SURFACE_LEVELS + 1);
  const draws = (/** @type {Element} */ it) =>
    it !== document.body && !isTextField(it) && /** @type {HTMLElement} */ (native(it)).innerText?.trim();
  return near.find(draws) ?? null;
}

/**
 * What the elements between a text and its block make of it.
 * @param {Element} parent
 * @param {Element} host
 */
function formatOf(parent, host) {
  const inline = [];
  for (let at = /** @type {Element | null} */ (parent); at && at !== host; at = flatParent(at)) {
    const style = getComputedStyle(at);
    if (!style.display.startsWith("inline")) break;
    inline.push(style.textDecorationLine, style.verticalAlign, native(at).getAttribute("href"));
  }
  if (inline.length === 0) return "";
  const { fontWeight, fontStyle, fontFamily, fontSize, color } = getComputedStyle(parent);
  const marks = new Set(inline.filter((it) => it && it !== "none" && it !== "baseline"));
  return [fontWeight, fontStyle, fontFamily, fontSize, color, ...[...marks].sort()].join();
}

/**
 * @param {TextMap} map
 * @param {Element} host
 * @returns {[number, string][]}
 */
function runsOf({ pieces }, host) {
  return pieces
    .filter((piece, index) => piece.node !== pieces[index - 1]?.node)
    .map(({ node, at }) => [at, formatOf(flatParent(node) ?? host, host)]);
}

/** @param {Element} host */
function hasGaps(host) {
  return [...native(host).children].some(
    (it) =>
      !native(it).firstChild &&
      native(it).matches("div") &&
      native(it).getBoundingClientRect().height >= MIN_GAP_PX,
  );
}

/**
 * @param {(number | null)[]} marks
 * @returns {[number, number] | null}
 */
function stretchOf([start, end]) {
  return typeof start === "number" && typeof end === "number" ? [start, end] : null;
}

/**
 * Where a part of an editor begins and ends. A list item's own text ends at the list inside it.
 * @param {Element} target
 * @returns {DomPoint[]}
 */
export function edgesOf(target) {
  const inner = target instanceof HTMLLIElement ? target.querySelector(":scope > :is(ul, ol)") : null;
  const end = inner ? [...target.childNodes].indexOf(inner) : Number.POSITIVE_INFINITY;
  return [
    [target, 0],
    [target, end],
  ];
}

/**
 * The stretch between a map's first two marks, without the break that ends its last line.
 * @param {TextMap} map
 * @returns {[number, number]}
 */
export function partOf({ text, marks }) {
  const [start, end] = stretchOf(marks) ?? [0, 0];
  return [start, end > start && text[end - 1] === "\n" ? end - 1 : end];
}

/**
 * The map whose offsets a passage of this element has.
 * @param {Element} root
 * @param {DomPoint[]} [points]
 */
export function mapPassage(root, points) {
  const map = mapText(root, points);
  const proxies = map.inner.map(([it]) => it).filter(isKeyProxy);
  const surfaces = new Set(proxies.flatMap((proxy) => drawingSurface(proxy) ?? []));
  if (surfaces.size === 0) return map;
  const outside = surfaces.has(root) ? { text: "", pieces: [], marks: [] } : mapText(root, points, surfaces);
  return { ...outside, inner: map.inner };
}

/**
 * @param {Element} root
 * @param {Element} target
 * @returns {[Partial<Passage>, TextMap["inner"]]}
 */
function describePassage(root, target) {
  if (isKeyProxy(root) && !isSecret(root)) {
    const surface = drawingSurface(root);
    return [{ kind: "Drawn", text: surface ? mapText(surface).text : "", is_code: true }, []];
  }
  if (isTextField(root)) {
    const secret = isSecret(root);
    const selection = stretchOf([root.selectionStart, root.selectionEnd]);
    return [{ kind: "Field", text: secret ? "" : root.value, selection, secret }, []];
  }
  const map = mapPassage(root, [...edgesOf(target), ...selectionEnds(root)]);
  const found = { text: map.text, selection: stretchOf(map.marks.slice(2)) };
  if (!isEditor(root)) return [{ ...found, kind: "Page" }, map.inner];
  const is_code = /mono|courier|consolas|menlo/i.test(getComputedStyle(root).fontFamily);
  const part = target === root ? null : partOf(map);
  const locked = map.pieces.filter((it) => !isWritable(it)).map(({ at, length }) => [at, at + length]);
  const runs = is_code ? [] : runsOf(map, root);
  const inner = map.inner.filter(([it]) => native(target).contains(it));
  return [
    {
      ...found,
      kind: "Editor",
      part,
      locked: /** @type {[number, number][]} */ (locked),
      runs,
      is_code,
      has_gaps: !part && hasGaps(root),
    },
    inner,
  ];
}

/**
 * @param {PassageRequest} request
 * @returns {Passage[]}
 */
export function readPassages({ target, capture }) {
  const element = target === null ? document.body : elementFor(target);
  /** @type {[Element, number][]} */
  const pending = element ? [[element, 0]] : [];
  /** @type {Passage[]} */
  const passages = [];
  for (const [named, at] of pending) {
    const root = passageRoot(named);
    const [found, inner] = describePassage(root, isEditor(named) ? named : root);
    const own = /** @type {HTMLInputElement} */ (native(root));
    passages.push({
      ...{ kind: "Page", text: "", part: null, selection: null, runs: [], locked: [] },
      ...{ is_code: false, has_gaps: false, secret: false },
      ...found,
      node: capture === null ? null : indexInCapture(capture, selfAndAncestors(root)),
      at,
      read_only: own.readOnly === true || own.ariaReadOnly === "true" || own.matches(":disabled"),
    });
    const isShown = (/** @type {Element} */ it) => !(isKeyProxy(it) && native(it).ariaHidden === "true");
    for (const [it, offset] of inner) if (isShown(it)) pending.push([it, at || offset]);
  }
  return passages;
}
