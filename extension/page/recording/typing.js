// The person's keys, and what they enter in fields, during a recording.

/** @import { Sighting } from "./actions.js" */

import { controlBehind, editorText, isEditor } from "../dom/fields.js";
import { deepActiveElement } from "../dom/flat-tree.js";
import { isSecret } from "../dom/secrets.js";
import { keysHeldIn, SELF_REPORTING, sight, sourceOf, tellDeed } from "./actions.js";

const NOT_TYPED_IN =
  "[type=button],[type=submit],[type=reset],[type=image],[type=checkbox],[type=radio],[type=file]";
const STEERING_KEYS = /^(Enter|Escape|Arrow\w+|Delete| )$/;
/** With Ctrl or Cmd, these edit text or work the browser. */
const BROWSERS_SHORTCUTS =
  /^([acvxzylntwrfp\d=+-]|Tab|Arrow\w+|Page\w+|Home|End|Backspace|Delete|Control|Meta|Shift|Alt)$/i;

export const personsTyping = {
  /**
   * The field being typed in.
   * @type {{ element: Element, id: number, sighting: Sighting, value: string | null, told: boolean } | null}
   */
  field: null,
  /** The key in hand was a step, or has raised an `input` event. */
  keyIsTold: false,
};

/** The text field or editor that an element is, or is in. @param {Element | null} element */
export function fieldRound(element) {
  if (!(element instanceof Element)) return null;
  if (element.matches(`textarea, input:not(${NOT_TYPED_IN})`)) return element;
  return isEditor(element) ? controlBehind(element) : null;
}

/** @param {Element} field */
function textIn(field) {
  return isEditor(field) ? editorText(field) : /** @type {HTMLInputElement} */ (field).value;
}

/**
 * @param {Element} element
 * @param {string | null} value What it holds before the person's change, if that is known.
 */
function takeField(element, value) {
  if (personsTyping.field?.element === element) return;
  const id = Math.floor(Math.random() * 2 ** 31);
  personsTyping.field = { element, id, sighting: sight([element]), value, told: false };
}

/** Each change is told at once, as the window may close at any moment. The worker keeps only the last. */
function tellField() {
  const { field } = personsTyping;
  const value = field && textIn(field.element);
  if (!field || value === field.value) return;
  const secret = isSecret(field.element);
  tellDeed({
    command: "fill",
    field: field.id,
    secret,
    text: secret ? null : value,
    ...(field.told ? {} : field.sighting),
  });
  Object.assign(field, { value, told: true });
}

/** @param {KeyboardEvent} event */
export function noteKeyDown(event) {
  const focused = deepActiveElement();
  const field = fieldRound(focused);
  personsTyping.keyIsTold = isStep(event, focused, field);
  if (personsTyping.keyIsTold) {
    if (event.repeat && event.key === "Enter") return;
    personsTyping.field = null;
    tellPress(event, sight(focused && focused !== document.body ? [field ?? focused] : []));
  } else if (field && event.key !== "Tab") {
    takeField(field, textIn(field));
  }
}

/**
 * Whether a key does something other than edit text. A character is never one: it may be part of a secret.
 * @param {KeyboardEvent} event
 * @param {Element | null} focused
 * @param {Element | null} field
 */
function isStep({ key, altKey, ctrlKey, metaKey, isComposing }, focused, field) {
  if (!key || altKey || isComposing) return false;
  if (ctrlKey || metaKey) return !BROWSERS_SHORTCUTS.test(key);
  if (field instanceof HTMLInputElement) {
    const suggests = /^(text|search|email|url|tel)$/.test(field.type);
    const takesSuggestion = key === "Tab" && field.ariaExpanded === "true";
    return /^(Enter|Escape)$/.test(key) || (suggests && /^Arrow(Up|Down)$/.test(key)) || takesSuggestion;
  }
  if (field || !focused || focused === document.body) return key === "Escape";
  if (focused.matches(SELF_REPORTING))
    return key === "Enter" && focused.matches("[type=checkbox],[type=radio]");
  // On a link or a button, the others only scroll the page.
  if (focused.matches("a:not([role])")) return /^(Enter|Escape)$/.test(key);
  return STEERING_KEYS.test(key);
}

/**
 * @param {KeyboardEvent} event
 * @param {Sighting} sighting
 */
function tellPress(event, sighting) {
  const key = event.key === " " ? "Space" : event.key;
  tellDeed({ command: "press", ...sighting, params: { key, held: keysHeldIn(event) } });
}

/** Editors and input masks take keys themselves, and raise no `input`. @param {KeyboardEvent} event */
export function noteKeyUp(event) {
  const { field, keyIsTold } = personsTyping;
  if (!field || (keyIsTold && !isEditor(field.element))) return;
  // An Enter that made no new line has sent the text.
  if (event.key === "Enter" && !keyIsTold && textIn(field.element).length <= (field.value ?? "").length) {
    personsTyping.field = null;
    tellPress(event, field.sighting);
  } else {
    tellField();
  }
}

/** @param {Event} event */
export function noteEditing(event) {
  const field = fieldRound(sourceOf(event));
  if (!field || /** @type {InputEvent} */ (event).inputType === "insertLineBreak") return;
  takeField(field, textIn(field));
  if (event.type === "paste") setTimeout(tellField, 50);
}

/** @param {Event} event */
export function noteInput(event) {
  const source = sourceOf(event);
  const field = fieldRound(source);
  personsTyping.keyIsTold = true;
  if (source instanceof HTMLSelectElement) {
    const chosen = [...source.selectedOptions];
    const result = {
      selected_values: chosen.map((it) => it.value),
      selected_labels: chosen.map((it) => it.label),
    };
    tellDeed({ command: "select", ...sight([source]), result });
  } else if (source instanceof HTMLInputElement && source.type === "file") {
    tellDeed({ command: "upload", ...sight([source], "input[type=file]") });
  } else if (field) {
    // A script's `execCommand` is trusted too, but has no key or `beforeinput` before it. Pickers and autofill have no input type.
    if (!(event instanceof InputEvent && event.inputType)) takeField(field, null);
    if (personsTyping.field?.element === field) tellField();
  }
}
