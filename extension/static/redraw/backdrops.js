// An image ignores `backdrop-filter`, so what lies behind such a box is painted first, and becomes its background.

/** @import { Drawing } from "../../drawing.js" */
/** @import { Copy } from "./copy.js" */

/**
 * @param {Copy} copy
 * @param {Drawing} drawing
 * @param {() => Promise<HTMLCanvasElement>} paint
 */
export async function filterBackdrops(copy, { area, density }, paint) {
  const panes = copy.elements.flatMap(([element, { styles }]) => {
    const { style } = /** @type {HTMLElement} */ (element);
    return styles["backdrop-filter"] ? [{ element, style, opacity: style.opacity }] : [];
  });
  if (panes.length === 0) return;
  const scale = devicePixelRatio;
  const rects = panes.map(({ element }) => element.getBoundingClientRect());
  for (const { style } of panes) style.opacity = "0";
  const behind = await paint();
  for (const [index, { style, opacity }] of panes.entries()) {
    const { x, y, width, height } = rects[index];
    const size = { width: Math.min(width * scale, 8192), height: Math.min(height * scale, 8192) };
    const canvas = Object.assign(document.createElement("canvas"), size);
    const pen = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    pen.filter = style.backdropFilter.replace(/([\d.]+)px/g, (_, length) => `${length * density}px`);
    pen.drawImage(behind, area.x * density - x * scale, area.y * density - y * scale);
    Object.assign(pen, { filter: "none", fillStyle: style.backgroundColor || "transparent" });
    pen.fillRect(0, 0, canvas.width, canvas.height);
    const own = style.backgroundImage ? `${style.backgroundImage}, ` : "";
    const backgroundSize = `${own && `${style.backgroundSize}, `}100% 100%`;
    Object.assign(style, { opacity, backgroundImage: `${own}url("${canvas.toDataURL()}")`, backgroundSize });
  }
}
