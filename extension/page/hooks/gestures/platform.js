// What the stand-ins for the clipboard and the save picker are built from, as it was when the hooks started.

import { applyTo, defineProperty, ownKeys } from "../../shared/builtins.js";
import { globalAtStart } from "../../shared/realm.js";

export const SavedBlob = globalAtStart("Blob");
export const SavedFile = globalAtStart("File");
export const SavedBytes = globalAtStart("Uint8Array");
export const SavedDomException = globalAtStart("DOMException");

/**
 * A method, as a function that takes its object first.
 * @param {Function} method
 * @returns {(self: any, ...args: any[]) => any}
 */
export function unbound(method) {
  return (self, ...args) => applyTo(method, self, args);
}

// A lent page may have put anything in a global's place, which must not stop the other hooks.
export const sliceBlob = unbound(SavedBlob?.prototype?.slice);
export const blobText = unbound(SavedBlob?.prototype?.text);
export const charCodeOf = unbound("".charCodeAt);

/**
 * Gives an object methods or values that are not enumerable, as the browser's own are not.
 * @param {object} owner
 * @param {Record<string, unknown>} members
 */
export function defineMembers(owner, members) {
  for (const name of ownKeys(members))
    defineProperty(owner, name, { value: members[name], writable: true, configurable: true });
}
