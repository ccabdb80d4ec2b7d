// Finds the point at which a person would reach an element.

/** @import { Aim, AimRequest, Cover, Need, Point, Spot } from "../messages.js" */

import { nextFrame } from "../clock.js";
import { deepElementAt, flatDescendants, lineage } from "../dom.js";
import { askHooks } from "../hook-link.js";
import { elementFor, refOf } from "../refs.js";
import { reveal } from "./scrolling.js";

/** The centre first, then towards each side and corner. */
const AIM_FRACTIONS = [0.5, 0.2, 0.8].flatMap((down) => [0.5, 0.15, 0.85].map((across) => [across, down]));
const MOVING_PROPERTY = /transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height/i;

/** The element that the pointer's next aimed move must hit. @type {{ surface: Element | null }} */
export const aimed = { surface: null };

/**
 * @param {AimRequest} request
 * @returns {Promise<Aim>}
 */
export async function aim({ target, need, offset, thorough }) {
  const element = elementFor(target);
  const nothing = {
    attached: !!element,
    point: null,
    rect: new DOMRect(),
    disabled: false,
    moving: false,
    cover: null,
  };
  if (!element) return nothing;
  const surfaces = surfacesOf(element, need);
  if (surfaces.length === 0) return nothing;

  /** @type {ScrollLogicalPosition[]} */
  const alignments = thorough && need !== "Sight" ? ["center", "end", "start", "center"] : ["center"];
  if (need === "Sight" && !offset) reveal(surfaces[0], "center", null, true);
  let found = bestPoint(surfaces, offset);
  for (const alignment of need === "Position" ? [] : alignments) {
    if (found && !found.obstacle) break;
    reveal(surfaces[0], alignment, offset && pointIn(surfaces[0], offset), false);
    found = bestPoint(surfaces, offset);
  }
  if (!found) return nothing;
  const { surface, point, obstacle } = found;
  // What lies in the way is the element's own container, which clips it.
  if (obstacle && need !== "Position" && isClippedBy(surface, obstacle)) return nothing;
  aimed.surface = surface;
  const rect = surface.getBoundingClientRect();
  const moving = need !== "Position" && need !== "Sight" && (await isMoving(surface, rect));
  const cover = obstacle && describeCover(obstacle, surface);
  return { attached: true, point, rect, disabled: isDisabled(element), moving, cover };
}

/**
 * @param {Point | null} wanted The middle of the viewport, if null.
 * @returns {Spot}
 */
export function spotAt(wanted) {
  const point = wanted ?? { x: Math.round(innerWidth / 2), y: Math.round(innerHeight / 2) };
  const hit = deepElementAt(point);
  const ref = hit && "contentWindow" in hit ? refOf(hit) : null;
  if (!hit || ref === null) return { point: hit && point, frame: null };
  const { x, y, scale } = contentOrigin(hit);
  return { point, frame: [ref, { x: (point.x - x) / scale, y: (point.y - y) / scale }] };
}

/**
 * Whether a pointer on `hit` counts as being on `surface`.
 * @param {Element | null} hit
 * @param {Element} surface
 */
export function reaches(hit, surface) {
  const around = lineage(hit);
  if (around.some((it) => it === surface || (it instanceof HTMLLabelElement && it.control === surface)))
    return true;
  // A caption that lets the pointer through to its button.
  const passesOn = getComputedStyle(surface).pointerEvents === "none";
  return (
    passesOn &&
    hit !== document.documentElement &&
    hit !== document.body &&
    lineage(surface)
      .slice(1, 4)
      .some((it) => it === hit)
  );
}

/**
 * What a person would aim at, best first: a control is often hidden behind a label or a drawn stand-in.
 * @param {Element} element
 * @param {Need} need
 */
function surfacesOf(element, need) {
  const { labels: ownLabels, editContext } = /** @type {any} */ (element);
  /** @type {Element[]} */
  const labels = [...(ownLabels ?? [])];
  const isField = element.matches("input, textarea, select") || !!editContext;
  const { width, height } = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const tucked = style.opacity === "0" || Number(style.zIndex) < 0 || width < 6 || height < 6;
  const standIns = isField && tucked && element.checkVisibility() ? lineage(element).slice(1, 4) : [];
  const toggles = element.matches("[type=checkbox], [type=radio], [type=file]");
  const candidates = [element, ...(toggles || standIns.length > 0 ? labels : []), ...standIns];
  const surfaces = candidates.filter((it) => isDrawn(it) && (it === element || it !== document.body));
  if (surfaces.length === 0 && (style.display === "contents" || element.checkVisibility())) {
    const child = flatDescendants(element).find(isDrawn);
    if (child) surfaces.push(child);
  }
  if (isField && surfaces[0] === element && (need === "Typing" || element.role === "combobox")) {
    surfaces.push(...placeholderOver(element));
  }
  return surfaces;
}

/**
 * A see-through caption that a field's own widget draws over it.
 * @param {Element} field
 */
function placeholderOver(field) {
  const { x, y, width, height } = field.getBoundingClientRect();
  const over = deepElementAt({ x: x + width / 2, y: y + height / 2 });
  const near =
    over &&
    lineage(field)
      .slice(1, 3)
      .some((it) => it !== document.body && it.contains(over));
  const clear = near && getComputedStyle(over).backgroundColor === "rgba(0, 0, 0, 0)";
  return clear && over.textContent?.trim() && over.getBoundingClientRect().height <= height * 2 ? [over] : [];
}

