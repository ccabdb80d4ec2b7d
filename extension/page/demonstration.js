// Watches the person during a recording. It only listens, and only to events that the browser vouches for.
//
// Each report carries a capture taken before the page could react, so the worker names its target as a
// replay will.

/** @import { CaptureRequest } from "./messages.js" */

import { controlBehind, editorText, isEditor } from "./act/control.js";
import { capture } from "./capture.js";
import { deepActiveElement, deepElementAt, lineage, shadowOf } from "./dom.js";
import { onHook } from "./hook-link.js";
import { WHILE_LEASED } from "./lease.js";
import { placeInCapture } from "./refs.js";
import { isSecret } from "./secrets.js";

/** A hand moves a little during a click. */
const CLICK_SLIP = 8;
/** What is done to these shows in an event of their own. */
const SELF_REPORTING = "select, input:is([type=checkbox],[type=radio],[type=file],[type=range],[type=color])";
const NOT_TYPED_IN =
  "[type=button],[type=submit],[type=reset],[type=image],[type=checkbox],[type=radio],[type=file]";
const ASKS_FOR_SECRET = /pass|secret|token|\b(pin|code|key)\b/i;
const STEERING_KEYS = /^(Enter|Escape|Arrow\w+|Delete| )$/;
/** With Ctrl or Cmd, these edit text or work the browser. */
const BROWSERS_SHORTCUTS =
  /^([acvxzylntwrfp\d=+-]|Tab|Arrow\w+|Page\w+|Home|End|Backspace|Delete|Control|Meta|Shift|Alt)$/i;

/** @typedef {{ capture: unknown, nodes: number[] }} Sighting */

const demonstration = {
  /** @type {CaptureRequest | null} */
  request: null,
  /** The button that is down. @type {{ element: Element, event: PointerEvent, sighting: Sighting } | null} */
  held: null,
  /** @type {Element | null} */
  lastPressed: null,
  /** What the pointer has been over since then. @type {WeakSet<Element>} */
  crossed: new WeakSet(),
  /**
   * The field being typed in.
   * @type {{ element: Element, id: number, sighting: Sighting, value: string | null, told: boolean } | null}
   */
  field: null,
  /** The key in hand was a step, or has raised an `input` event. */
  keyIsTold: false,
};

/** @param {CaptureRequest} request */
export function recordPerson(request) {
  if (demonstration.request) return;
  demonstration.request = request;
  /** @type {Record<string, (event: any) => unknown>} */
  const listeners = {
    pointerover: notePointerOver,
    pointerdown: notePointerDown,
    pointerup: notePointerUp,
    // A page may leave while the button is still down.
    pagehide: () => notePointerUp(demonstration.held?.event),
    contextmenu: noteContextMenu,
    click: noteTick,
    dblclick: noteDoubleClick,
    drop: noteDrop,
    keydown: noteKeyDown,
    keyup: noteKeyUp,
    beforeinput: noteEditing,
    paste: noteEditing,
    input: noteInput,
  };
  for (const [type, listener] of Object.entries(listeners)) {
    addEventListener(type, (event) => event.isTrusted && listener(event), { ...WHILE_LEASED, passive: true });
  }
  onHook("accepted", ({ message, answer }) => {
    const text = ASKS_FOR_SECRET.test(message) ? "•••" : answer;
    tellDeed({ command: "dialog", text: typeof answer === "string" ? text : null });
  });
}

