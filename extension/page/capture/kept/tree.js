// What the probe remembers of each node of a capture, so that the next capture can tell what is as it was.

import { FACT } from "../facts.js";

/** The columns of a node's row. All places are counted back from the node, so rows can be copied as they are. */
const [UP, FACTS, MARKS, SIZE, CONTAINER, COLUMNS] = [0, 1, 2, 3, 4, 5];
const FIRST_CAPACITY = 1024;

/** The low bits of the marks hold what the element was handed down. */
export const HANDED_DOWN = 0xff;
export const MARK = Object.freeze({
  /** Its box is remembered. */
  MEASURED: 1 << 8,
  /** The worker has its box. */
  BOXED: 1 << 9,
  /** Text that is drawn, and not blank. */
  WORDED: 1 << 10,
  /** It has state that no mutation shows, which is compared at each capture. */
  POLLED: 1 << 11,
  /** It depends on too much to be kept. */
  VOLATILE: 1 << 12,
  /** Text that stands out only because of where it is on an ancestor's background. */
  TINTED: 1 << 13,
  /** It floats over much of the viewport. */
  OVERLAY: 1 << 14,
  /** A script has made it tall, perhaps for rows that it has not drawn. */
  SIZED: 1 << 15,
  /** It is in a canvas. */
  BOXLESS: 1 << 16,
  /** It is a cell that stands for one of a table's columns. */
  COLUMN: 1 << 17,
  /** It is laid out only once it is near the viewport. */
  SKIPS: 1 << 18,
  /** Something overflows it. */
  SCROLLS: 1 << 19,
  /** It may be kept as a whole, since what it was handed down is known. */
  WHOLE_BOX: 1 << 20,
  /** Text that may not stand out, so that all that lies behind it counts. */
  BACKED: 1 << 21,
  /** It is empty and has no area. A picture from the cache may give it one, with no sign of loading. */
  FLAT: 1 << 22,
});

/** @typedef {{ rows: Int32Array, boxes: Float32Array }} Columns A box is left, top, width and height. */

/** @param {number} capacity @returns {Columns} */
function columnsFor(capacity) {
  return { rows: new Int32Array(capacity * COLUMNS), boxes: new Float32Array(capacity * 4) };
}

export class CapturedTree {
  /** @type {Int32Array} */
  rows;
  /** @type {Float32Array} */
  boxes;
  /** @type {Node[]} */
  nodes = [];

  /** The memory of the tree before, for the next one. Fresh memory would cost more than all the copying. @type {Columns | null} */
  spare = null;

  /** @param {CapturedTree | null} old */
  constructor(old) {
    ({ rows: this.rows, boxes: this.boxes } = old?.spare ?? columnsFor(FIRST_CAPACITY));
    if (old) this.spare = { rows: old.rows, boxes: old.boxes };
    this.clearNextRow();
  }

  clearNextRow() {
    this.rows[this.nodes.length * COLUMNS + MARKS] = 0;
    this.rows[this.nodes.length * COLUMNS + CONTAINER] = 0;
  }

  /**
   * Leaves room for the node after these too, which is described before it is added.
   * @param {number} count
   */
  reserve(count) {
    if ((this.nodes.length + count + 1) * 4 <= this.boxes.length) return;
    const larger = columnsFor(Math.ceil(1.5 * (this.nodes.length + count)));
    larger.rows.set(this.rows);
    larger.boxes.set(this.boxes);
    [this.rows, this.boxes] = [larger.rows, larger.boxes];
  }

  /**
   * @param {Node} node
   * @param {number} parent
   * @param {number} facts
   */
  add(node, parent, facts) {
    this.reserve(1);
    const index = this.nodes.push(node) - 1;
    this.rows[index * COLUMNS + UP] = index - parent;
    this.rows[index * COLUMNS + FACTS] = facts;
    this.clearNextRow();
  }

