// Finds the point at which a person would reach an element.

/** @import { Aim, AimRequest, Point, Spot } from "../../messages.js" */

import { selfAndAncestors } from "../../dom/flat-tree.js";
import { deepElementAt, isHitOn } from "../../dom/hit-test.js";
import { native } from "../../dom/native.js";
import { elementFor, refOf } from "../../dom/refs.js";
import { layOutNearby } from "../../hidden-page/skipped-content.js";
import { aimed } from "../common/pointer-state.js";
import { revealElement } from "../common/scrolling.js";
import {
  describeCover,
  describeInert,
  ignoresPointer,
  isBarePage,
  isClippedBy,
  isDisabled,
  isMoving,
} from "./obstacles.js";
import { offsetIn, pointIn } from "./offsets.js";
import { likelyPoints, otherPoints } from "./points.js";
import { surfacesOf } from "./surfaces.js";

/**
 * @param {AimRequest} request
 * @returns {Promise<Aim>}
 */
export async function aim({ target, need, offset, thorough, spares_locked }) {
  // A hidden page that keeps us busy may not have had its turn since the capture.
  if (document.hidden) layOutNearby();
  const element = elementFor(target);
  const nothing = {
    attached: !!element,
    point: null,
    rect: new DOMRect(),
    disabled: false,
    moving: false,
    cover: null,
    inert: null,
    ignores_pointer: false,
  };
  if (!element) return nothing;
  const surfaces = surfacesOf(element, need);
  if (surfaces.length === 0) return nothing;

  /** @type {ScrollLogicalPosition[]} */
  const alignments = thorough && need !== "Sight" ? ["center", "end", "start", "center"] : ["center"];
  if (need === "Sight" && !offset) revealElement(surfaces[0], "center", null, true);
  const pointsOn = (/** @type {Element} */ it) => (offset ? [pointIn(it, offset)] : likelyPoints(it));
  let found = bestPoint(surfaces, pointsOn);
  for (const alignment of need === "Position" ? [] : alignments) {
    if (found && !found.obstacle) break;
    revealElement(surfaces[0], alignment, offset && pointIn(surfaces[0], offset), false, spares_locked);
    found = bestPoint(surfaces, pointsOn);
  }
  const mustHit = need !== "Position" && need !== "Sight";
  if (found?.obstacle && !offset && mustHit) {
    const other = bestPoint(surfaces, otherPoints);
    if (other && !other.obstacle) found = other;
  }
  if (!found) return { ...nothing, rect: native(surfaces[0]).getBoundingClientRect() };
  const { surface, point, obstacle } = found;
  // What lies in the way is the element's own container, which clips it.
  if (obstacle && need !== "Position" && isClippedBy(surface, obstacle)) return nothing;
  aimed.surface = surface;
  const rect = native(surface).getBoundingClientRect();
  const moving = mustHit && (await isMoving(surface, rect));
  // A dialog often switches off the page behind it, and is then the thing to deal with.
  const isBehindDialog =
    obstacle !== null &&
    selfAndAncestors(obstacle).some((it) => native(it).matches(":modal, [aria-modal=true]"));
  const inert = isBehindDialog ? null : describeInert(element);
  const ignores_pointer = !!obstacle && !isBehindDialog && ignoresPointer(surface);
  if (obstacle && !inert && !ignores_pointer && mustHit && isBarePage(obstacle)) return { ...nothing, rect };
  return {
    attached: true,
    point,
    rect,
    disabled: isDisabled(element),
    moving,
    cover: obstacle && describeCover(obstacle, surface),
    inert,
    ignores_pointer,
  };
}

/**
 * @param {Point | null} wanted The middle of the viewport, if null.
 * @returns {Spot}
 */
export function spotAt(wanted) {
  const point = wanted ?? { x: Math.round(innerWidth / 2), y: Math.round(innerHeight / 2) };
  const hit = deepElementAt(point);
  const ref = hit && "contentWindow" in native(hit) ? refOf(hit) : null;
  if (!hit || ref === null) return { point: hit && point, frame: null };
  return { point, frame: [ref, offsetIn(hit, point)] };
}

/**
 * The best clear point on any of the surfaces, or else the first point and what is in its way.
 * @param {Element[]} surfaces
 * @param {(surface: Element) => Iterable<Point>} pointsOn
 */
function bestPoint(surfaces, pointsOn) {
  let fallback = null;
  for (const surface of surfaces) {
    for (const point of pointsOn(surface)) {
      const hit = deepElementAt(point);
      if (!hit) continue;
      const obstacle = isHitOn(hit, surface) ? null : hit;
      const between = selfAndAncestors(hit).slice(0, Math.max(selfAndAncestors(hit).indexOf(surface), 0));
      // A button in the middle of a card would take the card's click.
      const onOtherControl = between.some((it) =>
        native(it).matches("a[href], button, input, select, textarea"),
      );
      if (
        !obstacle &&
        (!onOtherControl || (surface instanceof HTMLLabelElement && !native(hit).closest("a")))
      )
        return { surface, point, obstacle };
      if (!fallback || (fallback.obstacle && !obstacle)) fallback = { surface, point, obstacle };
    }
  }
  return fallback;
}
