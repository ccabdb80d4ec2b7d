// Copying and pasting with the session's clipboard, for the agent's keys and for the page's own calls.

/** @import { Clipping, Step } from "../../messages.js" */

import { isEditor } from "../../dom/fields.js";
import { asPageSees, native } from "../../dom/native.js";
import { isSecret } from "../../dom/secrets.js";
import { askHooks, onHook } from "../../runtime/hook-link.js";
import { progress, send, USER_EVENT } from "../common/events.js";
import { focusedField } from "../common/focus.js";
import { keyTarget, lastPaste, runEditCommand } from "../keyboard/editing.js";
import { fieldSelection, SELECTION_ENTERS_FIELDS } from "../keyboard/field-caret.js";
import { reportPageCall } from "./reports.js";

const PNG_TYPE = "image/png";
/** Of all formats together, with a picture in base64. */
const MAX_CLIPPING_CHARS = 16_000_000;
const OFFER_MS = 5000;

/** `execCommand("paste")` cannot wait for the worker, so a press brings what this document may read. */
const offer = { content: /** @type {Clipping | null} */ (null), until: 0 };
let isRunningCommand = false;
/** The page's latest write, which it may paste once the worker has allowed it. @type {[number, Clipping] | null} */
let awaitedWrite = null;

/** @param {Clipping | null} content */
export function offerClipboard(content) {
  Object.assign(offer, { content, until: performance.now() + OFFER_MS });
}

/**
 * @param {[string, string][]} formats
 * @returns {Clipping}
 */
function clippingOf(formats) {
  const all = new Map(
    formats.map(([type, data]) => [String(type).toWellFormed(), String(data).toWellFormed()]),
  );
  const [text, html] = [all.get("text/plain") ?? "", all.get("text/html") ?? ""];
  return { text, html, others: [...all].filter(([type]) => type !== "text/plain" && type !== "text/html") };
}

/**
 * @param {Clipping} content
 * @returns {[string, string][]}
 */
function formatsOf({ text, html, others }) {
  /** @type {[string, string][]} */
  const all = [["text/plain", text], ["text/html", html], ...others];
  return all.filter(([, data]) => data !== "");
}

/**
 * Some browsers ignore the data that an event is given, and make their own.
 * @param {string} name
 */
function clipboardEvent(name) {
  const event = new ClipboardEvent(name, { ...USER_EVENT, clipboardData: new DataTransfer() });
  return { event, clipboardData: /** @type {DataTransfer} */ (event.clipboardData) };
}

/** @param {Clipping} content */
function pasteEvent(content) {
  const { event, clipboardData } = clipboardEvent("paste");
  for (const [type, data] of formatsOf(content)) {
    if (type !== PNG_TYPE) {
      asPageSees(clipboardData).setData(type, data);
    } else {
      const bytes = Uint8Array.from(atob(data), (char) => char.charCodeAt(0));
      asPageSees(clipboardData).items.add(new File([bytes], "image.png", { type }));
    }
  }
  lastPaste.data = clipboardData;
  return event;
}

/** A script may select text elsewhere while a field keeps the focus. */
function selectedRange() {
  const selection = getSelection();
  return selection?.rangeCount && !selection.getRangeAt(0).collapsed ? selection.getRangeAt(0) : null;
}

/** @returns {Clipping} */
function selectedContent() {
  const [field, range] = [focusedField(), selectedRange()];
  if (field && !range && (field.selectionStart !== null || !SELECTION_ENTERS_FIELDS))
    return clippingOf([["text/plain", field.value.slice(...fieldSelection(field).sort((a, b) => a - b))]]);
  // Nothing in it loads or runs.
  const inert = document.implementation.createHTMLDocument("").body;
  if (range) inert.append(range.cloneContents());
  // The browser copies only what shows, and hidden fields hold tokens.
  for (const unseen of inert.querySelectorAll("input, script, style, template, [hidden]")) unseen.remove();
  const text = String(getSelection());
  return clippingOf([
    ["text/plain", text],
    ["text/html", inert.children.length > 0 ? inert.innerHTML : ""],
  ]);
}

