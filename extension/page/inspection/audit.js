// The measurements by which core audits a captured document.

import { isBroken } from "../capture/element-facts.js";
import { nodesOfCapture } from "../dom/refs.js";
import { measureOverflow } from "./overflow.js";
import { TextPaints } from "./text-paint.js";

/** @import { AuditRequest, Measurements } from "../messages.js" */

/**
 * @param {AuditRequest} request
 * @returns {Measurements | null}
 */
export function measureForAudit({ capture, texts }) {
  const nodes = nodesOfCapture(capture);
  if (!nodes) return null;
  const paints = new TextPaints(nodes);
  /** @type {Measurements} */
  const out = {
    texts: texts.map((index) => paints.of(nodes[index])),
    overflow: measureOverflow(nodes),
    broken_images: [],
    unloaded_images: [],
  };
  for (const [index, image] of nodes.entries()) {
    if (!(image instanceof HTMLImageElement)) continue;
    if (isBroken(image)) out.broken_images.push([index, (image.currentSrc || image.src).slice(0, 2000)]);
    else if (!image.complete) out.unloaded_images.push(index);
  }
  return out;
}
