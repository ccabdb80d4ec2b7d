// Decides which subtrees of the last capture still hold, so that a walk can pass over them.

import { native } from "../../dom/native.js";
import { FACT } from "../facts.js";
import { HANDED_DOWN, isNear, MARK } from "./tree.js";

/** @import { Changes } from "./changes.js" */
/** @import { CapturedTree } from "./tree.js" */

/**
 * An element that is being read again, as the last capture had it.
 * @typedef {object} Former
 * @property {number} index
 * @property {number} next The child that is likely to come next.
 * @property {Map<Node, number> | null} children Listed only once one has come out of turn.
 * @property {boolean} isSteady It and its ancestors are where they were, and as large.
 */

const POSITIONED = FACT.FIXED | FACT.ABSOLUTE | FACT.STICKY;

export class Reuse {
  height = innerHeight;

  /**
   * @param {CapturedTree} old
   * @param {Changes} changes
   */
  constructor(old, changes) {
    this.old = old;
    this.changes = changes;
  }

  /** Stands for the parent of the document's root. @returns {Former} */
  above() {
    return { index: -1, next: 0, children: new Map(), isSteady: true };
  }

  /**
   * The element's place in the last capture, or -1 if it is new there or has been restyled.
   * @param {Element} element
   * @param {Former} outer
   */
  find(element, outer) {
    const { old } = this;
    while (old.nodes[outer.next] && old.factsOf(outer.next) & FACT.TEXT) outer.next++;
    let index =
      old.nodes[outer.next] === element && old.parentOf(outer.next) === outer.index ? outer.next : -1;
    if (index < 0) {
      outer.children ??= this.childrenOf(outer.index);
      index = outer.children.get(element) ?? -1;
    }
    if (index >= 0) outer.next = old.endOf(index);
    return this.changes.restyled.has(element) ? -1 : index;
  }

  /** @param {number} parent */
  childrenOf(parent) {
    const { old } = this;
    /** @type {Map<Node, number>} */
    const children = new Map();
    for (let at = parent + 1; at < old.endOf(parent); at = old.endOf(at)) children.set(old.nodes[at], at);
    return children;
  }

  /**
   * Whether it is a box in which nothing is known to have changed.
   * @param {number} index
   */
  isUntouched(index) {
    const { old } = this;
    const isBox = old.marksOf(index) & MARK.WHOLE_BOX;
    // What is known of an empty one comes from its neighbours.
    return isBox !== 0 && old.endOf(index) > index + 1 && !this.changes.path.has(old.nodes[index]);
  }

  /**
   * How far an untouched subtree has moved, or null if it must be read again.
   * @param {number} root
   * @param {DOMRect} box
   * @param {number} handedDown
   * @param {Former} outer
   * @returns {[number, number] | null}
   */
  shiftOf(root, box, handedDown, outer) {
    const { old } = this;
    if ((old.marksOf(root) & HANDED_DOWN) !== handedDown || !old.hadSize(root, box)) return null;
    const moved = (/** @type {number} */ from, /** @type {number} */ to) =>
      isNear(from, to) ? 0 : to - from;
    const [across, down] = [moved(old.boxes[root * 4], box.x), moved(old.boxes[root * 4 + 1], box.y)];
    const hasMoved = across !== 0 || down !== 0;
    for (let index = root, end = old.endOf(root); index < end; index++) {
      const marks = old.marksOf(index);
      if (marks & MARK.TINTED && (hasMoved || !outer.isSteady)) return null;
      if (!(marks & MARK.MEASURED)) continue;
      // What is measured, and how exactly, depends on where the viewport is.
      if (hasMoved && (marks & MARK.OVERLAY || !this.staysOutOfView(index, down))) return null;
      if (index === root || !(old.factsOf(index) & POSITIONED) || !old.isPlacedOutside(index, root)) continue;
      const element = /** @type {Element} */ (old.nodes[index]);
      if (old.hadBox(index, native(element).getBoundingClientRect(), across, down)) continue;
      this.changes.touch(element);
      return null;
    }
    return [across, down];
  }

  /**
   * @param {number} index
   * @param {number} down
   */
  staysOutOfView(index, down) {
    const [top, height] = [this.old.boxes[index * 4 + 1], this.old.boxes[index * 4 + 3]];
    return Math.min(top, top + down) > this.height || Math.max(top, top + down) + height < 0;
  }

  /**
   * What an element that has been read again hands down of its past, or null if that is of no use to its children.
   * @param {number} index Its place in the last capture.
   * @param {DOMRect | null} box
   * @param {CSSStyleDeclaration} style
   * @param {Former} outer
   * @returns {Former | null}
   */
  enter(index, box, style, outer) {
    const { old } = this;
    const isMeasured = box !== null && (old.marksOf(index) & MARK.MEASURED) !== 0;
    // Container queries restyle what is inside.
    if (isMeasured && !old.hadSize(index, box) && style.containerType !== "normal") return null;
    const isPage = index === 0 || old.nodes[index] === document.body;
    const isSteady = isPage || (outer.isSteady && (!isMeasured || old.hadBox(index, box)));
    return { index, next: index + 1, children: null, isSteady };
  }
}
