/**
 * The media list of a sheet or a rule. In Firefox, an import's list belongs to the world that first asks for it, and
 * the page may not read one of ours. So it is first asked for as the page would.
 * @param {CSSStyleSheet | CSSImportRule | CSSMediaRule} owner
 */
export function mediaOf(owner) {
  try {
    void (/** @type {any} */ (owner).wrappedJSObject?.media);
  } catch {
    // The page has replaced the getter.
  }
  return owner.media;
}
