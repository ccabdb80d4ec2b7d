// Watches the person during a recording. It only listens, and only to trusted events.
//
// Each report carries a capture taken before the page could react, so the worker names its target as a
// replay will.

/** @import { CaptureRequest } from "../messages.js" */

import { onHook } from "../runtime/hook-link.js";
import { WHILE_LEASED } from "../runtime/lease.js";
import { recording, reportAction } from "./actions.js";
import {
  onCheckableClick,
  onContextMenu,
  onDoubleClick,
  onDrop,
  onPointerDown,
  onPointerOver,
  onPointerUp,
  userPointer,
} from "./pointer.js";
import { onBeforeEdit, onInput, onKeyDown, onKeyUp } from "./typing.js";

const ASKS_FOR_SECRET = /pass|secret|token|\b(pin|code|key)\b/i;

/** @param {CaptureRequest} request */
export function startRecording(request) {
  if (recording.request) return;
  recording.request = request;
  /** @type {Record<string, (event: any) => unknown>} */
  const listeners = {
    pointerover: onPointerOver,
    pointerdown: onPointerDown,
    pointerup: onPointerUp,
    // A page may leave while the button is still down.
    pagehide: () => onPointerUp(userPointer.held?.event),
    contextmenu: onContextMenu,
    click: onCheckableClick,
    dblclick: onDoubleClick,
    drop: onDrop,
    keydown: onKeyDown,
    keyup: onKeyUp,
    beforeinput: onBeforeEdit,
    paste: onBeforeEdit,
    input: onInput,
  };
  for (const [type, listener] of Object.entries(listeners)) {
    addEventListener(type, (event) => event.isTrusted && listener(event), { ...WHILE_LEASED, passive: true });
  }
  onHook("accepted", ({ message, answer }) => {
    const text = ASKS_FOR_SECRET.test(message) ? "•••" : answer;
    reportAction({ command: "dialog", text: typeof answer === "string" ? text : null });
  });
}
