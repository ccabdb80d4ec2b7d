// A hidden page gets no scroll events, and its smooth scrolls never move.

import { defineProperty, descriptorOf, dispatchOn, SavedEvent, SavedMap } from "../../shared/builtins.js";
import { append, filtered, mapped, nodeProperty } from "../../shared/plain.js";
import { isEmulatingClock, wrap, wrapped } from "../probe-link.js";
import { ancestorsOf } from "./observers.js";
import { frameSteps, scheduleFrame } from "./timers.js";

/** Boxes that may have scrolled since the last frame, with where they stood. @type {Map<Element, string>} */
const scrollStartPositions = new SavedMap();

/** @param {Element} box */
function scrollPositionOf(box) {
  return `${nodeProperty(box, "scrollLeft")} ${nodeProperty(box, "scrollTop")}`;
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
      ...mapped(args, (arg) => (arg && typeof arg === "object" ? { ...arg, behavior: "instant" } : arg)),
    );
  };
}

export function hookScrolls() {
  const page = () => nodeProperty(document, "scrollingElement") ?? nodeProperty(document, "documentElement");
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
    const { set } = descriptorOf(Element.prototype, name) ?? {};
    if (set) defineProperty(Element.prototype, name, { set: wrapped(set, itself) });
  }
  append(frameSteps.before, () => {
    const moved = filtered(scrollStartPositions, ([box, place]) => scrollPositionOf(box) !== place);
    scrollStartPositions.clear();
    for (const [box] of moved) {
      const [target, bubbles] = box === page() ? [document, true] : [box, false];
      for (const name of ["scroll", "scrollend"]) dispatchOn(target, new SavedEvent(name, { bubbles }));
    }
  });
}
