// Lays the copy out, moves what is out of place to where the live page has it, and names what is still not there.

/** @import { DrawnElement } from "../../drawing.js" */
/** @import { Gap, Rect } from "../../page/messages.js" */
/** @import { Copy } from "./copy.js" */

/** Less than this leaves a box on the same pixel, or nearly. */
const MAX_OFFSET = 0.3;
const MAX_TEXT_OFFSET = 4;
const FITTING_ROUNDS = 3;

/**
 * Gives each control the page's background and border, unless they are the ones that it has by nature.
 * @param {Copy} copy
 */
export function dressControls(copy) {
  const restyled = copy.elements.filter(([control, { skin }]) => {
    const own = skin && copy.stage.getComputedStyle(control);
    return own && Object.entries(skin).some(([name, value]) => own.getPropertyValue(name) !== value);
  });
  for (const [control, { skin, box }] of restyled)
    copy.setStyles(/** @type {HTMLElement} */ (control), skin ?? {}, box);
}

/**
 * A child whose snap area can be made to stand for the view, without moving anything.
 * @param {HTMLElement} box
 */
function snapTargetIn(box) {
  const isInFlow = (/** @type {HTMLElement} */ { style }) =>
    /^(relative|)$/.test(style.position) &&
    style.display !== "contents" &&
    !style.transform &&
    ![style.width, style.height].includes("0px");
  const items = /flex|grid/.test(box.style.display) ? /** @type {HTMLElement[]} */ ([...box.children]) : [];
  const item = items.find(isInFlow);
  if (item) return item;
  const marker = box.ownerDocument.createElement("span");
  // Chrome misplaces the snap area of an empty box.
  marker.style.cssText = "display: block; width: 1px; height: 1px; margin: 0 -1px -1px 0; flex: none";
  return box.insertBefore(marker, box.firstChild);
}

/**
 * An image runs no script and keeps no scroll position, but its boxes do snap. So each gets one place to snap to.
 * @param {Copy} copy
 */
export function scrollBoxes(copy) {
  const scrolled = copy.elements.flatMap(([element, { scroll, space }]) => {
    const box = /** @type {HTMLElement} */ (element);
    return scroll && !space ? [{ box, scroll, target: snapTargetIn(box) }] : [];
  });
  const margins = scrolled.map(({ box, scroll, target }) => {
    const [outer, inner] = [box.getBoundingClientRect(), target.getBoundingClientRect()];
    const scale = outer.width / box.offsetWidth || 1;
    // How far the target is from where the view should begin.
    const left = (inner.x - outer.x) / scale - box.clientLeft + box.scrollLeft - scroll[0];
    const top = (inner.y - outer.y) / scale - box.clientTop + box.scrollTop - scroll[1];
    return [
      top,
      box.clientWidth - left - inner.width / scale,
      box.clientHeight - top - inner.height / scale,
      left,
    ];
  });
  for (const [index, { box, target }] of scrolled.entries()) {
    box.style.scrollSnapType = "both mandatory";
    target.style.scrollSnapAlign = "start";
    target.style.scrollMargin = margins[index].map((length) => `${length}px`).join(" ");
  }
}

/**
 * A broken image takes another shape once it knows that it is broken.
 * @param {Copy} copy
 */
export async function awaitBrokenImages(copy) {
  const images = /** @type {HTMLImageElement[]} */ ([...copy.stage.document.images]);
  const broken = images.filter((image) => image.src === "data:," && !image.complete);
  await Promise.all(
    broken.map((image) => new Promise((resolve) => image.addEventListener("error", resolve))),
  );
}

/**
 * @param {HTMLElement} element
 * @param {number} x
 * @param {number} y
 */
function moveBox({ style }, x, y) {
  const add = (/** @type {string} */ name, /** @type {number} */ length) =>
    style.setProperty(name, `${(Number.parseFloat(style.getPropertyValue(name)) || 0) + length}px`);
  if (style.position === "sticky") {
    style.transform = `translate(${x}px, ${y}px) ${style.transform}`;
    return;
  }
  style.position ||= "relative";
  add("left", x);
  add("top", y);
  add("right", -x);
  add("bottom", -y);
}

/**
 * @param {Copy} copy
 * @param {number} zoom Of the copy's pixels to the page's.
 */
export function moveIntoPlace(copy, zoom) {
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    /** How far each element will have moved, with those round it. @type {Map<Element | null, number[]>} */
    const moved = new Map();
    /** @type {[HTMLElement, number, number][]} */
    const moves = [];
    for (const [element, { box, styles }] of copy.elements) {
      const carried = (styles.position !== "fixed" && moved.get(element.parentElement)) || [0, 0];
      moved.set(element, carried);
      if (!box || styles.display.startsWith("table-column")) continue;
      const now = element.getBoundingClientRect();
      // A run of text that wraps otherwise has no one place to be moved to.
      if (styles.display === "inline" && Math.abs(box.height - now.height / zoom) > 1) continue;
      const [x, y] = [box.x - now.x / zoom - carried[0], box.y - now.y / zoom - carried[1]];
      if (Math.max(Math.abs(x), Math.abs(y)) <= MAX_OFFSET) continue;
      moved.set(element, [carried[0] + x, carried[1] + y]);
      moves.push([/** @type {HTMLElement} */ (element), x, y]);
    }
    if (moves.length === 0) return;
    for (const move of moves) moveBox(...move);
  }
}

/**
 * Each text's lines in the copy, beside those of the live page.
 * @param {Copy} copy
 * @param {number} zoom
 */
function measureTexts(copy, zoom) {
  const range = copy.stage.document.createRange();
  return copy.texts.map(([text, lines]) => {
    range.selectNodeContents(text);
    const rects = range.getClientRects();
    const errors = lines.map(({ index, box }) => {
      const { x, y, width } = rects[index] ?? new DOMRect();
      return { x: box.x - x / zoom, y: box.y - y / zoom, width: box.width - width / zoom };
    });
    return { text, box: lines[0].box, errors };
  });
}

/**
 * Lines can differ in height where boxes do not, as an image has none of an old page's quirks.
 * @param {Copy} copy
 * @param {number} zoom
 */
export function moveTextIntoPlace(copy, zoom) {
  for (const { text, errors } of measureTexts(copy, zoom)) {
    const [{ x, y, width }] = errors;
    if (Math.abs(width) > 1 || Math.max(Math.abs(x), Math.abs(y)) < 1) continue;
    const holder = copy.stage.document.createElement("span");
    text.replaceWith(holder);
    holder.append(text);
    moveBox(holder, x, y);
  }
}

/**
 * @param {Copy} copy
 * @param {number} zoom
 * @returns {Gap[]} A gap for each patch of text that is not where the live page has it.
 */
export function misplacedText(copy, zoom) {
  /** @type {Rect[]} */
  const patches = [];
  for (const { box, errors } of measureTexts(copy, zoom)) {
    if (errors.flatMap(Object.values).every((error) => Math.abs(error) <= MAX_TEXT_OFFSET)) continue;
    const last = patches.at(-1);
    if (!last || Math.abs(box.y - last.y) > 100) patches.push(box);
  }
  return patches.map((rect) => ({ kind: "layout", rect }));
}