/**
 * Sends `copy` or `cut`, and gives what the browser would then hold.
 * @param {string} name
 * @param {(event: Event) => boolean} dispatch False if the page cancels it.
 */
function copyByEvent(name, dispatch) {
  const { event, clipboardData } = clipboardEvent(name);
  const byBrowser = dispatch(event);
  const texts = [...clipboardData.types].filter((type) => type !== "Files" && type !== PNG_TYPE);
  const content = byBrowser
    ? selectedContent()
    : clippingOf(texts.map((type) => [type, clipboardData.getData(type)]));
  return { byBrowser, content };
}

/**
 * Ends each row as spreadsheet programs do, since some sheets know no other ending and drop what lacks it.
 * @param {Clipping} content
 * @param {Element} target
 */
function asRowsOfCells(content, target) {
  const isRows = content.text.includes("\t") || content.text.endsWith("\n");
  // A sheet keeps the focus on the page, on its grid, or in a field of one line.
  const takesLines = isEditor(target) || target instanceof HTMLTextAreaElement;
  if (!isRows || takesLines) return content;
  return { ...content, text: `${content.text.replace(/\r?\n$/, "").replace(/\r?\n/g, "\r\n")}\r\n` };
}

/** @param {Extract<Step, { do: "Clipboard" }>} step */
export function sendClipboard({ event, content }) {
  const target = keyTarget();
  if (content) {
    send(target, pasteEvent(asRowsOfCells(content, target)));
  } else if (isSecret(target)) {
    progress.cancelled.set(event, true);
    progress.found.copied = clippingOf([]);
  } else {
    progress.found.copied = copyByEvent(event, (it) => send(target, it)).content;
  }
}

/**
 * False if the worker will not hear of it.
 * @param {number | null} id
 * @param {Clipping} content
 */
function reportCopy(id, content) {
  if (formatsOf(content).flat().join("").length > MAX_CLIPPING_CHARS) {
    reportPageCall("CopyTooLarge");
    return false;
  }
  if (id === null) offerClipboard(content);
  else awaitedWrite = [id, content];
  return reportPageCall({ Copy: { id, content } });
}

/** @param {string} command */
function runClipboardCommand(command) {
  const focus = keyTarget();
  const start = selectedRange()?.startContainer;
  const target = start instanceof Element ? start : (start?.parentElement ?? focus);
  const dispatch = (/** @type {Event} */ event) => native(target).dispatchEvent(event);
  const isWritable = native(target).matches(":read-write");
  if (command === "paste") {
    const content = performance.now() < offer.until ? offer.content : null;
    reportPageCall({ PasteCommand: { was_given: content !== null } });
    if (content && dispatch(pasteEvent(content)) && isWritable && content.text)
      runEditCommand("insertText", content.text);
    return content !== null;
  }
  if (target instanceof HTMLInputElement && target.type === "password") return false;
  const { byBrowser, content } = copyByEvent(command, dispatch);
  if (formatsOf(content).length === 0) return true;
  if (command === "cut" && byBrowser && !isWritable) return false;
  if (!reportCopy(null, content)) return false;
  if (command === "cut" && byBrowser) runEditCommand("delete", null);
  return true;
}

onHook("clipboardCommand", (command) => {
  // The browser refuses a command from a listener of another.
  if (isRunningCommand) return;
  isRunningCommand = true;
  try {
    askHooks("commandResult", runClipboardCommand(String(command).toLowerCase()));
  } finally {
    isRunningCommand = false;
  }
});

onHook("clipboardCall", ([given, formats]) => {
  const id = Number(given) >>> 0;
  const isSent = formats ? reportCopy(id, clippingOf(formats)) : reportPageCall({ Paste: { id } });
  if (!isSent) answerClipboard([id, origin, null]);
});

/** @param {[number, string, Clipping | null]} answer The frame may have moved on from the origin that asked. */
export function answerClipboard([id, asker, content]) {
  if (asker !== origin) return;
  if (awaitedWrite?.[0] === id) {
    if (content) offerClipboard(awaitedWrite[1]);
    awaitedWrite = null;
  }
  askHooks("clipboardAnswer", [id, content && formatsOf(content)]);
}
