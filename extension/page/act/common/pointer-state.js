// Where the pointer is, and what it is aimed at.

export const pointer = {
  x: 0,
  y: 0,
  movementX: 0,
  movementY: 0,
  down: false,
  /** The elements under it, innermost first. @type {Element[]} */
  over: [],
  /** The same before its last move. @type {Element[]} */
  before: [],
  /** The same at its last press. @type {Element[]} */
  pressed: [],
  /** @type {Element | null} */
  captureTarget: null,
  /** @type {{ source: Element, data: DataTransfer } | null} */
  drag: null,
};

/** The element that the pointer's next aimed move must hit. @type {{ surface: Element | null }} */
export const aimed = { surface: null };
