// A form's fields and images stand in for any of its properties: `<input name="parentNode">` is its `parentNode`.

/** @type {ProxyHandler<HTMLFormElement>} */
const FROM_PROTOTYPE = {
  get(form, key) {
    const value = Reflect.get(HTMLFormElement.prototype, key, form);
    return typeof value === "function" ? value.bind(form) : value;
  },
  has: (_, key) => key in HTMLFormElement.prototype,
};

/**
 * Gives the browser's own properties of a node that may be a form. The result is only for reading them
 * and calling its methods: it is not the node itself.
 * @template T
 * @param {T} node
 * @returns {T}
 */
export function native(node) {
  return node instanceof HTMLFormElement ? /** @type {T} */ (new Proxy(node, FROM_PROTOTYPE)) : node;
}
