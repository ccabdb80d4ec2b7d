// Finds the elements on screen that may open a menu when hovered.

/** @import { Point } from "../messages.js" */

import { queryDeep, selfAndAncestors } from "../dom/flat-tree.js";
import { native } from "../dom/native.js";
import { lease } from "../runtime/lease.js";
import { hoverSelectors } from "./common/css-states.js";
import { pointer } from "./common/pointer-state.js";

const TRIGGER_MARKER = "data-lendtab-trigger";
const MENU_ITEM = "a[href], button, input, select, [role^=menuitem], [role=button], [role=link], [onclick]";
/** Signs of a menu that a script opens. */
const SCRIPTED_TRIGGER = "[aria-haspopup]:not([aria-haspopup=false]), [onmouseenter], [onmouseover]";
const SCRIPTED_MENU = "[role=menu], :is(nav, header, [role=navigation], [role=menubar]) :is(ul, li > div)";

/** @type {Element[]} */
let markedTriggers = [];

/**
 * Marks them for a capture to find, and says where the pointer rests.
 * @returns {[string, Point | null]} The selector of the marked elements, and that place.
 */
export function markHoverTriggers() {
  const owners = [...hoverSelectors(), SCRIPTED_MENU].flatMap((selector) => {
    const besideIt = /:hover\s*[+~]/.test(selector);
    const menus = document.querySelectorAll(`:is(${selector.replace(/(?<!\\):hover/g, ":where(*)")})`);
    return [...menus].filter(isClosedMenu).map((menu) => ownerOf(menu, besideIt));
  });
  const triggers = [...owners, ...queryDeep(SCRIPTED_TRIGGER)].filter((it) => it !== undefined).map(handleOf);
  markedTriggers = [...new Set(triggers)].filter(isOnScreen);
  for (const trigger of markedTriggers) native(trigger).toggleAttribute(TRIGGER_MARKER, true);
  return [`[${TRIGGER_MARKER}]`, pointer.over.length > 0 ? { x: pointer.x, y: pointer.y } : null];
}

export function unmarkHoverTriggers() {
  for (const trigger of markedTriggers.splice(0)) native(trigger).removeAttribute(TRIGGER_MARKER);
}

/** @param {Element} element */
function isShown(element) {
  return native(element).checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
function isOnScreen(element) {
  const { left, top, right, bottom, width, height } = native(element).getBoundingClientRect();
  const within = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  return within && width > 0 && height > 0 && isShown(element);
}

/** @param {Element} menu */
function isClosedMenu(menu) {
  return (
    !isShown(menu) && (native(menu).matches(MENU_ITEM) || native(menu).querySelector(MENU_ITEM) !== null)
  );
}

/**
 * The nearest thing that shows, around a menu or before it.
 * @param {Element} menu
 * @param {boolean} besideIt
 */
function ownerOf(menu, besideIt) {
  const around = selfAndAncestors(menu).filter((it) => !native(it).matches("html, body"));
  const near = besideIt ? around.map((it) => native(it).previousElementSibling ?? it) : around;
  return near.find((it) => isShown(it) && native(it).getBoundingClientRect().height > 0);
}

/**
 * The control in an owner, which has a ref already.
 * @param {Element} owner
 */
function handleOf(owner) {
  return (
    (!native(owner).matches(MENU_ITEM) && [...native(owner).querySelectorAll(MENU_ITEM)].find(isShown)) ||
    owner
  );
}

lease.signal.addEventListener("abort", unmarkHoverTriggers);
