import assert from "node:assert/strict";
import { output } from "./system/processes.js";

/** The `format`, `width` and `height` of an image file, as ImageMagick reads them. */
export async function measure(file) {
  const [format, width, height] = (await output("identify", ["-format", "%m %w %h", file])).split(" ");
  return { format: format.toLowerCase(), width: Number(width), height: Number(height) };
}

/** The colour of one pixel, such as `#ff0000`. */
export async function pixel(file, x, y) {
  const hex = await output("convert", [file, "-depth", 8, "-format", `%[hex:p{${x},${y}}]`, "info:"]);
  return `#${hex.slice(0, 6).toLowerCase()}`;
}

/** The arguments that turn a colour white and all else black. */
const only = (colour) => `-alpha off -fill black +opaque ${colour} -fill white -opaque ${colour}`.split(" ");

/** How many pixels have exactly this colour. */
export async function countColour(file, colour) {
  const marked = [file, ...only(colour)];
  return Math.round(Number(await output("convert", [...marked, "-format", "%[fx:mean*w*h]", "info:"])));
}

/** Whether any pixel has exactly this colour. */
export async function hasColour(file, colour) {
  return (await countColour(file, colour)) > 0;
}

/** The middle `[x, y]` of the largest patch of a colour, if it has at least `least` pixels. */
export async function findColour(file, colour, least) {
  const marked = [file, ...only(colour)];
  const listing = ["-define", "connected-components:verbose=true", "-connected-components", 4, "null:"];
  const patch = (await output("convert", [...marked, ...listing])).match(/([\d.]+),([\d.]+) (\d+) \w+\(255/);
  return patch && Number(patch[3]) >= least ? [patch[1], patch[2]].map(Math.round) : undefined;
}

/** The share of pixels, in percent, whose colours are more than 15% apart in two pictures of one size. */
export async function percentDifferent(one, other) {
  const size = await measure(one);
  assert.deepEqual(await measure(other), size);
  const differing = ["-metric", "AE", "-fuzz", "15%", "-compare", "-format", "%[distortion]", "info:"];
  const count = Number(await output("convert", [one, other, "-alpha", "off", ...differing]));
  return (100 * count) / (size.width * size.height);
}
