// The colour of text and of what lies behind it. Most text plainly stands out, and is not reported.

import { flatChildren } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { FACT } from "./facts.js";
import { MARK } from "./kept/tree.js";

/** @import { Ink, Point } from "../messages.js" */
/** @import { CapturedTree } from "./kept/tree.js" */
/** @import { Layer } from "./paint.js" */

/** Core's limit is well below this difference in a colour channel. */
const PLAIN_CONTRAST = 48;
/** How many elements one capture may look through for what lies behind its text. */
const MAX_NEIGHBOURS = 5000;
const RECOLOURING = /brightness|contrast|invert|sepia|shadow|url/;
export const PICTURES = "img, svg, canvas, video, iframe, object, embed";
/** Colours are numbers of the form 0xRRGGBBAA. */
const LIGHT_CANVAS = 0xffffffff;
const DARK_CANVAS = 0x121212ff;

/** @type {Map<string, number>} */
const parsedColours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

export class InkReader {
  canvas = canvasColour();
  isTop = window === window.top;
  neighboursLeft = MAX_NEIGHBOURS;

  /**
   * @param {Ink[]} out
   * @param {CapturedTree} tree
   */
  constructor(out, tree) {
    this.out = out;
    this.tree = tree;
  }

  /**
   * Whether its text stands out from every background around it, so that its place does not matter.
   * @param {Layer} layer
   */
  standsOutAnywhere(layer) {
    const backgrounds = backgroundsOf(layer);
    const isKnown = this.isTop || backgrounds.some((it) => alphaOf(it) === 255);
    return isKnown && standsOut(layer, this.canvas) && backgrounds.every((it) => standsOut(layer, it));
  }

  /**
   * @param {number} node
   * @param {Layer} layer
   * @param {Point} point The middle of the text.
   */
  addText(node, layer, point) {
    if (layer.opacity === 0 || this.standsOutAnywhere(layer)) return;
    this.tree.mark(node, MARK.TINTED);
    const around = layersAt(layer, point, true).map(([{ background }]) => background ?? 0);
    // A frame's canvas lets the page around it show through.
    const isKnown = this.isTop || alphaOf(around.at(-1) ?? 0) === 255;
    if (isKnown && (around.length > 0 ? around : [this.canvas]).every((it) => standsOut(layer, it))) return;
    if (hasOutline(layer, point)) return;
    // Anything on the page may come to lie behind it.
    this.tree.mark(node, MARK.BACKED);
    this.out.push({ node, ink: layer.ink ?? inkOf(layer), behind: this.behind(layer, point) });
  }

  /**
   * @param {number} node
   * @param {Layer} layer The element that holds a frame.
   */
  addFrame(node, layer) {
    const { x, y, width, height } = boxOf(layer);
    this.out.push({ node, ink: 0, behind: this.behind(layer, { x: x + width / 2, y: y + height / 2 }) });
  }

  /**
   * The colours behind a point, nearest first, or null if a picture or an effect decides what shows.
   * @param {Layer} innermost
   * @param {Point} start
   * @returns {number[] | null}
   */
  behind(innermost, start) {
    const colours = [];
    let inner = null;
    for (const [layer, point] of layersAt(innermost, start, false)) {
      const { element, style } = layer;
      const isUnder = isBehind(layer, point);
      if (hasDrawnPseudo(element)) return null;
      for (const neighbour of this.neighboursAt(element, inner, point)) {
        const { backgroundImage, backgroundColor, opacity } = getComputedStyle(neighbour);
        if (opacity === "0") continue;
        if (backgroundImage !== "none" || native(neighbour).matches(PICTURES)) return null;
        if (alphaOf(parseColour(backgroundColor)) > 0 || hasDrawnPseudo(neighbour)) return null;
      }
      if (isUnder && style.backgroundImage !== "none") return null;
      if (isUnder && layer.background) colours.push(layer.background);
      if (isUnder && alphaOf(layer.background ?? 0) === 255) return colours;
      if (style.mixBlendMode !== "normal" || RECOLOURING.test(style.filter) || element instanceof SVGElement)
        return null;
      inner = element;
    }
    return this.isTop || this.canvas === DARK_CANVAS ? [...colours, this.canvas] : colours;
  }

  /**
   * The elements inside `parent`, other than `skipped`, whose boxes hold the point.
   * @param {Element} parent
   * @param {Element | null} skipped
   * @param {Point} point
   */
  *neighboursAt(parent, skipped, point) {
    const pending = this.neighboursLeft > 0 ? flatChildren(parent) : [];
    for (let element = pending.pop(); element && this.neighboursLeft-- > 0; element = pending.pop()) {
      if (element === skipped) continue;
      const box = native(element).getBoundingClientRect();
      const isThere = holdsPoint(box, point);
      if (isThere && native(element).checkVisibility({ visibilityProperty: true })) yield element;
      // What is positioned leaves its parent empty.
      if (isThere || (box.height === 0 && box.width > 0))
        pending.push(...flatChildren(element).slice(0, 100));
    }
  }
}

/**
 * @param {Layer} layer
 * @param {number} background
 */
