// Watches the person during a recording. It only listens, and only to events that the browser vouches for.
//
// Each report carries a capture taken before the page could react, so the worker names its target as a
// replay will.

/** @import { CaptureRequest } from "../messages.js" */

import { onHook } from "../runtime/hook-link.js";
import { WHILE_LEASED } from "../runtime/lease.js";
import { demonstration, tellDeed } from "./actions.js";
import {
  noteContextMenu,
  noteDoubleClick,
  noteDrop,
  notePointerDown,
  notePointerOver,
  notePointerUp,
  noteTick,
  personsPointer,
} from "./pointer.js";
import { noteEditing, noteInput, noteKeyDown, noteKeyUp } from "./typing.js";

const ASKS_FOR_SECRET = /pass|secret|token|\b(pin|code|key)\b/i;

/** @param {CaptureRequest} request */
export function recordPerson(request) {
  if (demonstration.request) return;
  demonstration.request = request;
  /** @type {Record<string, (event: any) => unknown>} */
  const listeners = {
    pointerover: notePointerOver,
    pointerdown: notePointerDown,
    pointerup: notePointerUp,
    // A page may leave while the button is still down.
    pagehide: () => notePointerUp(personsPointer.held?.event),
    contextmenu: noteContextMenu,
    click: noteTick,
    dblclick: noteDoubleClick,
    drop: noteDrop,
    keydown: noteKeyDown,
    keyup: noteKeyUp,
    beforeinput: noteEditing,
    paste: noteEditing,
    input: noteInput,
  };
  for (const [type, listener] of Object.entries(listeners)) {
    addEventListener(type, (event) => event.isTrusted && listener(event), { ...WHILE_LEASED, passive: true });
  }
  onHook("accepted", ({ message, answer }) => {
    const text = ASKS_FOR_SECRET.test(message) ? "•••" : answer;
    tellDeed({ command: "dialog", text: typeof answer === "string" ? text : null });
  });
}
