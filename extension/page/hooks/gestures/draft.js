// The content of a file while a writable stream changes it.

import { least } from "../../shared/builtins.js";
import { append } from "../../shared/plain.js";
import { SavedBlob, SavedBytes, SavedDomException, sliceBlob } from "./platform.js";

/** The limit on a transfer. */
const MAX_FILE_BYTES = 512 * 1024 * 1024;

/** @param {any} value */
function asOffset(value) {
  if (value === undefined || value === null || !(+value >= 0))
    throw new SavedDomException("A position or size is missing or negative.", "SyntaxError");
  return +value - (+value % 1);
}

/** @param {number} size */
function checkFileSize(size) {
  if (size > MAX_FILE_BYTES)
    throw new SavedDomException("The file is larger than 512 MiB.", "QuotaExceededError");
}

export class Draft {
  /** Joined only when needed, as most files are written from start to end. @type {Blob[]} */
  #parts;
  #size;
  #cursor = 0;

  /** @param {Blob} start */
  constructor(start) {
    this.#parts = [start];
    this.#size = start.size;
  }

  content() {
    this.#parts = [new SavedBlob(this.#parts)];
    return this.#parts[0];
  }

  /** @param {any} chunk Data, or a command to write, seek or truncate. */
  apply(chunk) {
    // A blob has a type too, but no command's.
    const type = typeof chunk?.slice === "function" ? undefined : chunk?.type;
    if (type === "seek") this.#cursor = asOffset(chunk.position);
    else if (type === "truncate") this.#resize(asOffset(chunk.size));
    else if (type === "write") this.#write(chunk.data, asOffset(chunk.position ?? this.#cursor));
    else this.#write(chunk, this.#cursor);
  }

  /** @param {number} size */
  #resize(size) {
    checkFileSize(size);
    if (size > this.#size) append(this.#parts, new SavedBlob([new SavedBytes(size - this.#size)]));
    else this.#parts = [sliceBlob(this.content(), 0, size)];
    this.#size = size;
    this.#cursor = least(this.#cursor, size);
  }

  /**
   * @param {any} data
   * @param {number} position
   */
  #write(data, position) {
    if (data === undefined || data === null)
      throw new SavedDomException("There is no data to write.", "SyntaxError");
    const piece = new SavedBlob([data]);
    const end = position + piece.size;
    checkFileSize(end);
    if (position > this.#size) this.#resize(position);
    if (position === this.#size) {
      append(this.#parts, piece);
    } else {
      const whole = this.content();
      this.#parts = [sliceBlob(whole, 0, position), piece, sliceBlob(whole, end)];
    }
    if (end > this.#size) this.#size = end;
    this.#cursor = end;
  }
}
