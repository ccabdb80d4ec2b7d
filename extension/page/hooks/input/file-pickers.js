// The ways to a file picker that the probe cannot hear by itself.

import { dispatchOn, listenOn, SavedEvent, SavedPromise, tagOf } from "../../shared/builtins.js";
import { callNode, mapped } from "../../shared/plain.js";
import { fileHandle } from "../gestures/saving.js";
import { onAsk, wrap } from "../probe-link.js";

/** Turns down the `showOpenFilePicker` call that no upload has answered. */
let dismissPicker = () => {};

export function hookPickers() {
  onAsk("pickers", () => dismissPicker());
  /** @type {Parameters<typeof wrap>[2]} */
  const clicking = (call, args, self) => {
    reportDetachedInput(self);
    return call(...args);
  };
  wrap(HTMLElement.prototype, "click", clicking);
  wrap(EventTarget.prototype, "dispatchEvent", (call, args, self) =>
    args[0]?.type === "click" ? clicking(call, args, self) : call(...args),
  );
  wrap(HTMLInputElement.prototype, "showPicker", (call, args, input) =>
    probeTakesPicker(input) ? undefined : call(...args),
  );
  wrap(window, "showOpenFilePicker", (call, args) => {
    const input = callNode(document, "createElement", "input");
    input.type = "file";
    input.multiple = !!args[0]?.multiple;
    return probeTakesPicker(input) ? chosenHandles(input) : call(...args);
  });
}

/** @param {any} input */
function reportDetachedInput(input) {
  if (tagOf(input) === "[object HTMLInputElement]" && input.type === "file" && !input.isConnected)
    dispatchOn(window, new FocusEvent("lendtab:detached", { relatedTarget: input }));
}

/** @param {HTMLInputElement} input */
function probeTakesPicker(input) {
  if (input.type !== "file") return false;
  reportDetachedInput(input);
  return !dispatchOn(input, new SavedEvent("lendtab:picker", { cancelable: true, composed: true }));
}

/** @param {HTMLInputElement} input */
function chosenHandles(input) {
  return new SavedPromise((resolve, reject) => {
    listenOn(input, "change", () => resolve(mapped(input.files ?? [], fileHandle)));
    dismissPicker = () => reject(new DOMException("The user aborted a request.", "AbortError"));
  });
}
