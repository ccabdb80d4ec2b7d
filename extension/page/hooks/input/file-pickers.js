// The ways to a file picker that the probe cannot hear by itself.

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
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      multiple: !!args[0]?.multiple,
    });
    return probeTakesPicker(input) ? chosenHandles(input) : call(...args);
  });
}

/** @param {unknown} input */
function reportDetachedInput(input) {
  if (input instanceof HTMLInputElement && input.type === "file" && !input.isConnected)
    dispatchEvent(new FocusEvent("lendtab:detached", { relatedTarget: input }));
}

/** @param {HTMLInputElement} input */
function probeTakesPicker(input) {
  if (input.type !== "file") return false;
  reportDetachedInput(input);
  return !input.dispatchEvent(new Event("lendtab:picker", { cancelable: true, composed: true }));
}

/**
 * Handles that can be read, though not written or stored.
 * @param {HTMLInputElement} input
 */
function chosenHandles(input) {
  /** @param {File} file */
  const handle = (file) => ({ kind: "file", name: file.name, getFile: async () => file });
  return new Promise((resolve, reject) => {
    input.addEventListener("change", () => resolve([...(input.files ?? [])].map(handle)));
    dismissPicker = () => reject(new DOMException("The user aborted a request.", "AbortError"));
  });
}