/** @param {object} deed A `Deed` of the worker's. */
function tellDeed(deed) {
  const json = JSON.stringify(deed, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  if (chrome.runtime?.id) chrome.runtime.sendMessage({ report: { Did: json } }).catch(() => {});
}

/**
 * @param {Element[]} elements
 * @param {string | null} selector What to capture even if it is hidden.
 * @returns {Sighting}
 */
function sight(elements, selector = null) {
  const seen = capture({ .../** @type {CaptureRequest} */ (demonstration.request), selector });
  return { capture: seen, nodes: elements.map((element) => placeInCapture(seen.id, lineage(element))) };
}

/** @param {MouseEvent} event */
function elementUnder(event) {
  return deepElementAt({ x: event.clientX, y: event.clientY }) ?? document.documentElement;
}

/** An event does not say where in a closed shadow root it began. @param {Event} event */
function sourceOf(event) {
  const source = /** @type {Element} */ (event.composedPath()[0]);
  return (source instanceof Element && shadowOf(source) && deepActiveElement()) || source;
}

/** @param {MouseEvent | KeyboardEvent} event */
function keysHeldIn({ altKey, ctrlKey, metaKey, shiftKey }) {
  return { modifiers: { alt: altKey, ctrl: ctrlKey, meta: metaKey, shift: shiftKey } };
}

/** @param {PointerEvent} event */
function notePointerOver(event) {
  for (const element of event.composedPath())
    if (element instanceof Element) demonstration.crossed.add(element);
}

/** What the pointer passed over to bring up the floating menus round an element, outermost first. @param {Element} element */
function menuOpeners(element) {
  const floats = (/** @type {Element} */ box) =>
    !box.matches("a, button") && /absolute|fixed/.test(getComputedStyle(box).position);
  const { crossed, lastPressed } = demonstration;
  const openers = lineage(element)
    .slice(1)
    .filter(floats)
    .map((box) => box.previousElementSibling);
  return /** @type {Element[]} */ (
    openers.filter((it) => it && crossed.has(it) && !it.contains(lastPressed) && it.clientHeight < 80)
  ).reverse();
}

/** @param {PointerEvent} event */
function notePointerDown(event) {
  const element = elementUnder(event);
  const meant = lineage(element).find((it) => it.matches("a, button, label, input, select"));
  const speaksForItself = (meant instanceof HTMLLabelElement ? meant.control : meant)?.matches(
    SELF_REPORTING,
  );
  const held = speaksForItself
    ? null
    : { element, event, sighting: sight([element, ...menuOpeners(element)]) };
  Object.assign(demonstration, { held, field: null, lastPressed: element, crossed: new WeakSet() });
}

/** @param {PointerEvent} [event] */
function notePointerUp(event) {
  const { held } = demonstration;
  if (!held || !event || held.event.button > 1) return;
  demonstration.held = null;
  const [delta_x, delta_y] = [event.clientX - held.event.clientX, event.clientY - held.event.clientY];
  const offset = { x: held.event.offsetX, y: held.event.offsetY };
  const button = held.event.button === 1 ? "middle" : "left";
  const params = { offset, held: keysHeldIn(held.event) };
  const stayedOn = held.element.closest("a, button, input, [role=button]")?.contains(elementUnder(event));
  if (stayedOn || Math.hypot(delta_x, delta_y) <= CLICK_SLIP) {
    tellDeed({ command: "click", ...held.sighting, params: { ...params, button } });
  } else {
    tellDeed({ command: "drag", ...held.sighting, params: { ...params, delta: { delta_x, delta_y } } });
  }
}

/** The browser's own menu is no part of the page. @param {MouseEvent} event */
function noteContextMenu(event) {
  const { held } = demonstration;
  demonstration.held = null;
  setTimeout(() => {
    if (held && event.defaultPrevented)
      tellDeed({ command: "click", ...held.sighting, params: { button: "right" } });
  });
}

/** The mouse, a label and the keyboard all end in a click on the box. @param {MouseEvent} event */
function noteTick(event) {
  const box = sourceOf(event);
  if (!(box instanceof HTMLInputElement) || !["checkbox", "radio"].includes(box.type)) return;
  tellDeed({ command: box.checked ? "check" : "uncheck", ...sight([box]) });
}

/** @param {MouseEvent} event */
function noteDoubleClick(event) {
  const element = elementUnder(event);
  if (element.matches("input") || fieldRound(element)) return;
  const params = { count: 2, offset: { x: event.offsetX, y: event.offsetY } };
  tellDeed({ command: "click", ...sight([element]), params });
}

/** @param {DragEvent} event */
function noteDrop(event) {
  const source = demonstration.held?.element;
  demonstration.held = null;
  if (source) tellDeed({ command: "drop", ...sight([source, elementUnder(event)]) });
}

/** The text field or editor that an element is, or is in. @param {Element | null} element */
function fieldRound(element) {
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
  if (demonstration.field?.element === element) return;
  const id = Math.floor(Math.random() * 2 ** 31);
  demonstration.field = { element, id, sighting: sight([element]), value, told: false };
}

/** Each change is told at once, as the window may close at any moment. The worker keeps only the last. */
function tellField() {
  const { field } = demonstration;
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
function noteKeyDown(event) {
  const focused = deepActiveElement();
  const field = fieldRound(focused);
  demonstration.keyIsTold = isStep(event, focused, field);
  if (demonstration.keyIsTold) {
    if (event.repeat && event.key === "Enter") return;
    demonstration.field = null;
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
function noteKeyUp(event) {
  const { field, keyIsTold } = demonstration;
  if (!field || (keyIsTold && !isEditor(field.element))) return;
  // An Enter that made no new line has sent the text.
  if (event.key === "Enter" && !keyIsTold && textIn(field.element).length <= (field.value ?? "").length) {
    demonstration.field = null;
    tellPress(event, field.sighting);
  } else {
    tellField();
  }
}

/** @param {Event} event */
function noteEditing(event) {
  const field = fieldRound(sourceOf(event));
  if (!field || /** @type {InputEvent} */ (event).inputType === "insertLineBreak") return;
  takeField(field, textIn(field));
  if (event.type === "paste") setTimeout(tellField, 50);
}

/** @param {Event} event */
function noteInput(event) {
  const source = sourceOf(event);
  const field = fieldRound(source);
  demonstration.keyIsTold = true;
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
    if (demonstration.field?.element === field) tellField();
  }
}
