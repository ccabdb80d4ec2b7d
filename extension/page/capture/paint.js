// The facts by which core judges whether a person can see something: fading, clipping and where text is drawn.

import { pageScroller } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { FACT } from "./facts.js";
import { InkReader } from "./ink.js";
import { MARK } from "./kept/tree.js";

/** @import { Area, Paint } from "../messages.js" */
/** @import { CapturedTree } from "./kept/tree.js" */

/**
 * A drawn element, and those that it is drawn inside.
 * @typedef {object} Layer
 * @property {Element} element
 * @property {number} index Its place in the capture.
 * @property {CSSStyleDeclaration} style
 * @property {number} facts
 * @property {Layer | null} outer
 * @property {boolean} isSkipped It is laid out only once it is near the viewport.
 * @property {number} opacity With that of the layers around it.
 * @property {Area | null} room Text that starts in it shows to its end. Null if a box may cut text short.
 * @property {{ shows: boolean } | null} flow Shared by text that runs on in one size. This and the rest are read when first needed.
 * @property {string | null} fontSize
 * @property {DOMRect | null} box
 * @property {boolean | null} holdsFixed
 * @property {number | null} ink
 * @property {number[] | null} backgrounds Its own, if it has one, and those of the layers around it.
 * @property {number | null} background
 */

const SCROLLING = /auto|scroll/;
/** A box that hides its overflow scrolls all the same if a script draws a scroll bar for it. */
const DRAWN_SCROLL_BAR = ":is([class*=scrollbar i], [class*=scroll-bar i], [class*=__rail])";
export const SCRIPTED_SCROLLER = `:has(> ${DRAWN_SCROLL_BAR}, ~ ${DRAWN_SCROLL_BAR}), [class*=scrollable i]`;
const PAINT_CONTAINMENT = /paint|strict|content/;
/** Core's limit for small text is well below this many square pixels. */
const PLAIN_AREA_PER_LETTER = 24;
/** Gives a place to a box that has no height yet. */
const SKIPPED_MARGIN = 4;
/** A fade that starts later than this is not under way. */
const MAX_FADE_DELAY_MS = 1000;

export class PaintReader {
  /** @type {Paint} */
  out = { ...rootArea(), texts: [], plain: [], effects: [], clips: [], containers: [], inks: [] };
  range = new Range();
  /** The page around a frame may cut part of it off. */
  room = this.out.locked.includes(true) || window !== window.top ? null : this.out.reach;

  /** @param {CapturedTree} tree */
  constructor(tree) {
    this.tree = tree;
    this.inks = new InkReader(this.out.inks, tree);
  }

  /**
   * @param {Element} element
   * @param {number} index
   * @param {CSSStyleDeclaration} style
   * @param {number} facts
   * @param {Layer | null} outer
   * @param {string} skipping Its `content-visibility`.
   * @returns {Layer}
   */
  addElement(element, index, style, facts, outer, skipping) {
    if (facts & FACT.TOP_LAYER) outer = null;
    /** @type {Layer} */
    const layer = {
      element,
      index,
      style,
      facts,
      outer,
      isSkipped: skipping === "auto" && isSkipped(element),
      opacity: outer?.opacity ?? 1,
      room: facts & FACT.FIXED || element instanceof SVGElement ? null : outer ? outer.room : this.room,
      flow: null,
      fontSize: null,
      box: null,
      holdsFixed: null,
      ink: null,
      backgrounds: null,
      background: null,
    };
    this.addEffects(layer);
    if (facts & (FACT.FIXED | FACT.ABSOLUTE)) {
      const container = containerOf(layer);
      this.out.containers.push([index, container]);
      this.tree.placeIn(index, container);
    }
    if (skipping === "auto") this.tree.mark(index, MARK.SKIPS | MARK.POLLED);
    const mayClip = facts & (FACT.BLOCK | FACT.INLINE_BOX) || element instanceof SVGSVGElement;
    if (layer.isSkipped) this.addSkipped(layer);
    else if (mayClip && index > 0) this.addClip(layer, skipping === "auto");
    return layer;
  }

  /** @param {Layer} layer */
  addEffects(layer) {
    const { element, style, facts } = layer;
    const { opacity: written, filter, clipPath, maskImage } = style;
    const clip = facts & (FACT.FIXED | FACT.ABSOLUTE) ? style.clip : "auto";
    const turned = (facts & (FACT.BLOCK | FACT.INLINE_BOX)) !== 0 && facesAway(layer);
    const isPlain = written === "1" && filter === "none" && clipPath === "none" && maskImage === "none";
    if ((isPlain && clip === "auto" && !turned) || style.display === "contents") return;
    const opacity = written === "1" ? 1 : Math.max(Number(written), comingOpacity(element));
    layer.opacity *= opacity;
    if (clip !== "auto" || clipPath !== "none") layer.room = null;
    this.out.effects.push({
      node: layer.index,
      bounds: areaOf(native(element).getBoundingClientRect()),
      opacity,
      filter,
      clip,
      clip_path: clipPath,
      mask: maskImage.slice(0, 200),
      faces_away: turned,
    });
  }

