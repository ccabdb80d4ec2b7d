// Reads a range input or a `role=slider`.

/** @import { Slider } from "../messages.js" */

import { controlFor } from "../dom/fields.js";
import { flatDescendants, selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { elementFor, refOf } from "../dom/refs.js";

/** How deep in its track a thumb may lie. */
const TRACK_LEVELS = 5;

/**
 * The slider that an element is, labels or holds.
 * @param {number} target
 * @returns {Slider | null}
 */
export function readSlider(target) {
  const named = elementFor(target);
  if (!named) return null;
  const inside = () => slidersIn(named).filter((_, __, all) => all.length === 1);
  const slider = [named, controlFor(named)].find(isSlider) ?? inside().at(0);
  if (!slider) return null;
  const own = native(slider);
  const input = slider instanceof HTMLInputElement && slider.type === "range" ? slider : null;
  const isVertical = own.ariaOrientation === "vertical";
  return {
    reference: refOf(slider),
    is_input: !!input,
    is_hidden: !!input && isHidden(input),
    is_stepless: input?.step === "any",
    is_vertical: isVertical,
    now: positionOf(slider),
    min: input ? (number(input.min) ?? 0) : number(own.ariaValueMin),
    max: input ? (number(input.max) ?? 100) : number(own.ariaValueMax),
    text: own.ariaValueText?.trim() ?? "",
    others: otherThumbs(slider, isVertical).flatMap((it) => positionOf(it) ?? []),
  };
}

/** @param {Element} element */
function isSlider(element) {
  return native(element).matches("input[type=range], [role=slider]");
}

/** @param {Element} element */
function slidersIn(element) {
  return [...flatDescendants(element).filter((it) => isSlider(it) && native(it).checkVisibility())];
}

/** @param {string | null} text */
function number(text) {
  return text?.trim() && Number.isFinite(Number(text)) ? Number(text) : null;
}

/** @param {Element} slider */
function positionOf(slider) {
  return number(slider instanceof HTMLInputElement ? slider.value : native(slider).ariaValueNow);
}

/** @param {HTMLInputElement} input */
function isHidden(input) {
  return selfAndAncestors(input)
    .slice(0, 2)
    .some((it) => {
      const { opacity, clip, clipPath } = getComputedStyle(it);
      const { width, height } = native(it).getBoundingClientRect();
      return opacity === "0" || clip !== "auto" || clipPath !== "none" || Math.max(width, height) <= 2;
    });
}

/**
 * The thumbs that are placed in the same box as this one, and in line with it.
 * @param {Element} slider
 * @param {boolean} isVertical
 */
function otherThumbs(slider, isVertical) {
  const across = (/** @type {Element} */ it) => native(it).getBoundingClientRect()[isVertical ? "x" : "y"];
  const isPlaced = (/** @type {Element} */ it) => getComputedStyle(it).position === "absolute";
  return selfAndAncestors(slider)
    .slice(0, TRACK_LEVELS)
    .filter(isPlaced)
    .flatMap((thumb) =>
      [...(native(native(thumb).parentElement)?.children ?? [])].filter((it) => it !== thumb),
    )
    .filter(isPlaced)
    .flatMap((it) => (isSlider(it) ? [it] : slidersIn(it)))
    .filter((it) => Math.abs(across(it) - across(slider)) < 4);
}
