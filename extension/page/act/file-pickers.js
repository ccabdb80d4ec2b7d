// Catches the file picker that a page opens during an action, so that the system's own never appears.

/** @import { Picker } from "../messages.js" */

import { shadowRootOf } from "../dom/flat-tree.js";
import { elementFor } from "../dom/refs.js";
import { askHooks } from "../runtime/hook-link.js";
import { WHILE_LEASED } from "../runtime/lease.js";

export const picker = {
  watching: false,
  /** The input whose picker is open, as far as the page knows. @type {HTMLInputElement | null} */
  input: null,
  /** The click that opens it, unless the page cancels that. @type {Event | null} */
  click: null,
  /** The input that the action gave files to. @type {{ input: HTMLInputElement, wasConnected: boolean } | null} */
  filled: null,
};

/** How many files that input holds. One that the page has thrown away holds them for nobody. */
export function filesHeld() {
  const { filled } = picker;
  return filled && filled.input.isConnected === filled.wasConnected ? (filled.input.files?.length ?? 0) : 0;
}

/** @param {boolean} watching */
export function watchPickers(watching) {
  Object.assign(picker, { watching, input: null, click: null, filled: null });
  askHooks("pickers", watching);
}

/**
 * @param {unknown} node
 * @returns {node is HTMLInputElement}
 */
function isFileInput(node) {
  return node instanceof HTMLInputElement && node.type === "file";
}

/** @returns {Picker | null} */
export function openedPicker() {
  const { input, click } = picker;
  if (!input || click?.defaultPrevented) return null;
  return {
    multiple: input.multiple,
    disabled: input.matches(":disabled"),
    accept: input.accept.toWellFormed(),
  };
}

/**
 * Takes the file input that a ref names, or is the label of, as if its picker were open.
 * @param {number} ref
 */
export function pickInput(ref) {
  const element = elementFor(ref);
  const input = element instanceof HTMLLabelElement ? element.control : element;
  Object.assign(picker, { input: isFileInput(input) ? input : null, click: null });
  return openedPicker();
}

/**
 * Hears a click on a file input, or the hooks' word that the page has called `showPicker`.
 * @param {Event} event
 */
function catchPicker(event) {
  const [target] = event.composedPath();
  if (!picker.watching) return;
  if (isFileInput(target)) {
    // Chrome opens a picker only shortly after the person's own input. Otherwise the page need not see a change.
    const stop = event.type !== "click" || navigator.userActivation.isActive;
    if (stop) event.preventDefault();
    Object.assign(picker, { input: target, click: stop ? null : event });
  } else if (target instanceof Element) {
    // A closed root hides the real target, but the event has yet to pass through it.
    shadowRootOf(target)?.addEventListener(event.type, catchPicker, WHILE_LEASED);
  }
}

/** @param {EventTarget} root */
function listenForPickers(root) {
  for (const name of ["click", "lendtab:picker"]) root.addEventListener(name, catchPicker, WHILE_LEASED);
}

listenForPickers(window);

// The events of an input outside the document reach no listener of ours, so the hooks point it out first.
addEventListener(
  "lendtab:detached",
  (event) => {
    const input = /** @type {FocusEvent} */ (event).relatedTarget;
    if (isFileInput(input)) listenForPickers(input);
  },
  WHILE_LEASED,
);

// A picker that the person opens is theirs.
for (const name of ["pointerdown", "keydown"]) {
  addEventListener(
    name,
    (event) => {
      if (event.isTrusted) picker.watching = false;
    },
    WHILE_LEASED,
  );
}
