// A hidden page gets no scroll events, and its smooth scrolls never move.

import { isEmulatingClock, wrap, wrapped } from "../probe-link.js";
import { ancestorsOf } from "./observers.js";
import { frameSteps, scheduleFrame } from "./timers.js";

/** Boxes that may have scrolled since the last frame, with where they stood. @type {Map<Element, string>} */
const scrollStartPositions = new Map();

/** @param {Element} box */
function scrollPositionOf(box) {
  return `${box.scrollLeft} ${box.scrollTop}`;
}

/**
 * @param {(self: any) => Element[]} boxesOf
 * @returns {Parameters<typeof wrap>[2]}
 */
function withScrollEvents(boxesOf) {
  return (call, args, self) => {
    if (!isEmulatingClock()) return call(...args);
    const boxes = boxesOf(self);
    for (const box of boxes)
      if (!scrollStartPositions.has(box)) scrollStartPositions.set(box, scrollPositionOf(box));
    scheduleFrame();
    return call(
      ...args.map((arg) => (arg && typeof arg === "object" ? { ...arg, behavior: "instant" } : arg)),
    );
  };
}

export function hookScrolls() {
  const page = () => document.scrollingElement ?? document.documentElement;
  const itself = withScrollEvents((box) => [box]);
  for (const name of ["scroll", "scrollTo", "scrollBy"]) {
    wrap(
      window,
      name,
      withScrollEvents(() => [page()]),
    );
    wrap(Element.prototype, name, itself);
  }
  wrap(
    Element.prototype,
    "scrollIntoView",
    withScrollEvents((element) => [...ancestorsOf(element)]),
  );
  for (const name of ["scrollTop", "scrollLeft"]) {
    const { set } = Object.getOwnPropertyDescriptor(Element.prototype, name) ?? {};
    if (set)
      Object.defineProperty(Element.prototype, name, { set: /** @type {any} */ (wrapped(set, itself)) });
  }
  frameSteps.before.push(() => {
    const moved = [...scrollStartPositions].filter(([box, place]) => scrollPositionOf(box) !== place);
    scrollStartPositions.clear();
    for (const [box] of moved) {
      const [target, bubbles] = box === page() ? [document, true] : [box, false];
      for (const name of ["scroll", "scrollend"]) target.dispatchEvent(new Event(name, { bubbles }));
    }
  });
}
