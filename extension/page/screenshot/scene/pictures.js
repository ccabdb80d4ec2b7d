// The present content of images, canvases and videos.

/** @import { DrawnElement } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { askHooks, onHook } from "../../runtime/hook-link.js";

const MAX_COPY_SIDE = 4096;
const NO_PICTURE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";

/** The canvases that the page has handed to a worker. @type {WeakSet<EventTarget>} */
const workerCanvases = new WeakSet();
onHook("workerCanvas", (_, event) => workerCanvases.add(event.composedPath()[0]));

/**
 * A copy at no more than the size that shows. Throws if it is another site's.
 * @param {Sketch} sketch
 * @param {HTMLImageElement | HTMLCanvasElement | HTMLVideoElement} source
 * @param {number[]} natural
 * @param {string} fit
 */
function copyOfPicture(sketch, source, [width, height], fit) {
  const rect = sketch.rectOf(source);
  const shown = [Math.max(rect.width, source.clientWidth), Math.max(rect.height, source.clientHeight)];
  let [across, down] = [(shown[0] * devicePixelRatio) / width, (shown[1] * devicePixelRatio) / height];
  if (fit !== "fill") across = down = /none|scale-down/.test(fit) ? 1 : Math.max(across, down);
  // An image may be a vector drawing, which gains from being enlarged.
  const most =
    source instanceof HTMLImageElement && getComputedStyle(source).imageRendering === "auto" ? 1 / 0 : 1;
  const side = (/** @type {number} */ length, /** @type {number} */ scale) =>
    Math.min(Math.max(Math.round(length * Math.min(scale, most)), 1), MAX_COPY_SIDE);
  const copy = /** @type {HTMLCanvasElement} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", "canvas")
  );
  Object.assign(copy, { width: side(width, across), height: side(height, down) });
  const pen = /** @type {CanvasRenderingContext2D} */ (copy.getContext("2d", { willReadFrequently: true }));
  pen.drawImage(source, 0, 0, copy.width, copy.height);
  const url = copy.toDataURL();
  sketch.pictureBytes += url.length;
  return { url, pen };
}

/** @param {CanvasRenderingContext2D} pen */
function isClearedBuffer(pen) {
  const pixels = new Uint32Array(pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data.buffer);
  return (pixels[0] === 0 || pixels[0] === 0xff000000) && pixels.every((pixel) => pixel === pixels[0]);
}

/**
 * @param {Sketch} sketch
 * @param {HTMLImageElement} image
 * @param {string} fit
 */
function imagePicture(sketch, image, fit) {
  // A canvas would stretch a vector drawing, which in the page keeps its shape.
  const isVector = /^data:image\/svg|\.svg($|[?#])/.test(image.currentSrc);
  const isReshaped =
    Math.abs(image.naturalWidth * image.height - image.naturalHeight * image.width) > image.naturalWidth;
  try {
    // Its address may give another picture by now.
    if (image.naturalWidth > 0 && image.complete && !(isVector && isReshaped))
      return copyOfPicture(sketch, image, [image.naturalWidth, image.naturalHeight], fit).url;
  } catch {}
  return image.currentSrc || image.src;
}

/**
 * @param {Sketch} sketch
 * @param {HTMLCanvasElement} canvas
 * @param {string} fit
 */
function canvasPicture(sketch, canvas, fit) {
  if (canvas.width === 0 || canvas.height === 0) return NO_PICTURE;
  try {
    const { url, pen } = copyOfPicture(sketch, canvas, [canvas.width, canvas.height], fit);
    const keepsAll = askHooks("reportCanvases") === true;
    if (workerCanvases.has(canvas)) sketch.addGap("worker_canvas", canvas);
    else if (!keepsAll && isClearedBuffer(pen)) sketch.addGap("empty_canvas", canvas);
    return url;
  } catch {
    sketch.addGap("closed_canvas", canvas);
    return NO_PICTURE;
  }
}

/**
 * @param {Sketch} sketch
 * @param {HTMLVideoElement} video
 * @param {string} fit
 */
function videoPicture(sketch, video, fit) {
  const showsPoster = video.poster && video.played.length === 0 && video.currentTime === 0;
  try {
    if (video.controls || !video.paused) sketch.addGap("video", video);
    if (showsPoster) return video.poster;
    if (video.readyState < video.HAVE_CURRENT_DATA) return NO_PICTURE;
    return copyOfPicture(sketch, video, [video.videoWidth, video.videoHeight], fit).url;
  } catch {
    sketch.addGap("video", video);
    return NO_PICTURE;
  }
}

/**
 * Makes the copy of an image, a canvas or a video an image of what that shows now.
 * @param {Sketch} sketch
 * @param {Element} element
 * @param {DrawnElement} copy
 */
export function describePicture(sketch, element, copy) {
  const fit = copy.styles["object-fit"] ?? "fill";
  copy.tag = "img";
  // It keeps its size even if it turns out to be broken.
  if (copy.styles.display === "inline" && copy.styles.width) copy.styles.display = "inline-block";
  if (element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0) {
    // A broken image, which shows its text.
    const given = ["alt", "width", "height"].filter((name) => element.hasAttribute(name));
    copy.attributes = Object.fromEntries(given.map((name) => [name, element.getAttribute(name) ?? ""]));
    if (element.currentSrc || element.src) copy.picture = "data:,";
  } else if (!sketch.shows(element)) copy.picture = NO_PICTURE;
  else if (element instanceof HTMLImageElement)
    copy.picture = imagePicture(sketch, element, fit) || NO_PICTURE;
  else if (element instanceof HTMLCanvasElement) copy.picture = canvasPicture(sketch, element, fit);
  else if (element instanceof HTMLVideoElement) copy.picture = videoPicture(sketch, element, fit);
  else if (element instanceof HTMLInputElement) copy.picture = element.src || NO_PICTURE;
  else {
    copy.picture = NO_PICTURE;
    sketch.addGap("field", element);
  }
  if (copy.picture) sketch.urls.add(copy.picture);
}
