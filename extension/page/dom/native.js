// A form's fields and images stand in for any of its properties: `<input name="parentNode">` is its `parentNode`.

/** @type {ProxyHandler<HTMLFormElement>} */
const FROM_PROTOTYPE = {
  get(form, key) {
    const value = Reflect.get(HTMLFormElement.prototype, key, form);
    return typeof value === "function" ? value.bind(form) : value;
  },
  has: (_, key) => key in HTMLFormElement.prototype,
};

/** Not every browser lets them hide a property in this world, and the test for a form costs much in one that does not. */
const FIELDS_SHADOW_FORMS = (() => {
  const [form, field] = ["form", "input"].map((tag) =>
    document.createElementNS("http://www.w3.org/1999/xhtml", tag),
  );
  field.setAttribute("name", "parentNode");
  form.append(field);
  return form.parentNode !== null;
})();

/**
 * Gives the browser's own properties of a node that may be a form. The result is only for reading them
 * and calling its methods: it is not the node itself.
 * @template T
 * @param {T} node
 * @returns {T}
 */
export function native(node) {
  return FIELDS_SHADOW_FORMS ? nativeOfAnyKind(node) : node;
}

/**
 * The same for properties that only some elements have. In every browser, a field stands in for one that forms lack.
 * @param {unknown} node
 * @returns {any}
 */
export function nativeOfAnyKind(node) {
  return node instanceof HTMLFormElement ? new Proxy(node, FROM_PROTOTYPE) : node;
}

/**
 * The page's own view of an object, in a browser that gives this world another. What is put in a `DataTransfer`
 * belongs to the world that put it there. The page may have replaced any member, so trust nothing that comes back.
 * @template T
 * @param {T} object
 * @returns {T}
 */
export function asPageSees(object) {
  return /** @type {any} */ (object).wrappedJSObject ?? object;
}
