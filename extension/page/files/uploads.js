// Collects an upload's files where the page cannot see them, then gives them to it.

/** @import { Point } from "../messages.js" */

import { dispatchValueChange, USER_EVENT } from "../act/common/events.js";
import { picker } from "../act/file-pickers.js";
import { deepElementAt } from "../dom/hit-test.js";
import { asPageSees, native } from "../dom/native.js";
import { nextFrame } from "../runtime/clock.js";
import { lease } from "../runtime/lease.js";

/** @typedef {{ name: string, mime: string, byte_size: number, modified_ms: number }} OfferedFile */

/** The browser keeps blobs outside the page's memory. @type {{ transfer: string, offer: OfferedFile[], pieces: Blob[][] } | null} */
let pendingUpload = null;

/** @param {{ transfer: string, offer: OfferedFile[] }} request */
export function expectFiles({ transfer, offer }) {
  pendingUpload = { transfer, offer, pieces: offer.map(() => []) };
}

/**
 * Gives the piece's size, or null if this document expects no such piece.
 * @param {{ transfer: string, file: number, piece: number, data: string }} request
 */
export function storePiece({ transfer, file, piece, data }) {
  if (pendingUpload?.transfer !== transfer) return null;
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  pendingUpload.pieces[file][piece] = new Blob([bytes]);
  return bytes.length;
}

/** @param {string} transfer */
export function discardFiles(transfer) {
  if (pendingUpload?.transfer === transfer) pendingUpload = null;
}

/** @param {boolean} dropped The page reads these from the transfer itself. */
function uploadedFiles(dropped) {
  if (!pendingUpload) throw new Error("the page was replaced during the upload");
  const data = new DataTransfer();
  for (const [index, { name, mime, byte_size, modified_ms }] of pendingUpload.offer.entries()) {
    const file = new File(pendingUpload.pieces[index], name, { type: mime, lastModified: modified_ms });
    if (file.size !== byte_size) throw new Error(`${name} did not arrive whole`);
    (dropped ? asPageSees(data) : data).items.add(file);
  }
  return data;
}

export function fillPicker() {
  const { input } = picker;
  if (!input) throw new Error("the file input has gone");
  picker.input = null;
  picker.filled = { input, wasConnected: input.isConnected };
  input.files = uploadedFiles(false).files;
  dispatchValueChange(input);
}

/**
 * Drags the files in from outside. False if nothing there accepts the drop.
 * @param {Point} point
 */
export async function dropFiles(point) {
  const init = { ...USER_EVENT, clientX: point.x, clientY: point.y, dataTransfer: uploadedFiles(true) };
  /** @type {(target: Element | null, type: string) => boolean} */
  const cancels = (target, type) => native(target)?.dispatchEvent(new DragEvent(type, init)) === false;
  /** @type {Element | null} */
  let over = null;
  let accepted = false;
  // Many pages put up an overlay when files arrive, and that takes the drop.
  for (let turn = 0; turn < 3; turn++) {
    if (turn > 0) await nextFrame();
    const hit = deepElementAt(point);
    if (hit !== over) {
      cancels(hit, "dragenter");
      cancels(over, "dragleave");
    }
    over = hit;
    accepted = cancels(over, "dragover");
  }
  cancels(over, accepted ? "drop" : "dragleave");
  return accepted;
}

lease.signal.addEventListener("abort", () => {
  pendingUpload = null;
});
