// `showSaveFilePicker` gives a handle at once, and each save through it becomes a download.

import {
  asString,
  construct,
  defineProperty,
  firstMatch,
  isArray,
  ownKeys,
  pageTime,
} from "../../shared/builtins.js";
import { callNode } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { endJob, startJob } from "../activity/work.js";
import { tellProbe, wrap } from "../probe-link.js";
import { Draft } from "./draft.js";
import { defineMembers, SavedFile, unbound } from "./platform.js";
import { isPersonsDoing } from "./whose.js";

/** How often the worker hears that a file is still being written. */
const WRITING_REPORT_MS = 1000;

const SavedWritableStream = globalAtStart("WritableStream");
const writerOf = unbound(SavedWritableStream?.prototype?.getWriter);
/** Pages often have a `URL` of their own. */
const { createObjectURL, revokeObjectURL } = globalAtStart("webkitURL") ?? globalAtStart("URL") ?? {};

export function hookSaving() {
  wrap(window, "showSaveFilePicker", (call, args) =>
    isPersonsDoing() || isInForeignFrame() ? call(...args) : pickFile(args[0]),
  );
}

/** The browser refuses such a frame whoever clicks, and the page has another way or none. */
function isInForeignFrame() {
  try {
    return !top?.location.href;
  } catch {
    return true;
  }
}

/** @param {any} options */
async function pickFile(options) {
  const accept = options?.types?.[0]?.accept ?? {};
  const type = ownKeys(accept)[0] ?? "";
  const extension = (isArray(accept[type]) ? accept[type][0] : accept[type]) ?? "";
  const suggested = asString(options?.suggestedName || "download");
  const name = firstMatch(/\.\w+$/, suggested) ? suggested : suggested + extension;
  tellProbe("saving", { name, stage: "Picked" });
  return fileHandle(new SavedFile([], name, { type: firstMatch(/\*/, type) ? "" : type }));
}

/**
 * A handle to a file that exists only in the page. It goes on working after the lease, so that no work is lost.
 * @param {File} file
 */
export function fileHandle(file) {
  const { name, type } = file;
  // Pages copy handles into storage, which refuses an object that has functions of its own.
  const methods = { __proto__: globalAtStart("FileSystemFileHandle")?.prototype ?? {} };
  const handle = { __proto__: methods };
  defineProperty(handle, "kind", { value: "file", enumerable: true });
  defineProperty(handle, "name", { value: name, enumerable: true });
  defineMembers(methods, {
    getFile: async () => file,
    queryPermission: async () => "granted",
    requestPermission: async () => "granted",
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    createWritable: async (/** @type {any} */ options) =>
      writableFile(name, options?.keepExistingData ? file : new SavedFile([], name), (content) => {
        file = new SavedFile([content], name, { type });
        downloadFile(file);
      }),
  });
  return handle;
}

/**
 * @param {string} name
 * @param {Blob} start
 * @param {(content: Blob) => void} save
 */
function writableFile(name, start, save) {
  const draft = new Draft(start);
  const job = startJob("Request", 0);
  let reportedAt = 0;
  const report = (/** @type {string} */ stage) => {
    reportedAt = pageTime();
    if (stage !== "Writing") endJob(job);
    tellProbe("saving", { name, stage });
  };
  const sink = {
    __proto__: null,
    write(/** @type {unknown} */ chunk) {
      try {
        draft.apply(chunk);
      } catch (error) {
        report(/** @type {Error} */ (error).name === "QuotaExceededError" ? "TooLarge" : "Abandoned");
        throw error;
      }
      if (pageTime() > reportedAt + WRITING_REPORT_MS) report("Writing");
    },
    close() {
      save(draft.content());
      report("Saved");
    },
    abort: () => report("Abandoned"),
  };
  report("Writing");
  const kind = globalAtStart("FileSystemWritableFileStream") ?? SavedWritableStream;
  const stream = construct(SavedWritableStream, [sink], kind);
  const write = async (/** @type {unknown} */ chunk) => {
    const writer = writerOf(stream);
    const written = writer.write(chunk);
    writer.releaseLock();
    await written;
  };
  defineMembers(stream, {
    write,
    seek: (/** @type {number} */ position) => write({ type: "seek", position }),
    truncate: (/** @type {number} */ size) => write({ type: "truncate", size }),
  });
  return stream;
}

/** @param {File} file */
function downloadFile(file) {
  const link = callNode(document, "createElementNS", "http://www.w3.org/1999/xhtml", "a");
  // Chrome guesses a type for a blob that has none, and may change the name to suit it.
  link.href = createObjectURL(
    file.type ? file : new SavedFile([file], "", { type: "application/octet-stream" }),
  );
  link.download = file.name;
  link.click();
  revokeObjectURL(link.href);
}
