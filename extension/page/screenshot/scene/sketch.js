// What is gathered while a document is described.

/** @import { DrawnElement } from "../../../drawing.js" */
/** @import { FrameOpening, Gap, GapKind, Rect } from "../../messages.js" */

import { native } from "../../dom/native.js";

/** Shadows and overflowing text reach into the view from boxes outside it. */
const VIEW_MARGIN = 100;

export class Sketch {
  /** The elements that are near the view, or have something inside that is. @type {Set<Element>} */
  wanted = new Set();
  /** @type {Map<Element, DOMRect>} */
  rects = new Map();
  /** @type {Gap[]} */
  gaps = [];
  /** @type {FrameOpening[]} */
  frames = [];
  /** The files that styles and pictures name. @type {Set<string>} */
  urls = new Set();
  /** Each list of font families, with where it is first seen. @type {Map<string, Rect>} */
  families = new Map();
  /** Dialogs and popovers, which are drawn over all else. @type {DrawnElement[]} */
  topLayer = [];
  /** The SVG elements that others refer to, each with a name of its own. @type {Map<Element | string, string>} */
  references = new Map();
  /** @type {DrawnElement | undefined} */
  body;
  selected = getSelection()?.isCollapsed === false ? getSelection()?.getRangeAt(0) : undefined;
  usesCounters = false;
  elementCount = 0;
  pictureBytes = 0;

  /** @param {Rect} area The part of the viewport to draw. */
  constructor(area) {
    this.area = area;
  }

  /** @param {Element} element */
  rectOf(element) {
    return this.rects.get(element) ?? native(element).getBoundingClientRect();
  }

  /**
   * @param {Rect} rect
   * @param {number} [margin]
   */
  isNear({ x, y, width, height }, margin = VIEW_MARGIN) {
    const { area } = this;
    return (
      x < area.x + area.width + margin &&
      x + width > area.x - margin &&
      y < area.y + area.height + margin &&
      y + height > area.y - margin
    );
  }

  /** @param {Element} element */
  shows(element) {
    const rect = this.rectOf(element);
    const isDrawn = native(element).checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return isDrawn && rect.width > 0 && rect.height > 0 && this.isNear(rect, 0);
  }

  /**
   * @param {GapKind} kind
   * @param {Element} element
   */
  addGap(kind, element) {
    if (this.shows(element)) this.gaps.push({ kind, rect: plainRect(this.rectOf(element)) });
  }
}

/**
 * @param {Rect} rect
 * @returns {Rect}
 */
export function plainRect({ x, y, width, height }) {
  return { x, y, width, height };
}
