// A hidden page gets no scroll events, and its smooth scrolls never move.

import { standingIn, wrap, wrapped } from "../probe-link.js";
import { ancestorsOf } from "./observers.js";
import { frameDuties, wantFrame } from "./timers.js";

/** Boxes that may have scrolled since the last frame, with where they stood. @type {Map<Element, string>} */
const scrollSuspects = new Map();

/** @param {Element} box */
function scrollPlace(box) {
  return `${box.scrollLeft} ${box.scrollTop}`;
}

/**
 * @param {(self: any) => Element[]} boxesOf
 * @returns {Parameters<typeof wrap>[2]}
 */
function announcingScroll(boxesOf) {
  return (call, args, self) => {
    if (!standingIn()) return call(...args);
    const boxes = boxesOf(self);
    for (const box of boxes) if (!scrollSuspects.has(box)) scrollSuspects.set(box, scrollPlace(box));
    wantFrame();
    return call(
      ...args.map((arg) => (arg && typeof arg === "object" ? { ...arg, behavior: "instant" } : arg)),
    );
  };
}

export function hookScrolls() {
  const page = () => document.scrollingElement ?? document.documentElement;
  const itself = announcingScroll((box) => [box]);
  for (const name of ["scroll", "scrollTo", "scrollBy"]) {
    wrap(
      window,
      name,
      announcingScroll(() => [page()]),
    );
    wrap(Element.prototype, name, itself);
  }
  wrap(
    Element.prototype,
    "scrollIntoView",
    announcingScroll((element) => [...ancestorsOf(element)]),
  );
  for (const name of ["scrollTop", "scrollLeft"]) {
    const { set } = Object.getOwnPropertyDescriptor(Element.prototype, name) ?? {};
    if (set)
      Object.defineProperty(Element.prototype, name, { set: /** @type {any} */ (wrapped(set, itself)) });
  }
  frameDuties.before.push(() => {
    const moved = [...scrollSuspects].filter(([box, place]) => scrollPlace(box) !== place);
    scrollSuspects.clear();
    for (const [box] of moved) {
      const [target, bubbles] = box === page() ? [document, true] : [box, false];
      for (const name of ["scroll", "scrollend"]) target.dispatchEvent(new Event(name, { bubbles }));
    }
  });
}
