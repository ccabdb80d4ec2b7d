// A document's web fonts, for laying its copy out and for drawing it.

/** @import { DrawnFont } from "../../drawing.js" */
/** @import { Copy } from "./copy.js" */

/**
 * Loads a font on the stage, and gives its rule for the picture.
 * @param {Copy} copy
 * @param {DrawnFont} font
 */
export async function loadFont(copy, { family, url, descriptors, box }) {
  const isLocal = url.startsWith("local(");
  const file = url.startsWith("data:") ? url : copy.files.get(url);
  try {
    if (!isLocal && !file?.startsWith("data:")) throw new Error("no file");
    const source = file ? await (await fetch(file)).arrayBuffer() : url;
    const stated = Object.entries(descriptors).filter(([, value]) => value && !/[;{}]/.test(value));
    const camel = (/** @type {string} */ name) =>
      name.replace(/^font-/, "").replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    const given = Object.fromEntries(stated.map(([name, value]) => [camel(name), value]));
    const face = new copy.stage.FontFace(family, source, given);
    copy.stage.document.fonts.add(face);
    await face.load();
    const lines = stated.map(([name, value]) => `${name}: ${value};`).join("");
    return `@font-face { font-family: ${JSON.stringify(family)}; src: ${file ? `url("${file}")` : url}; ${lines} }`;
  } catch {
    copy.gaps.push({ kind: "font", rect: box, name: family });
    return "";
  }
}
