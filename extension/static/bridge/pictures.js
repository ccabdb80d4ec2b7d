// Paints a screenshot on the worker's own canvas, so that no mark ever touches a page.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/**
 * A `Layout` of core/src/tab/screenshot.rs.
 * @typedef {{ width: number, height: number, strips: { from: Box, to: Box }[], marks: [number, Box][] }} Layout
 */

const MARK_COLOUR = "#c8005a";
const TAG_HEIGHT = 15;

/**
 * The place beside `box` that hides least of other controls and tags, so that it is plain whose tag it is.
 * @param {Box} box
 * @param {number} width
 * @param {number} height
 * @param {Box[]} taken
 * @param {OffscreenCanvas} canvas
 */
function placeTag(box, width, height, taken, canvas) {
  const corners = [
    [box.x, box.y - height],
    [box.x + box.width, box.y],
    [box.x - width, box.y],
    [box.x, box.y + box.height],
  ];
  const places = corners.map(([left, top]) => {
    const x = Math.max(Math.min(left, canvas.width - width), 0);
    const y = Math.max(Math.min(top, canvas.height - height), 0);
    const hiddenOf = (/** @type {Box} */ other) =>
      Math.max(Math.min(x + width, other.x + other.width) - Math.max(x, other.x), 0) *
      Math.max(Math.min(y + height, other.y + other.height) - Math.max(y, other.y), 0);
    return { x, y, width, height, hidden: taken.reduce((sum, other) => sum + hiddenOf(other), 0) };
  });
  return places.reduce((best, place) => (place.hidden < best.hidden ? place : best));
}

/**
 * @param {OffscreenCanvasRenderingContext2D} pen
 * @param {Layout["marks"]} marks
 * @param {number} zoom
 */
function drawMarks(pen, marks, zoom) {
  Object.assign(pen, { strokeStyle: MARK_COLOUR, lineWidth: 2 * zoom, textBaseline: "middle" });
  pen.font = `bold ${11 * zoom}px sans-serif`;
  for (const [, { x, y, width, height }] of marks) pen.strokeRect(x, y, width, height);
  const taken = marks.map(([, box]) => box);
  for (const [ref, box] of marks) {
    const [width, height] = [pen.measureText(`e${ref}`).width + 6 * zoom, TAG_HEIGHT * zoom];
    const tag = placeTag(box, width, height, taken, pen.canvas);
    const { x: left, y: top } = tag;
    taken.push(tag);
    pen.fillStyle = MARK_COLOUR;
    pen.fillRect(left, top, width, height);
    pen.fillStyle = "white";
    pen.fillText(`e${ref}`, left + 3 * zoom, top + height / 2 + zoom);
  }
}

/**
 * Gives the picture's bytes.
 * @param {string[]} captures One data URL for each strip.
 * @param {string} json
 */
bridge.paintPicture = async (captures, json) => {
  /** @type {{ layout: Layout & { scale: number }, viewport: [number, number], format: string, quality: number }} */
  const { layout, viewport, format, quality } = JSON.parse(json);
  const canvas = new OffscreenCanvas(layout.width, layout.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  pen.imageSmoothingQuality = "high";
  for (const [index, { from, to }] of layout.strips.entries()) {
    const capture = await createImageBitmap(await (await fetch(captures[index])).blob());
    const [across, down] = [capture.width / viewport[0], capture.height / viewport[1]];
    const [x, y] = [Math.round(from.x * across), Math.round(from.y * down)];
    const width = Math.round((from.x + from.width) * across) - x;
    const height = Math.round((from.y + from.height) * down) - y;
    pen.drawImage(capture, x, y, width, height, to.x, to.y, to.width, to.height);
    capture.close();
  }
  drawMarks(pen, layout.marks, Math.max(layout.scale, 1));
  return (await canvas.convertToBlob({ type: `image/${format}`, quality: quality / 100 })).arrayBuffer();
};
