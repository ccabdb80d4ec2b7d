// Styles as the sheets state them. `getComputedStyle` turns `auto` and percentages into pixels.

import { native } from "../dom/native.js";

const STATED_PROPERTIES = "width min-width max-width margin-right left right transform grid-template-columns";

/**
 * Runs `read` with a way to get those properties of an element.
 * @template T
 * @param {(stated: (element: Element, name: string) => string) => T} read
 */
export function withStatedStyles(read) {
  if ("computedStyleMap" in Element.prototype)
    return read((element, name) => `${native(element).computedStyleMap().get(name)}`);
  // A backdrop has no box to measure, so it gives what it inherits unchanged. No frame is drawn meanwhile.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`::backdrop { ${STATED_PROPERTIES.replace(/\S+/g, "$&: inherit !important;")} }`);
  /** @type {Set<Document | ShadowRoot>} */
  const roots = new Set();
  try {
    return read((element, name) => {
      const root = /** @type {Document | ShadowRoot} */ (native(element).getRootNode());
      if (!roots.has(root)) root.adoptedStyleSheets.push(sheet);
      roots.add(root);
      return getComputedStyle(element, "::backdrop").getPropertyValue(name);
    });
  } finally {
    for (const root of roots) root.adoptedStyleSheets.pop();
  }
}
