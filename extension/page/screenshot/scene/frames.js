// Frames are described by their own probes. Their parent says where each goes.

/** @import { DrawnElement } from "../../../drawing.js" */
/** @import { FramePlace } from "../../messages.js" */
/** @import { Sketch } from "./sketch.js" */

import { frameIndex } from "../../capture/builder.js";
import { intersection } from "../rects.js";
import { plainRect } from "./sketch.js";

/** @returns {FramePlace} */
export function framePlace() {
  return { index: frameIndex(window.parent, window), url: location.href, size: [innerWidth, innerHeight] };
}

/**
 * @param {Sketch} sketch
 * @param {HTMLElement} holder
 * @param {CSSStyleDeclaration} style
 * @param {DrawnElement} copy
 */
export function describeFrame(sketch, holder, style, copy) {
  copy.tag = "span";
  if (copy.styles.display === "inline") copy.styles.display = "inline-block";
  const inside =
    holder instanceof HTMLEmbedElement
      ? holder.getSVGDocument()?.defaultView
      : /** @type {HTMLIFrameElement} */ (holder).contentWindow;
  if (!inside) return sketch.addGap("frame", holder);
  if (!sketch.shows(holder)) return;
  const { paddingLeft, paddingTop, paddingRight, paddingBottom } = style;
  const [left, top, right, bottom] = [paddingLeft, paddingTop, paddingRight, paddingBottom].map(
    Number.parseFloat,
  );
  const [width, height] = [holder.clientWidth - left - right, holder.clientHeight - top - bottom].map(
    Math.round,
  );
  const outer = sketch.rectOf(holder);
  const scale = outer.width / holder.offsetWidth;
  const [x, y] = [outer.x + (holder.clientLeft + left) * scale, outer.y + (holder.clientTop + top) * scale];
  const { area } = sketch;
  const whole = new DOMRect(0, 0, width, height);
  const view = new DOMRect(Math.floor(area.x - x), Math.floor(area.y - y), area.width + 1, area.height + 1);
  const visible = plainRect(Math.abs(scale - 1) < 0.01 ? intersection(whole, view) : whole);
  if (visible.width < 1 || visible.height < 1) return;
  copy.frame = { index: sketch.frames.length, visible };
  sketch.frames.push({
    place: {
      index: frameIndex(window, inside),
      url: Reflect.get(holder, "src") ?? "",
      size: [width, height],
    },
    rect: { x, y, width: width * scale, height: height * scale },
    visible,
  });
}
