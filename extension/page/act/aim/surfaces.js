// The drawn parts by which a person reaches an element.

/** @import { Need } from "../../messages.js" */

import { flatDescendants, selfAndAncestors } from "../../dom/flat-tree.js";
import { deepElementAt } from "../../dom/hit-test.js";
import { native, nativeOfAnyKind } from "../../dom/native.js";

const MAX_TRACK_PX = 48;

/**
 * What a person would aim at, best first: a control is often hidden behind a label or a drawn stand-in.
 * @param {Element} element
 * @param {Need} need
 */
export function surfacesOf(element, need) {
  const { labels: ownLabels, editContext } = nativeOfAnyKind(element);
  /** @type {Element[]} */
  const labels = [...(ownLabels ?? [])];
  const isField = native(element).matches("input, textarea, select") || !!editContext;
  const { width, height } = native(element).getBoundingClientRect();
  const style = getComputedStyle(element);
  const visuallyHidden = style.opacity === "0" || Number(style.zIndex) < 0 || width < 6 || height < 6;
  const toggles = native(element).matches("[type=checkbox], [type=radio], [type=file]");
  const needsWrapper = isField && visuallyHidden && !(toggles && labels.some(isDrawn));
  const isRange = native(element).matches("input[type=range]");
  const around = (needsWrapper || isRange) && native(element).checkVisibility() ? wrappersOf(element) : [];
  const wrappers = needsWrapper ? around : around.filter(isThumbOrTrack);
  const candidates = [element, ...(toggles || wrappers.length > 0 ? labels : []), ...wrappers];
  const surfaces = candidates.filter((it) => isDrawn(it) && (it === element || it !== document.body));
  if (surfaces.length === 0 && (style.display === "contents" || native(element).checkVisibility())) {
    const child = flatDescendants(element).find(isDrawn);
    if (child) surfaces.push(child);
  }
  if (isField && surfaces[0] === element && (need === "Typing" || native(element).role === "combobox")) {
    surfaces.push(...placeholderOver(element));
  }
  return surfaces;
}

/**
 * The nearest boxes around a field, short of one that has scrolled it away or cut it off.
 * @param {Element} field
 */
function wrappersOf(field) {
  const { top, bottom } = field.getBoundingClientRect();
  const around = selfAndAncestors(field).slice(1, 4);
  const end = around.findIndex((it) => {
    const box = native(it).getBoundingClientRect();
    // Such a box only hides a slider's input inside its thumb.
    if (box.width === 1 && box.height === 1 && native(field).matches("[type=range]")) return false;
    return (top > box.bottom || bottom < box.top) && getComputedStyle(it).overflowY !== "visible";
  });
  return end < 0 ? around : around.slice(0, end);
}

/** @param {Element} box */
function isThumbOrTrack(box) {
  const { width, height } = native(box).getBoundingClientRect();
  return Math.min(width, height) <= MAX_TRACK_PX;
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
    selfAndAncestors(field)
      .slice(1, 3)
      .some((it) => it !== document.body && native(it).contains(over));
  const clear = near && getComputedStyle(over).backgroundColor === "rgba(0, 0, 0, 0)";
  return clear &&
    native(over).textContent?.trim() &&
    native(over).getBoundingClientRect().height <= height * 2
    ? [over]
    : [];
}

/** @param {Element} element */
function isDrawn(element) {
  const { width, height } = native(element).getBoundingClientRect();
  const hasArea = element instanceof SVGElement ? width + height > 0 : width > 0 && height > 0;
  return hasArea && native(element).checkVisibility({ visibilityProperty: true });
}
