// Describes what a document shows, for the offscreen page to draw. It only reads the page.

/** @import { Drawing, DrawnElement } from "../../../drawing.js" */
/** @import { Rect, Scene } from "../../messages.js" */

import { pageScroller } from "../../dom/flat-tree.js";
import { describeElement, embeddedDescriber, MAX_DRAWN_ELEMENTS, noteFilesAndFonts } from "./elements.js";
import { scrollBarParts } from "./parts.js";
import { isOwnFile, readOwnFile } from "./resources/files.js";
import { fontsOf } from "./resources/fonts.js";
import { Sketch } from "./sketch.js";
import { BACKGROUND_ROWS, copyUnusual } from "./styles.js";
import { surveyElement } from "./survey.js";
import { describeReferences } from "./vectors.js";

/** A message between the extension's parts holds 64 MB. */
const MAX_PICTURE_CHARS = 53e6;
const PREFERS_DARK = "(prefers-color-scheme: dark)";

/** @param {CSSStyleDeclaration} root */
function isDarkDocument({ colorScheme }) {
  const stated =
    colorScheme === "normal"
      ? document.querySelector("meta[name=color-scheme]")?.getAttribute("content")
      : colorScheme;
  return !!stated?.includes("dark") && (!stated.includes("light") || matchMedia(PREFERS_DARK).matches);
}

/**
 * The background and the scrolling of the root, or else of the body, belong to the viewport.
 * @param {DrawnElement} html
 * @param {DrawnElement | undefined} bodyCopy
 * @returns {DrawnElement} The background, as a box behind all others.
 */
function takeCanvas(html, bodyCopy) {
  const { documentElement: root, body } = document;
  const rootStyle = getComputedStyle(root);
  const isRoots = Object.keys(copyUnusual(rootStyle, BACKGROUND_ROWS)).length > 0 || !bodyCopy;
  const background = copyUnusual(isRoots ? rootStyle : getComputedStyle(body), BACKGROUND_ROWS);
  for (const name in background) delete (isRoots ? html : bodyCopy).styles[name];
  for (const copy of rootStyle.overflow === "visible" && bodyCopy ? [html, bodyCopy] : [html]) {
    delete copy.styles.overflow;
    delete copy.scroll;
  }
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = pageScroller();
  const { x, y, right, bottom } = root.getBoundingClientRect();
  const [width, height] = [Math.max(scrollWidth, clientWidth), Math.max(scrollHeight, clientHeight)];
  const insets = [y + scrollY, width - right - scrollX, height - bottom - scrollY, x + scrollX];
  const styles = {
    ...background,
    position: "absolute",
    top: "0",
    left: "0",
    width: `${width}px`,
    height: `${height}px`,
    "z-index": "-2147483647",
    "box-sizing": "border-box",
    // It is placed by the root's box, and repeats beyond it.
    padding: insets.map((inset) => `${Math.max(inset, 0)}px`).join(" "),
    "background-origin": "content-box",
    "background-clip": "border-box",
  };
  return { tag: "span", styles, children: [] };
}

/**
 * @param {Sketch} sketch
 * @returns {DrawnElement}
 */
function describeViewport(sketch) {
  const root = document.documentElement;
  const style = getComputedStyle(root);
  sketch.wanted.add(root);
  if (document.body) sketch.wanted.add(document.body);
  const html = describeElement(sketch, root, []) ?? { tag: "span", styles: {}, children: [] };
  const canvas = takeCanvas(html, sketch.body);
  noteFilesAndFonts(sketch, root, canvas);
  // No margin reaches through the root.
  if (html.styles.display === "block") html.styles.display = "flow-root";
  const isDark = isDarkDocument(style);
  html.styles["color-scheme"] = isDark ? "dark" : "light";
  const isTop = window === window.parent;
  // The window's scroll bars are dark in a dark browser, unless the page says otherwise.
  const followsBrowser = isTop && style.colorScheme === "normal" && matchMedia(PREFERS_DARK).matches;
  const { clientWidth, clientHeight } = pageScroller();
  const bar = (/** @type {number} */ room) => (room > 1 ? "scroll" : "hidden");
  return {
    tag: "span",
    styles: {
      display: "block",
      position: "relative",
      isolation: "isolate",
      width: `${innerWidth}px`,
      height: `${innerHeight}px`,
      overflow: `${bar(innerHeight - clientHeight)} ${bar(innerWidth - clientWidth)}`,
      "color-scheme": isDark || followsBrowser ? "dark" : "light",
      "scrollbar-color": style.scrollbarColor,
      "scrollbar-width": style.scrollbarWidth,
      // A frame lets the page round it show through.
      "background-color": isDark ? "Canvas" : isTop ? "white" : "transparent",
    },
    parts: { ...scrollBarParts(root), ...(document.body && scrollBarParts(document.body)) },
    scroll: [scrollX, scrollY],
    children: [canvas, html, ...sketch.topLayer],
  };
}

/**
 * @param {Rect} area
 * @param {boolean} usesCounters
 */
function sketchOf(area, usesCounters) {
  const sketch = Object.assign(new Sketch(area), { usesCounters });
  surveyElement(sketch, document.documentElement, 1 / 0);
  return { sketch, root: describeViewport(sketch) };
}

/**
 * @param {Rect | null} visible
 * @returns {Promise<Scene>}
 */
export async function describeScene(visible) {
  const area = visible ?? { x: 0, y: 0, width: innerWidth, height: innerHeight };
  const first = sketchOf(area, false);
  // Few pages count, and following their counters means reading the style of every element.
  const { sketch, root } = first.sketch.usesCounters ? sketchOf(area, true) : first;
  root.children.push(await describeReferences(sketch, embeddedDescriber(sketch)));
  const fonts = fontsOf(sketch);
  const urls = [...sketch.urls].filter((url) => !url.startsWith("data:"));
  /** @type {Drawing["files"]} */
  const files = {};
  const read = async (/** @type {string} */ url) => {
    const file = await readOwnFile(url);
    if (file !== undefined) files[url] = file;
    sketch.pictureBytes += file?.length ?? 0;
  };
  await Promise.all(urls.filter(isOwnFile).map(read));
  const foreign = urls.filter((url) => !(url in files) && /^https?:/.test(url));
  /** @type {Drawing} */
  const drawing = {
    width: innerWidth,
    height: innerHeight,
    density: devicePixelRatio,
    area,
    root,
    fonts,
    files,
  };
  const fits = sketch.elementCount <= MAX_DRAWN_ELEMENTS && sketch.pictureBytes <= MAX_PICTURE_CHARS;
  return {
    drawing: fits ? JSON.stringify(drawing) : null,
    foreign,
    frames: sketch.frames,
    gaps: sketch.gaps,
  };
}
