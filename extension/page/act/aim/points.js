// The points at which to try an element.

import { native } from "../../dom/native.js";

/** The centre first, then towards each side and corner. */
const AIM_FRACTIONS = [0.5, 0.2, 0.8].flatMap((down) => [0.5, 0.15, 0.85].map((across) => [across, down]));
const GRID_STEPS = 14;
const GRID_FRACTIONS = Array.from({ length: GRID_STEPS ** 2 }, (_, index) =>
  [index % GRID_STEPS, Math.floor(index / GRID_STEPS)].map((step) => (step + 0.5) / GRID_STEPS),
);
const MAX_OUTLINES = 8;
const OUTLINE_FRACTIONS = [0.5, 0.25, 0.75, 0.37, 0.63, 0.12, 0.88, 0.03, 0.97];

/** @param {Element} element */
export function likelyPoints(element) {
  return pointsInBoxes(element, AIM_FRACTIONS);
}

/**
 * For a shape that fills little of its box, or that is mostly covered.
 * @param {Element} element
 */
export function* otherPoints(element) {
  const shapes = [
    element,
    ...native(element).querySelectorAll("path, line, polyline, polygon, circle, ellipse, rect"),
  ];
  for (const shape of shapes.filter((it) => it instanceof SVGGeometryElement).slice(0, MAX_OUTLINES)) {
    const toViewport = shape.checkVisibility() && shape.getScreenCTM();
    for (const fraction of toViewport ? OUTLINE_FRACTIONS : []) {
      const { x, y } = shape
        .getPointAtLength(shape.getTotalLength() * fraction)
        .matrixTransform(toViewport || undefined);
      yield { x: Math.round(x), y: Math.round(y) };
    }
  }
  yield* pointsInBoxes(element, GRID_FRACTIONS);
}

/**
 * @param {Element} element
 * @param {number[][]} fractions
 */
function* pointsInBoxes(element, fractions) {
  for (const box of [...native(element).getClientRects()].slice(0, 3)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 0 || height < 0) continue;
    for (const [across, down] of fractions) {
      yield { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
    }
  }
}
