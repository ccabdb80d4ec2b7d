// The colours of a text and of all that lies behind it, where plain colours are all there is.

import { alphaOf, canvasColour, holdsPoint, PICTURES, parseColour } from "../capture/ink.js";
import { flatParent } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { drawnBox } from "./boxes.js";

/** @import { Point, TextPaint } from "../messages.js" */

/**
 * What one element paints.
 * @typedef {object} Ground
 * @property {Ground | null} outer
 * @property {DOMRect | null} box None if its background fills the canvas.
 * @property {number} background
 * @property {number} opacity
 * @property {boolean} hasPicture
 * @property {boolean} hasEffect It changes the colours of all that is in it.
 * @property {Ground | null} floater The nearest box that stays in place as the page scrolls.
 * @property {boolean} isSunk It has a negative z-index.
 * @property {Element} element
 */

/** Painted boxes are looked up by bands of this height. */
const BAND_PX = 200;
const MAX_BANDS = 5000;
/** A smaller `::before` or `::after` is a line or a dot. */
const MIN_PSEUDO_PX = 12;

export class TextPaints {
  /** @type {Map<Element, Ground>} */
  grounds = new Map();
  /** @type {Map<number, Ground[]>} */
  bands = new Map();
  /** @type {Map<Element, boolean>} */
  pseudos = new Map();
  /** A frame lets the page round it show through. */
  canvas = window === window.top ? canvasColour() : 0;

  /** @param {Node[]} nodes Those of a capture, parents first. */
  constructor(nodes) {
    for (const node of nodes) if (node instanceof Element) this.add(node);
  }

  /** @param {Element} element */
  add(element) {
    const style = getComputedStyle(element);
    const parent = native(element).matches(":modal, :popover-open") ? null : flatParent(element);
    const outer = (parent && this.grounds.get(parent)) ?? null;
    const fillsCanvas = element === document.documentElement || element === document.body;
    const box = fillsCanvas ? null : native(element).getBoundingClientRect();
    /** @type {Ground} */
    const ground = {
      element,
      outer,
      box,
      background: parseColour(style.backgroundColor),
      opacity: style.display === "contents" ? 1 : Number(style.opacity),
      hasPicture: style.backgroundImage !== "none" || native(element).matches(PICTURES),
      hasEffect: style.mixBlendMode !== "normal" || style.filter !== "none",
      floater: outer?.floater ?? null,
      isSunk: Number(style.zIndex) < 0,
    };
    if (["fixed", "sticky"].includes(style.position)) ground.floater = ground;
    this.grounds.set(element, ground);
    if (!box || !(ground.hasPicture || alphaOf(ground.background) > 0)) return;
    if (!native(element).checkVisibility({ visibilityProperty: true, opacityProperty: true })) return;
    const first = Math.floor(box.top / BAND_PX);
    for (let band = first; band <= Math.min(box.bottom / BAND_PX, first + MAX_BANDS); band++) {
      if (!this.bands.has(band)) this.bands.set(band, []);
      this.bands.get(band)?.push(ground);
    }
  }

  /**
   * @param {Node | undefined} node A text, or a field.
   * @returns {TextPaint | null}
   */
  of(node) {
    const box = drawnBox(node);
    const element = node && box && (node instanceof Element ? node : flatParent(node));
    const ground = element && this.grounds.get(element);
    if (!box || !element || !ground) return null;
    const style = getComputedStyle(element);
    const ink = parseColour(style.webkitTextFillColor);
    const isOutlined = style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px";
    const isPlain = !isOutlined && alphaOf(ink) > 0 && !(element instanceof SVGElement);
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    return {
      ink,
      layers: isPlain ? this.layersBehind(ground, middle) : null,
      font_size: Number.parseFloat(style.fontSize),
      font_weight: Number(style.fontWeight),
    };
  }

  /**
   * @param {Ground} innermost
   * @param {Point} point
   * @returns {[number, number][] | null}
   */
  layersBehind(innermost, point) {
    /** @type {[number, number][]} */
    const layers = [];
    /** The first box that hides all that is further out. @type {Ground | null} */
    let opaque = null;
    let isFaded = false;
    for (let ground = /** @type {Ground | null} */ (innermost); ground; ground = ground.outer) {
      const isBehind = !ground.box || holdsPoint(ground.box, point) || scrollsInto(ground);
      const shows = !opaque || isFaded;
      if (ground.hasEffect || (shows && isBehind && (ground.hasPicture || this.hasBackdrop(ground.element))))
        return null;
      const background = isBehind ? ground.background : 0;
      if (background !== 0 || ground.opacity < 1) layers.push([background, ground.opacity]);
      if (shows && alphaOf(background) === 255) [opaque, isFaded] = [ground, false];
      isFaded ||= ground.opacity < 1;
    }
    const mayLieBehind = (/** @type {Ground} */ other) =>
      holdsPoint(/** @type {DOMRect} */ (other.box), point) &&
      (other.floater === innermost.floater || other.isSunk || innermost.floater !== null) &&
      !isDrawnIn(innermost, other) &&
      (!opaque || isDrawnIn(other, opaque));
    if (this.bands.get(Math.floor(point.y / BAND_PX))?.some(mayLieBehind)) return null;
    return [...layers, [this.canvas, 1]];
  }

  /**
   * Whether its `::before` or `::after` is a painted sheet that may lie under its text.
   * @param {Element} element
   */
  hasBackdrop(element) {
    const isSheet = (/** @type {string} */ pseudo) => {
      const style = getComputedStyle(element, pseudo);
      if (style.content === "none" || !["absolute", "fixed"].includes(style.position)) return false;
      const isPainted = style.backgroundImage !== "none" || alphaOf(parseColour(style.backgroundColor)) > 0;
      return isPainted && [style.width, style.height].every((it) => Number.parseFloat(it) >= MIN_PSEUDO_PX);
    };
    if (!this.pseudos.has(element)) this.pseudos.set(element, ["::before", "::after"].some(isSheet));
    return this.pseudos.get(element);
  }
}

/**
 * What a box scrolls has its background behind it, once it is in view.
 * @param {Ground} ground
 */
function scrollsInto({ element }) {
  return getComputedStyle(element).overflowY !== "visible";
}

/**
 * @param {Ground} inner
 * @param {Ground} outer
 */
function isDrawnIn(inner, outer) {
  let at = /** @type {Ground | null} */ (inner);
  while (at && at !== outer) at = at.outer;
  return at !== null;
}
