// Form controls, with the state that their markup does not hold.

/** @import { DrawnElement } from "../../../drawing.js" */
/** @import { Sketch } from "./sketch.js" */

import { isSecret } from "../../dom/secrets.js";
import { controlParts } from "./parts.js";
import { inheritedChanges, inheritedValues, skinOf } from "./styles.js";

/** It does not give away the secret's length. */
const SECRET_STAND_IN = "••••••••";
const CONTROL_ATTRIBUTES = "type placeholder min max step low high optimum multiple size list".split(" ");

/**
 * @param {HTMLOptionElement | HTMLOptGroupElement} option
 * @returns {DrawnElement}
 */
function describeOption(option) {
  const style = getComputedStyle(option);
  const isChosen = option instanceof HTMLOptionElement && option.selected;
  const inner = option instanceof HTMLOptGroupElement ? [...option.querySelectorAll("option")] : [];
  return {
    tag: option.localName,
    attributes: { label: option.label, ...(isChosen && { selected: "" }) },
    styles: { display: style.display, padding: style.padding, ...(!isChosen && { color: style.color }) },
    children: inner.map(describeOption),
  };
}

/** @param {HTMLSelectElement} select */
function describeOptions(select) {
  const isList = select.multiple || select.size > 1;
  const shown = isList ? select.querySelectorAll(":scope > :is(option, optgroup)") : select.selectedOptions;
  return [...shown].map((option) => describeOption(/** @type {HTMLOptionElement} */ (option)));
}

/**
 * @param {Sketch} sketch
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string[]} inherited
 * @param {DrawnElement & { attributes: Record<string, string> }} copy
 */
function describeField(sketch, field, inherited, copy) {
  const isMasked = isSecret(field) && field.value !== "";
  const value = isMasked ? SECRET_STAND_IN : field.value;
  if (field.placeholder && !value) {
    const style = getComputedStyle(field, "::placeholder");
    const styles = { ...inheritedChanges(inheritedValues(style), inherited), color: style.color };
    copy.parts = { ...copy.parts, "::placeholder": { ...styles, opacity: style.opacity } };
  }
  if (field instanceof HTMLTextAreaElement) {
    copy.children = [{ text: value }];
    // Only an ordinary box can be scrolled in the copy.
    if (!copy.scroll) return;
    Object.assign(copy, {
      tag: "span",
      styles: { ...copy.styles, ...skinOf(getComputedStyle(field)) },
      skin: undefined,
    });
    return;
  }
  copy.scroll = undefined;
  if (isMasked) copy.attributes.type = field.type === "password" ? "password" : "text";
  else if (field.scrollLeft > 0) copy.styles["text-indent"] = `${-field.scrollLeft}px`;
  if (value || field.hasAttribute("value")) copy.attributes.value = value;
  if (field.checked) copy.attributes.checked = "";
  if (field.indeterminate || field.files?.length) sketch.addGap("field", field);
}

/**
 * @param {Sketch} sketch
 * @param {Element} control
 * @param {CSSStyleDeclaration} style
 * @param {string[]} inherited
 * @param {DrawnElement} copy
 */
export function describeControl(sketch, control, style, inherited, copy) {
  const given = CONTROL_ATTRIBUTES.filter((name) => control.hasAttribute(name));
  const attributes = Object.fromEntries(given.map((name) => [name, control.getAttribute(name) ?? ""]));
  if (control.matches(":disabled")) attributes.disabled = "";
  // The browser's own style sheet gives a control these, so the usual values must be stated too.
  for (const name of ["appearance", "margin", "padding", "vertical-align", "resize", "opacity"])
    copy.styles[name] = style.getPropertyValue(name);
  const { backgroundColor, borderStyle } = style;
  copy.skin = { "background-color": backgroundColor, "border-style": borderStyle, ...skinOf(style) };
  const described = Object.assign(copy, { attributes });
  if (!control.matches("button, select, textarea, [type=text], [type=checkbox], [type=radio]"))
    copy.parts = { ...copy.parts, ...controlParts(control, style) };
  if (control instanceof HTMLSelectElement) {
    copy.children = describeOptions(control);
    if (copy.scroll) sketch.addGap("field", control);
    copy.scroll = undefined;
  } else if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement)
    describeField(sketch, control, inherited, described);
  else if (!(control instanceof HTMLButtonElement) && control.hasAttribute("value"))
    attributes.value = control.getAttribute("value") ?? "";
}
