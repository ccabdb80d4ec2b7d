// Chrome focuses the window when a click opens a tab, so such a link is handed to the worker instead.

import { selfAndAncestors } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { progress } from "./events.js";

/**
 * @param {Element} target
 * @param {MouseEvent} click
 */
export function sendClick(target, click) {
  const path = selfAndAncestors(target);
  const link = /** @type {HTMLAnchorElement | undefined} */ (
    path.find((it) => native(it).matches("a[href], area[href]"))
  );
  const done = new AbortController();
  // Added last, this runs after the page's own listeners, wherever the click stops.
  const takeOver = (/** @type {Event} */ event) => {
    const isLast = event.cancelBubble || event.currentTarget === window;
    if (event !== click || !isLast || event.defaultPrevented || !link || !opensNewTab(link, click)) return;
    event.preventDefault();
    progress.found.links.push(link.href);
  };
  for (const stop of link ? [...path, document, window] : [])
    native(stop).addEventListener(click.type, takeOver, done);
  progress.cancelled.set(click.type, !native(target).dispatchEvent(click));
  done.abort();
}

/**
 * @param {HTMLAnchorElement} link
 * @param {MouseEvent} click
 */
function opensNewTab(link, click) {
  // A sandboxed frame may be forbidden to open tabs, and only the browser knows.
  const ordinary = /^https?:$/.test(link.protocol) && origin !== "null" && !link.isContentEditable;
  if (!ordinary || click.button === 2 || link.hasAttribute("download") || link.relList.contains("opener"))
    return false;
  const target = link.target || document.querySelector("base[target]")?.getAttribute("target");
  return (
    target?.toLowerCase() === "_blank" ||
    click.button === 1 ||
    click.ctrlKey ||
    click.metaKey ||
    click.shiftKey
  );
}
