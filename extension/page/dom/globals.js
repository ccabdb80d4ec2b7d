// Where this world's global object is not the window, each use of one of the window's names is a slow look-up through
// a wrapper. A capture makes millions, so those that it uses for every node are copied.

const COPIED_GLOBALS = `Node Element HTMLElement HTMLFormElement HTMLImageElement HTMLInputElement
  HTMLBRElement HTMLSlotElement HTMLTextAreaElement SVGElement SVGSVGElement ShadowRoot Text DOMRect CSSStyleRule CSSGroupingRule
  CSSNestedDeclarations`;

export function copyGlobals() {
  if (/** @type {unknown} */ (globalThis) === window) return;
  const copy = (/** @type {string} */ name, /** @type {unknown} */ value) =>
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
  for (const name of COPIED_GLOBALS.split(/\s+/)) copy(name, Reflect.get(window, name));
  copy("getComputedStyle", window.getComputedStyle.bind(window));
}