  /**
   * Adds a subtree of an earlier capture.
   * @param {CapturedTree} old
   * @param {number} from
   * @param {number} parent
   * @param {number} across How far it has moved.
   * @param {number} down
   */
  copy(old, from, parent, across, down) {
    const [to, end] = [this.nodes.length, old.endOf(from)];
    this.reserve(end - from);
    const { nodes, rows, boxes } = this;
    for (let index = from; index < end; index++) nodes.push(old.nodes[index]);
    rows.set(old.rows.subarray(from * COLUMNS, end * COLUMNS), to * COLUMNS);
    boxes.set(old.boxes.subarray(from * 4, end * 4), to * 4);
    rows[to * COLUMNS + UP] = to - parent;
    this.clearNextRow();
    for (let at = to * 4; (across || down) && at < nodes.length * 4; at += 4) {
      boxes[at] += across;
      boxes[at + 1] += down;
    }
  }

  /** Works out each subtree's size, once all nodes are there. */
  finish() {
    const { rows, nodes } = this;
    for (let index = 0; index < nodes.length; index++) rows[index * COLUMNS + SIZE] = 1;
    for (let at = (nodes.length - 1) * COLUMNS; at > 0; at -= COLUMNS)
      rows[at - rows[at + UP] * COLUMNS + SIZE] += rows[at + SIZE];
  }

  /** @param {number} index */
  parentOf(index) {
    return index - this.rows[index * COLUMNS + UP];
  }

  /** The first node after its descendants. @param {number} index */
  endOf(index) {
    return index + this.rows[index * COLUMNS + SIZE];
  }

  /** @param {number} index */
  factsOf(index) {
    return this.rows[index * COLUMNS + FACTS];
  }

  /** @param {number} index */
  marksOf(index) {
    return this.rows[index * COLUMNS + MARKS];
  }

  /**
   * @param {number} index
   * @param {number} marks
   */
  mark(index, marks) {
    this.rows[index * COLUMNS + MARKS] |= marks;
  }

  /**
   * Whether any node of a subtree has this mark.
   * @param {number} root
   * @param {number} mark
   */
  holds(root, mark) {
    for (let index = root; index < this.endOf(root); index++) if (this.marksOf(index) & mark) return true;
    return false;
  }

  /**
   * The nodes that have any of these marks.
   * @param {number} marks
   */
  withMarks(marks) {
    const { rows, nodes } = this;
    const found = [];
    for (let index = 0; index < nodes.length; index++)
      if (rows[index * COLUMNS + MARKS] & marks) found.push(index);
    return found;
  }

  /**
   * @param {number} index A positioned element.
   * @param {number | null} container
   */
  placeIn(index, container) {
    let levels = 0;
    for (let at = index; at > (container ?? -1); at = this.parentOf(at)) levels++;
    this.rows[index * COLUMNS + CONTAINER] = levels;
  }

  /**
   * Whether something outside the subtree of `root` decides where this node of it is.
   * @param {number} index
   * @param {number} root
   */
  isPlacedOutside(index, root) {
    const facts = this.factsOf(index);
    if (facts & FACT.STICKY) return true;
    let at = index;
    for (let level = this.rows[index * COLUMNS + CONTAINER]; level > 0 && at >= root; level--)
      at = this.parentOf(at);
    return at < root;
  }

  /**
   * @param {number} index
   * @param {DOMRect} box
   */
  setBox(index, { x, y, width, height }) {
    const { boxes } = this;
    [boxes[index * 4], boxes[index * 4 + 1], boxes[index * 4 + 2], boxes[index * 4 + 3]] = [
      x,
      y,
      width,
      height,
    ];
    this.mark(index, MARK.MEASURED);
  }

  /**
   * Whether its box was `box`, but for this shift.
   * @param {number} index
   * @param {DOMRect} box
   */
  hadBox(index, box, across = 0, down = 0) {
    const at = index * 4;
    return (
      isNear(this.boxes[at] + across, box.x) &&
      isNear(this.boxes[at + 1] + down, box.y) &&
      this.hadSize(index, box)
    );
  }

  /**
   * @param {number} index
   * @param {DOMRect} box
   */
  hadSize(index, { width, height }) {
    return isNear(this.boxes[index * 4 + 2], width) && isNear(this.boxes[index * 4 + 3], height);
  }
}

/**
 * Far down a page, the browser's own numbers are only this exact.
 * @param {number} one
 * @param {number} other
 */
export function isNear(one, other) {
  return Math.abs(one - other) < 0.07;
}
