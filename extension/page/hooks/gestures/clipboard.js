// The page's clipboard is the session's, unless the person asked. The probe and the worker decide what it may do.

import {
  asString,
  defineProperty,
  firstMatch,
  getAs,
  listenOn,
  prototypeOf,
  SavedMap,
  SavedPromise,
  sliceText,
  upperCase,
} from "../../shared/builtins.js";
import { append } from "../../shared/plain.js";
import { globalAtStart } from "../../shared/realm.js";
import { continueAs, endJob, startJob } from "../activity/work.js";
import { hooks, onAsk, onModeChange, tellProbe, wrap } from "../probe-link.js";
import { blobText, charCodeOf, SavedBlob, SavedBytes, SavedDomException } from "./platform.js";
import { isPersonsDoing } from "./whose.js";

/** The one format that is no text. It travels in base64. */
const PNG = "image/png";
const CLIPBOARD_COMMAND = /^(?:COPY|CUT|PASTE)$/;

const SavedClipboardItem = globalAtStart("ClipboardItem");
const SavedFileReader = globalAtStart("FileReader");
const fromBase64 = globalAtStart("atob");

/** @typedef {[type: string, data: string][]} Formats */

/** Calls that await the worker's answer, which is null for a refusal. */
/** @type {Map<number, { formats: Formats | null, sent: boolean, answer: (formats: Formats | null) => void }>} */
const clipboardCalls = new SavedMap();
let lastClipboardCall = 0;

export function hookClipboard() {
  onAsk("clipboardAnswer", ([id, formats]) => clipboardCalls.get(id)?.answer(formats));
  onModeChange(sendClipboardCalls);
  hookClipboardCommands();
  /** @type {Record<string, (args: any[]) => Promise<unknown>>} */
  const standIns = {
    writeText: async (args) => void (await askForClipboard([["text/plain", asString(args[0])]])),
    write: async (args) => void (await askForClipboard(await formatsOfItems(args[0]))),
    readText: async () => textAmong(await askForClipboard(null)),
    read: async () => itemsOfFormats(await askForClipboard(null)),
  };
  for (const name of ["writeText", "write", "readText", "read"]) {
    wrap(globalAtStart("Clipboard")?.prototype, name, (call, args) =>
      isPersonsDoing() ? call(...args) : asPartOfAction(() => standIns[name](args)),
    );
  }
  wrap(globalAtStart("Permissions")?.prototype, "query", (call, args) =>
    firstMatch(/^clipboard-(?:read|write)$/, asString(args[0]?.name))
      ? asGranted(call(...args))
      : call(...args),
  );
}

function hookClipboardCommands() {
  let succeeded = false;
  onAsk("commandResult", (result) => {
    succeeded = result === true;
  });
  /** @type {(self: unknown, command: unknown) => boolean} */
  const isOurs = (self, command) =>
    self === document && !!firstMatch(CLIPBOARD_COMMAND, upperCase(asString(command))) && !isPersonsDoing();
  wrap(Document.prototype, "execCommand", (call, args, self) => {
    if (!isOurs(self, args[0])) return call(...args);
    succeeded = false;
    tellProbe("clipboardCommand", asString(args[0]));
    return succeeded;
  });
  wrap(
    Document.prototype,
    "queryCommandEnabled",
    (call, args, self) => isOurs(self, args[0]) || call(...args),
  );
}

/** @param {() => Promise<unknown>} run The action's result waits for it. */
async function asPartOfAction(run) {
  const job = startJob("Request", 0);
  try {
    return await run();
  } finally {
    endJob(job);
    continueAs(job);
  }
}

/**
 * @param {Formats | null} formats What to write, or null to read.
 * @returns {Promise<Formats>}
 */
function askForClipboard(formats) {
  const id = ++lastClipboardCall;
  return new SavedPromise((resolve, reject) => {
    const answer = (/** @type {Formats | null} */ given) => {
      clipboardCalls.delete(id);
      if (given) resolve(given);
      else
        reject(new SavedDomException(`${formats ? "Write" : "Read"} permission denied.`, "NotAllowedError"));
    };
    clipboardCalls.set(id, { formats, sent: false, answer });
    sendClipboardCalls();
  });
}

/** A page's first script runs before the probe is there. */
function sendClipboardCalls() {
  for (const id of clipboardCalls.keys()) {
    const waiting = clipboardCalls.get(id);
    if (!hooks.engaged) {
      waiting?.answer(null);
    } else if (hooks.probePresent && waiting && !waiting.sent) {
      waiting.sent = true;
      tellProbe("clipboardCall", [id, waiting.formats]);
    }
  }
}

/** @param {Iterable<ClipboardItem>} items */
async function formatsOfItems(items) {
  const all = [...items];
  if (all.length > 1) throw new SavedDomException("Only one item can be written.", "NotAllowedError");
  /** @type {Formats} */
  const formats = [];
  for (const type of all[0]?.types ?? []) {
    if (!SavedClipboardItem.supports(type))
      throw new SavedDomException(`Type ${type} not supported on write.`, "NotAllowedError");
    const blob = await all[0].getType(type);
    append(formats, [type, await (type === PNG ? base64Of(blob) : blobText(blob))]);
  }
  return formats;
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function base64Of(blob) {
  return new SavedPromise((resolve, reject) => {
    const reader = new SavedFileReader();
    listenOn(reader, "error", () => reject(reader.error));
    listenOn(reader, "load", () => {
      const url = asString(reader.result);
      resolve(sliceText(url, firstMatch(/^.*?;base64,/, url)?.[0].length ?? url.length));
    });
    reader.readAsDataURL(blob);
  });
}

/** @param {Formats} formats */
function textAmong(formats) {
  for (const [type, data] of formats) if (type === "text/plain") return data;
  return "";
}

/** @param {Formats} formats */
function itemsOfFormats(formats) {
  /** @type {Record<string, Blob> | undefined} */
  let blobs;
  for (const [type, data] of formats) {
    if (!SavedClipboardItem.supports(type)) continue;
    blobs ??= {};
    blobs[type] = new SavedBlob([type === PNG ? bytesOfBase64(data) : data], { type });
  }
  return blobs ? [new SavedClipboardItem(blobs)] : [];
}

/** @param {string} base64 */
function bytesOfBase64(base64) {
  const text = fromBase64(base64);
  const bytes = new SavedBytes(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = charCodeOf(text, index);
  return bytes;
}

/** @param {Promise<PermissionStatus>} query Pages ask first, and hide their Paste button or explain a prompt. */
async function asGranted(query) {
  const status = await query;
  const get = () =>
    hooks.engaged && !isPersonsDoing() ? "granted" : getAs(prototypeOf(status), "state", status);
  defineProperty(status, "state", { get, configurable: true });
  return status;
}