/** @param {Element} element */
function isDrawn(element) {
  const { width, height } = element.getBoundingClientRect();
  const hasArea = element instanceof SVGElement ? width + height > 0 : width > 0 && height > 0;
  return hasArea && element.checkVisibility({ visibilityProperty: true });
}

/**
 * The best clear point on any of the surfaces, or else the first point and what is in its way.
 * @param {Element[]} surfaces
 * @param {Point | null} offset
 */
function bestPoint(surfaces, offset) {
  let fallback = null;
  for (const surface of surfaces) {
    for (const point of offset ? [pointIn(surface, offset)] : pointsOn(surface)) {
      const hit = deepElementAt(point);
      if (!hit) continue;
      const obstacle = reaches(hit, surface) ? null : hit;
      const between = lineage(hit).slice(0, Math.max(lineage(hit).indexOf(surface), 0));
      // A button in the middle of a card would take the card's click.
      const onOtherControl = between.some((it) => it.matches("a[href], button, input, select, textarea"));
      if (!obstacle && (!onOtherControl || (surface instanceof HTMLLabelElement && !hit.closest("a"))))
        return { surface, point, obstacle };
      if (!fallback || (fallback.obstacle && !obstacle)) fallback = { surface, point, obstacle };
    }
  }
  return fallback;
}

/** @param {Element} element */
function* pointsOn(element) {
  const boxes = [...element.getClientRects()].slice(0, 3);
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 0 || height < 0) continue;
    for (const [across, down] of AIM_FRACTIONS) {
      yield { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
    }
  }
}

/**
 * @param {Element} element
 * @param {Point} offset
 */
function pointIn(element, offset) {
  const { x, y, scale } = contentOrigin(element);
  return { x: x + offset.x * scale, y: y + offset.y * scale };
}

/**
 * The corner that offsets count from. A frame's is inside its border, and scales with it.
 * @param {Element} element
 */
function contentOrigin(element) {
  const { x, y, width } = element.getBoundingClientRect();
  if (!("contentWindow" in element && element instanceof HTMLElement)) return { x, y, scale: 1 };
  const style = getComputedStyle(element);
  const scale = width / element.offsetWidth || 1;
  const left = element.clientLeft + Number.parseFloat(style.paddingLeft);
  const top = element.clientTop + Number.parseFloat(style.paddingTop);
  return { x: x + left * scale, y: y + top * scale, scale };
}

/**
 * @param {Element} surface
 * @param {Element} obstacle
 */
function isClippedBy(surface, obstacle) {
  const around = lineage(surface);
  const box = surface.getBoundingClientRect();
  const cutsOff = (/** @type {Element} */ it) => {
    const { left, top, right, bottom, width, height } = it.getBoundingClientRect();
    const outside = box.left >= right || box.right <= left || box.top >= bottom || box.bottom <= top;
    return (outside || !width || !height) && getComputedStyle(it).overflow !== "visible";
  };
  return around.slice(1, -2).some(cutsOff) && !obstacle.closest("dialog");
}

/** @param {Element} element */
function isDisabled(element) {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const around = lineage(control);
  const nativelyOff = around.some((it) => it.matches(":disabled:not(fieldset)"));
  return nativelyOff || around.find((it) => it.hasAttribute("aria-disabled"))?.ariaDisabled === "true";
}

/**
 * @param {Element} surface
 * @param {DOMRect} before
 */
async function isMoving(surface, before) {
  const moves = lineage(surface)
    .flatMap((it) => it.getAnimations())
    .filter(({ playState, effect }) => {
      const frames = effect instanceof KeyframeEffect ? effect.getKeyframes() : [];
      return (
        playState === "running" &&
        frames.some((frame) => Object.keys(frame).some((key) => MOVING_PROPERTY.test(key)))
      );
    });
  // An endless animation, such as a pulsing button, is as still as it will ever be.
  if (moves.length > 0)
    return moves.some(({ effect }) => Number.isFinite(effect?.getComputedTiming().endTime));
  // A script can only move it from a timer or a frame, and the hooks know when the next is due.
  const restless = askHooks("restlessFor");
  if (restless === null) return false;
  const until = performance.now() + Math.min(Number(restless) || 0, 100);
  do await nextFrame();
  while (performance.now() < until);
  const after = surface.getBoundingClientRect();
  return (
    after.x !== before.x ||
    after.y !== before.y ||
    after.width !== before.width ||
    after.height !== before.height
  );
}

/**
 * Names the whole bar or dialog in the way, not the scrap of it that was hit.
 * @param {Element} obstacle
 * @param {Element} surface
 * @returns {Cover}
 */
function describeCover(obstacle, surface) {
  const shared = new Set(lineage(surface));
  const own = lineage(obstacle).filter((it) => !shared.has(it));
  const whole = own.findLast((it) => /fixed|sticky|absolute/.test(getComputedStyle(it).position)) ?? obstacle;
  const classes = [...whole.classList].slice(0, 2).map((name) => `.${name}`);
  const selector = whole.localName + (whole.id ? `#${whole.id}` : classes.join(""));
  const text = own.length > 0 ? (whole.ariaLabel ?? /** @type {HTMLElement} */ (whole).innerText ?? "") : "";
  return { reference: refOf(whole), selector, text: text.slice(0, 400) };
}