  /**
   * @param {Layer} layer
   * @param {boolean} isContained
   */
  addClip(layer, isContained) {
    const { element, index, style, facts } = layer;
    const clipsOverflow = isContained || facts & FACT.CLIPS || element instanceof SVGSVGElement;
    if (!clipsOverflow && !PAINT_CONTAINMENT.test(style.contain)) return;
    // The body's overflow usually belongs to the viewport.
    if (element === document.body && getComputedStyle(document.documentElement).overflow === "visible")
      return;
    if (element instanceof SVGSVGElement && style.overflow === "visible") return;
    const bounds = areaOf(native(element).getBoundingClientRect());
    const { scrollWidth, scrollHeight, clientWidth, clientHeight, scrollLeft, scrollTop } = native(element);
    const [spareX, spareY] = [scrollWidth - clientWidth, scrollHeight - clientHeight];
    if (spareX > 0 || spareY > 0) this.tree.mark(index, MARK.SCROLLS | MARK.POLLED);
    const isScripted = (spareX > 0 || spareY > 0) && native(element).matches(SCRIPTED_SCROLLER);
    const scrolls = (/** @type {string} */ overflow) => isScripted || SCROLLING.test(overflow);
    const across = spareX > 0 && scrolls(style.overflowX) ? spareX : 0;
    const down = spareY > 0 && scrolls(style.overflowY) ? spareY : 0;
    const reach = across || down ? reachOf(bounds, style, [scrollLeft, scrollTop], [across, down]) : bounds;
    this.out.clips.push({ node: index, bounds, reach });
    layer.room =
      layer.room && spareX <= across && spareY <= down && isWithin(bounds, layer.room) ? reach : null;
  }

  /**
   * Such a box will grow to hold its content.
   * @param {Layer} layer
   */
  addSkipped({ element, index }) {
    const box = areaOf(native(element).getBoundingClientRect());
    const bounds = { ...box, top: box.top - SKIPPED_MARGIN, bottom: box.bottom + SKIPPED_MARGIN };
    const endless = Number.MAX_SAFE_INTEGER;
    // One that takes the width of its content has none yet either.
    const right = box.right > box.left ? box.right : endless;
    this.out.clips.push({
      node: index,
      bounds: { ...bounds, right },
      reach: { ...bounds, right, bottom: endless },
    });
  }

  /**
   * @param {Text} node
   * @param {number} index
   * @param {Layer} layer Its parent's.
   */
  addText(node, index, layer) {
    // Measuring is the slowest step. Text that runs on from some that plainly shows needs none.
    const flow = layer.room && this.inks.standsOutAnywhere(layer) ? flowOf(layer) : null;
    if (flow?.shows) return void this.out.plain.push(index);
    this.range.selectNodeContents(node);
    const lines = this.range.getClientRects();
    let [left, top, right, bottom, area] = [Infinity, Infinity, -Infinity, -Infinity, 0];
    for (let at = 0; at < lines.length; at++) {
      const { x, y, width, height } = lines[at];
      left = Math.min(left, x);
      top = Math.min(top, y);
      right = Math.max(right, x + width);
      bottom = Math.max(bottom, y + height);
      area += width * height;
    }
    if (lines.length === 0) return void this.out.texts.push(index, 0, 0, 0, 0, 0);
    const round = Math.round;
    this.out.texts.push(index, round(left), round(top), round(right), round(bottom), round(area));
    if (!flow || !layer.room)
      return this.inks.addText(index, layer, { x: (left + right) / 2, y: (top + bottom) / 2 });
    flow.shows =
      isWithin({ left, top, right, bottom }, layer.room) && area >= PLAIN_AREA_PER_LETTER * node.length;
  }
}

/** @param {Layer} layer */
function flowOf(layer) {
  let owner = layer;
  while (!owner.flow && owner.outer && runsOn(owner, owner.outer)) owner = owner.outer;
  owner.flow ??= { shows: false };
  layer.flow = owner.flow;
  return owner.flow;
}

/**
 * Whether an element's text simply continues that of the one around it.
 * @param {Layer} layer
 * @param {Layer} outer
 */
function runsOn(layer, outer) {
  const { style, facts } = layer;
  if (facts & (FACT.BLOCK | FACT.INLINE_BOX)) return false;
  layer.fontSize ??= style.fontSize;
  outer.fontSize ??= outer.style.fontSize;
  return (
    layer.fontSize === outer.fontSize &&
    style.position === "static" &&
    style.marginLeft === "0px" &&
    style.zoom === "1"
  );
}

