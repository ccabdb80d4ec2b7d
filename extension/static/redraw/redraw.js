// Draws a document from its description: as HTML inside an SVG image, which Chrome paints with no window.

/** @import { Drawing } from "../../drawing.js" */

import { filterBackdrops } from "./backdrops.js";
import { Copy, SVG } from "./copy.js";
import { fetchFiles } from "./files.js";
import {
  awaitBrokenImages,
  dressControls,
  misplacedText,
  moveIntoPlace,
  moveTextIntoPlace,
  scrollBoxes,
} from "./fitting.js";
import { loadFont } from "./fonts.js";

const NOT_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/**
 * An empty document in which the copy can be measured, which it cannot be as an image.
 * @param {Drawing} drawing
 * @param {number} zoom
 */
function openStage({ width, height }, zoom) {
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-same-origin");
  frame.style.cssText = `position: absolute; border: 0; width: ${width * zoom}px; height: ${height * zoom}px`;
  document.body.append(frame);
  const stage = /** @type {Window & typeof globalThis} */ (frame.contentWindow);
  // An image is never in quirks mode.
  stage.document.write("<!doctype html><body>");
  stage.document.close();
  stage.document.documentElement.style.overflow = "hidden";
  stage.document.body.style.margin = "0";
  return { frame, stage };
}

/**
 * @param {Drawing} drawing
 * @param {HTMLElement} root
 * @param {string} css
 */
async function paint({ width, height, density, area }, root, css) {
  const pixels = (/** @type {number} */ length) => Math.round(length * density);
  const style = Object.assign(document.createElementNS(SVG, "style"), { textContent: css });
  // The page was laid out in the screen's pixels, and rounded to them.
  const stageZoom = root.style.zoom;
  root.style.zoom = `${density}`;
  const [sheet, content] = [style, root].map((node) => new XMLSerializer().serializeToString(node));
  root.style.zoom = stageZoom;
  const svg = `<svg xmlns="${SVG}" width="${pixels(width)}" height="${pixels(height)}">${sheet}<foreignObject width="100%" height="100%">${content}</foreignObject></svg>`;
  const image = new Image();
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error("the copy of the page could not be drawn"));
    image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg.replace(NOT_XML, ""))}`;
  });
  const canvas = Object.assign(document.createElement("canvas"), {
    width: pixels(area.width),
    height: pixels(area.height),
  });
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(image, -pixels(area.x), -pixels(area.y));
  return canvas;
}

/**
 * Takes a `RedrawRequest` of core/src/tab/redrawing.rs, and gives a `Picture`.
 * @param {{ drawing: string, fetchable: string[], frames: (string | null)[] }} request
 */
export async function redraw(request) {
  /** @type {Drawing} */
  const drawing = JSON.parse(request.drawing);
  const files = new Map([...Object.entries(drawing.files), ...(await fetchFiles(request.fetchable))]);
  const zoom = drawing.density / devicePixelRatio;
  const { frame, stage } = openStage(drawing, zoom);
  try {
    const copy = new Copy(stage, files, request.frames);
    const fonts = await Promise.all(drawing.fonts.map((font) => loadFont(copy, font)));
    const root = /** @type {HTMLElement} */ (copy.build(drawing.root));
    root.style.zoom = `${zoom}`;
    stage.document.body.append(root);
    await awaitBrokenImages(copy);
    dressControls(copy);
    scrollBoxes(copy);
    moveIntoPlace(copy, zoom);
    moveTextIntoPlace(copy, zoom);
    const gaps = [...copy.gaps, ...misplacedText(copy, zoom)];
    const css = [...fonts, ...Array.from(copy.sheet.cssRules, (rule) => rule.cssText)].join("\n");
    await filterBackdrops(copy, drawing, () => paint(drawing, root, css));
    return { picture: (await paint(drawing, root, css)).toDataURL(), gaps };
  } finally {
    frame.remove();
  }
}
