// The built-in behaviour of buttons, forms, lists and dialogs, at the focused element.

/** @import { Step } from "../../messages.js" */

import { queryDeep } from "../../dom/flat-tree.js";
import { native } from "../../dom/native.js";
import { dispatchValueChange, progress, send, USER_EVENT } from "../common/events.js";
import { sendClick } from "../common/links.js";
import { keyTarget } from "./editing.js";
import { radioGroup } from "./tab-order.js";

/** With two fields of these types and no button, Enter submits nothing. */
const BLOCKING_TYPE = /^(text|search|url|tel|email|password|date|month|week|time|datetime-local|number)$/;

/** @param {Element} element */
function keyboardClick(element) {
  sendClick(element, new PointerEvent("click", { ...USER_EVENT, ...progress.held, pointerId: -1 }));
}

export function activateFocused() {
  keyboardClick(keyTarget());
}

/** @param {HTMLFormElement} form */
function controlsOfForm(form) {
  const root = /** @type {Document} */ (native(form).getRootNode());
  const controls = /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll("button, input")]);
  return controls.filter((it) => it.form === form);
}

/**
 * The button that Enter in one of the form's fields presses.
 * @param {HTMLFormElement} form
 */
export function defaultButton(form) {
  return controlsOfForm(form).find((it) => it.type === "submit" || it.type === "image");
}

export function submitForm() {
  const field = keyTarget();
  const form = field instanceof HTMLInputElement ? field.form : null;
  if (!form) return;
  const button = defaultButton(form);
  if (button && !button.matches(":disabled")) keyboardClick(button);
  if (!button && controlsOfForm(form).filter((it) => BLOCKING_TYPE.test(it.type)).length <= 1)
    native(form).requestSubmit();
}

export function dismissTop() {
  const field = keyTarget();
  if (field instanceof HTMLInputElement && field.type === "search" && field.value) {
    field.value = "";
    return dispatchValueChange(field, ["input"]);
  }
  const open = queryDeep(":popover-open:not([popover=manual]), dialog:modal, dialog[open][closedby]");
  const popover = open.findLast((it) => native(it).matches(":popover-open"));
  const dialog = open.findLast((it) => native(it).contains(field)) ?? open.at(-1);
  if (popover) /** @type {HTMLElement} */ (native(popover)).hidePopover();
  else if (dialog instanceof HTMLDialogElement && dialog.getAttribute("closedby") !== "none") {
    if (send(dialog, new Event("cancel", { cancelable: true }))) dialog.close();
  }
}

/** @param {Extract<Step, { do: "Nudge" }>} step */
export function stepFocused({ by }) {
  const control = keyTarget();
  if (control instanceof HTMLSelectElement) {
    const usable = usableOptions(control);
    const at = usable.findLastIndex((option) => option.selected);
    const next = usable[Math.min(Math.max(at + by, 0), usable.length - 1)];
    if (next) chooseOptions({ do: "Choose", indexes: [next.index] });
  } else if (control instanceof HTMLInputElement && control.type === "radio") {
    const usable = radioGroup(control).filter(
      (radio) => !radio.matches(":disabled") && radio.checkVisibility(),
    );
    const next = usable.at((usable.indexOf(control) + by) % usable.length);
    next?.focus();
    if (next && !next.checked) keyboardClick(next);
  } else if (control instanceof HTMLInputElement) {
    const before = control.value;
    if (control.step === "any") control.valueAsNumber = (control.valueAsNumber || 0) + by;
    else control.stepUp(by);
    if (control.value !== before) dispatchValueChange(control);
  }
}

/** @param {HTMLSelectElement} select */
function usableOptions(select) {
  return [...select.options].filter((option) => !option.matches(":disabled, [hidden]"));
}

/** Letters that follow each other within this time are one word. */
const TYPE_AHEAD_MS = 1000;
const typeAhead = { word: "", until: 0 };

/** @param {Extract<Step, { do: "Seek" }>} step */
export function typeAheadOption({ letter }) {
  const select = keyTarget();
  if (!(select instanceof HTMLSelectElement)) return;
  const word = (performance.now() < typeAhead.until ? typeAhead.word : "") + letter.toLowerCase();
  Object.assign(typeAhead, { word, until: performance.now() + TYPE_AHEAD_MS });
  // One letter, however often, cycles through the options that begin with it.
  const cycles = new Set(word).size === 1;
  const fitting = usableOptions(select).filter((it) =>
    it.label.toLowerCase().startsWith(cycles ? word[0] : word),
  );
  const next = fitting.find((it) => it.index >= select.selectedIndex + Number(cycles)) ?? fitting[0];
  if (next) chooseOptions({ do: "Choose", indexes: [next.index] });
}

/** @param {Extract<Step, { do: "SetValue" }>} step */
export function setFocusedValue({ value }) {
  const field = keyTarget();
  if (!(field instanceof HTMLInputElement)) return;
  // From this world the setter is the browser's own, so a framework sees the change as the person's.
  field.value = value;
  dispatchValueChange(field);
}

/** @param {Extract<Step, { do: "Choose" }>} step */
export function chooseOptions({ indexes }) {
  const select = keyTarget();
  if (!(select instanceof HTMLSelectElement)) return;
  const options = [...select.options];
  if (options.every((option) => option.selected === indexes.includes(option.index))) return;
  if (select.multiple) for (const option of options) option.selected = indexes.includes(option.index);
  else select.selectedIndex = indexes[0];
  dispatchValueChange(select);
}