function standsOut(layer, background) {
  layer.ink ??= inkOf(layer);
  return distance(layer.ink, background) * (alphaOf(layer.ink) / 255) * layer.opacity > PLAIN_CONTRAST;
}

/** @param {Layer} innermost */
function backgroundsOf(innermost) {
  if (innermost.backgrounds) return innermost.backgrounds;
  const unread = [];
  let layer = /** @type {Layer | null} */ (innermost);
  for (; layer && !layer.backgrounds; layer = layer.outer) unread.push(layer);
  let backgrounds = layer?.backgrounds ?? [];
  for (const next of unread.reverse()) {
    next.background ??= parseColour(next.style.backgroundColor);
    if (alphaOf(next.background) > 0 && !backgrounds.includes(next.background))
      backgrounds = [next.background, ...backgrounds];
    next.backgrounds = backgrounds;
  }
  return backgrounds;
}

/**
 * The layers from this one outwards, each with where the point will be in it once it is scrolled to.
 * @param {Layer} innermost
 * @param {Point} point
 * @param {boolean} onlyPainted Only those with a background there, up to the first that is opaque.
 */
function layersAt(innermost, point, onlyPainted) {
  /** @type {[Layer, Point][]} */
  const layers = [];
  for (let layer = /** @type {Layer | null} */ (innermost); layer; layer = layer.outer) {
    layer.background ??= parseColour(layer.style.backgroundColor);
    if (layer.facts & FACT.CLIPS || layer.isSkipped) point = clampedTo(boxOf(layer), point);
    if (onlyPainted && !(alphaOf(layer.background) > 0 && isBehind(layer, point))) continue;
    layers.push([layer, point]);
    if (onlyPainted && alphaOf(layer.background) === 255) break;
  }
  return layers;
}

/**
 * @param {Layer} layer
 * @param {Point} point
 */
function isBehind(layer, point) {
  return layer.index === 0 || layer.element === document.body || holdsPoint(boxOf(layer), point);
}

/** @param {Layer} layer */
function boxOf(layer) {
  layer.box ??= native(layer.element).getBoundingClientRect();
  return layer.box;
}

/**
 * @param {DOMRect} box
 * @param {Point} point
 */
export function holdsPoint({ left, top, right, bottom }, { x, y }) {
  return x >= left && x <= right && y >= top && y <= bottom;
}

/**
 * @param {DOMRect} box
 * @param {Point} point
 */
function clampedTo({ left, top, right, bottom }, { x, y }) {
  return { x: Math.min(Math.max(x, left), right), y: Math.min(Math.max(y, top), bottom) };
}

/** @param {Layer} layer */
function inkOf({ element, style }) {
  if (!(element instanceof SVGElement)) return parseColour(style.webkitTextFillColor);
  if (style.fill === "none" || style.fillOpacity === "0") return 0;
  return style.fill.startsWith("url") ? 0x808080ff : parseColour(style.fill);
}

/**
 * Whether its letters are drawn by something other than their fill.
 * @param {Layer} layer
 * @param {Point} point
 */
function hasOutline(layer, point) {
  const { element, style } = layer;
  if (style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px") return true;
  if (element instanceof SVGElement) return style.stroke !== "none";
  if (alphaOf(layer.ink ?? inkOf(layer)) === 255) return false;
  return layersAt(layer, point, false).some(
    ([at, there]) => at.style.backgroundClip.includes("text") && isBehind(at, there),
  );
}

/** @param {Element} element */
function hasDrawnPseudo(element) {
  return ["::before", "::after"].some((pseudo) => {
    const { content, backgroundImage, backgroundColor } = getComputedStyle(element, pseudo);
    return content !== "none" && (backgroundImage !== "none" || alphaOf(parseColour(backgroundColor)) > 0);
  });
}

export function canvasColour() {
  const own = document.documentElement && getComputedStyle(document.documentElement).colorScheme;
  const stated =
    own && own !== "normal"
      ? own
      : [...document.getElementsByTagName("meta")].find((it) => it.name === "color-scheme")?.content;
  const isDark =
    stated?.includes("dark") &&
    (!stated.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return isDark ? DARK_CANVAS : LIGHT_CANVAS;
}

/**
 * A canvas turns a colour of any space into sRGB.
 * @param {string} css
 */
export function parseColour(css) {
  if (css === "rgba(0, 0, 0, 0)") return 0;
  let colour = parsedColours.get(css);
  if (colour === undefined) {
    palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!palette) return 0;
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = css;
    palette.fillRect(0, 0, 1, 1);
    colour = new DataView(palette.getImageData(0, 0, 1, 1).data.buffer).getUint32(0);
    if (parsedColours.size > 1000) parsedColours.clear();
    parsedColours.set(css, colour);
  }
  return colour;
}

/** @param {number} colour */
export function alphaOf(colour) {
  return colour & 255;
}

/**
 * The largest difference in a channel.
 * @param {number} one
 * @param {number} other
 */
function distance(one, other) {
  const apart = (/** @type {number} */ shift) =>
    Math.abs(((one >>> shift) & 255) - ((other >>> shift) & 255));
  return Math.max(apart(24), apart(16), apart(8));
}