/**
 * @param {DOMRect} rect
 * @returns {Area}
 */
function areaOf({ left, top, right, bottom }) {
  return { left, top, right, bottom };
}

/**
 * @param {Area} inner
 * @param {Area} outer
 */
export function isWithin(inner, outer) {
  return (
    inner.left >= outer.left &&
    inner.top >= outer.top &&
    inner.right <= outer.right &&
    inner.bottom <= outer.bottom
  );
}

/** @param {Element} element */
export function isSkipped(element) {
  const inner = native(native(element).firstElementChild);
  return !inner?.checkVisibility() || !inner.checkVisibility({ contentVisibilityAuto: true });
}

/** Where the document can be scrolled to, and on which axes the page has taken scrolling away. */
function rootArea() {
  const [root, body] = [document.documentElement, document.body];
  const view = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  if (!root) return { reach: view, locked: /** @type {[boolean, boolean]} */ ([false, false]) };
  const own = getComputedStyle(root);
  const { overflowX, overflowY } = own.overflow === "visible" && body ? getComputedStyle(body) : own;
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = pageScroller();
  const spare = [Math.max(scrollWidth - clientWidth, 0), Math.max(scrollHeight - clientHeight, 0)];
  const { direction, writingMode } = getComputedStyle(body ?? root);
  const reach = reachOf(view, { direction, writingMode, flexDirection: "" }, [scrollX, scrollY], spare);
  const locked = [overflowX, overflowY].map((overflow) => /hidden|clip/.test(overflow));
  return { reach, locked: /** @type {[boolean, boolean]} */ (locked) };
}

/**
 * The part of a box's content that scrolling brings into it.
 * @param {Area} bounds
 * @param {{ direction: string, writingMode: string, flexDirection: string }} style
 * @param {number[]} position
 * @param {number[]} spare How far it scrolls on each axis.
 * @returns {Area}
 */
function reachOf(bounds, { direction, writingMode, flexDirection }, [x, y], [across, down]) {
  const fromRight = (direction === "rtl" || writingMode.endsWith("rl")) !== (flexDirection === "row-reverse");
  const before = across && (x < 0 || (x === 0 && fromRight)) ? across + x : across && x;
  const above = down && (y < 0 || (y === 0 && flexDirection === "column-reverse")) ? down + y : down && y;
  const { left, top, right, bottom } = bounds;
  return {
    left: left - before,
    top: top - above,
    right: right + across - before,
    bottom: bottom + down - above,
  };
}

/**
 * The layer whose overflow applies to a positioned element, or null for the document or the viewport.
 * @param {Layer} layer
 */
function containerOf({ facts, outer }) {
  for (let at = outer; at; at = at.outer) {
    if (facts & FACT.ABSOLUTE && at.style.position !== "static") return at.index;
    at.holdsFixed ??= holdsFixed(at.style);
    if (at.holdsFixed) return at.index;
  }
  return null;
}

/** @param {CSSStyleDeclaration} style */
function holdsFixed(style) {
  const { transform, translate, scale, rotate, perspective, filter, backdropFilter, contain, willChange } =
    style;
  return (
    [transform, translate, scale, rotate, perspective, filter, backdropFilter].some((it) => it !== "none") ||
    style.contentVisibility === "auto" ||
    /layout|paint|strict|content/.test(contain) ||
    /transform|translate|scale|rotate|perspective|filter/.test(willChange)
  );
}

/**
 * Whether it is the back of a flipped card.
 * @param {Layer} layer
 */
function facesAway({ style, outer }) {
  if (style.backfaceVisibility !== "hidden") return false;
  const matrix = new DOMMatrix(style.transform);
  for (let at = outer; at?.style.transformStyle === "preserve-3d"; at = at.outer)
    matrix.preMultiplySelf(new DOMMatrix(at.style.transform));
  return matrix.m33 < 0;
}

/**
 * The opacity that a fade which has begun is heading for. A hidden page may be slow to draw it.
 * @param {Element} element
 */
function comingOpacity(element) {
  const opacities = native(element)
    .getAnimations()
    .flatMap(({ playState, effect }) => {
      if (playState !== "running" || !(effect instanceof KeyframeEffect)) return [];
      const { delay, progress, duration } = effect.getComputedTiming();
      if (Number(delay) > MAX_FADE_DELAY_MS || Number(duration) > 10 * MAX_FADE_DELAY_MS) return [];
      const ahead = effect.getKeyframes().filter((frame) => frame.computedOffset > (progress ?? 0));
      return ahead.map((frame) => Number(frame.opacity ?? 0) || 0);
    });
  return Math.max(0, ...opacities);
}
