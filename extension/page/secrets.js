// Which fields hold values that must never leave the page.

const SECRET_AUTOCOMPLETE = /(^|\s)(cc-number|cc-csc|one-time-code|current-password|new-password)(\s|$)/i;

/**
 * A "show password" button turns the field into a text field; it is a secret all the same.
 * @type {WeakSet<Element>}
 */
const seenAsPassword = new WeakSet();

/** @param {Element} element */
export function isSecret(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (element.type === "password") seenAsPassword.add(element);
  return (
    seenAsPassword.has(element) ||
    SECRET_AUTOCOMPLETE.test(element.getAttribute("autocomplete") ?? "") ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"))
  );
}
