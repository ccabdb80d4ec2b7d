// Moves the pointer, and sends its mouse, pointer, drag and wheel events.

/** @import { Receiver, Step } from "../../messages.js" */

import { selfAndAncestors } from "../../dom/flat-tree.js";
import { deepElementAt, isHitOn } from "../../dom/hit-test.js";
import { asPageSees, native } from "../../dom/native.js";
import { askHooks, onHook } from "../../runtime/hook-link.js";
import { markState } from "../common/css-states.js";
import { NO_EVENT_SENT, progress, send, USER_EVENT } from "../common/events.js";
import { sendClick } from "../common/links.js";
import { aimed, pointer } from "../common/pointer-state.js";

/** A disabled control swallows these. */
const BUTTON_EVENT = /^(mousedown|mouseup|click|dblclick|auxclick)$/;

// Real capture needs a real button, so the hooks report it and we redirect the events.
onHook("capture", (wanted, event) => {
  const host = event.composedPath()[0];
  pointer.captureTarget = wanted && host instanceof Element ? host : null;
});

/** @param {Extract<Step, { do: "Move" }>} step */
export function movePointer({ to, aimed: mustHit }) {
  // Outside the viewport, a drag's events go to the root.
  const hit =
    to &&
    (native(pointer.captureTarget)?.isConnected
      ? pointer.captureTarget
      : (deepElementAt(to) ?? document.documentElement));
  if (mustHit && !(aimed.surface && isHitOn(hit, aimed.surface))) {
    progress.found.missed = true;
    return;
  }
  if (to) Object.assign(pointer, { movementX: to.x - pointer.x, movementY: to.y - pointer.y }, to);
  pointer.before = pointer.over.filter((element) => native(element).isConnected);
  pointer.over = selfAndAncestors(hit);
  if (!pointer.drag) markState("hover", pointer.over);
}

/** The element under the pointer. One that a handler has just removed gives way to its successor. */
function underPointer() {
  if (pointer.captureTarget && native(pointer.captureTarget).isConnected) return pointer.captureTarget;
  if (pointer.over.length > 0 && !native(pointer.over[0]).isConnected)
    pointer.over = selfAndAncestors(deepElementAt(pointer));
  return pointer.over.at(0);
}

/**
 * @param {Receiver} receiver
 * @returns {(Element | undefined)[]}
 */
function receiversOf(receiver) {
  const { over, before, pressed } = pointer;
  switch (receiver) {
    case "Under":
      return [underPointer()];
    case "Reached":
      return over[0] === before[0] ? [] : [over[0]];
    case "Departed":
      return over[0] === before[0] ? [] : [before[0]];
    case "EachEntered":
      return over.filter((element) => !before.includes(element)).reverse();
    case "EachLeft":
      return before.filter((element) => !over.includes(element));
    case "Common": {
      if (isPressLost()) return [];
      const released = selfAndAncestors(underPointer() ?? null);
      return [pressed.find((element) => released.includes(element))];
    }
    case "Dragged":
      return [
        pointer.drag?.source ??
          pressed.find((element) => /** @type {HTMLElement} */ (native(element)).draggable),
      ];
  }
}

/** A press makes no click once the page has removed what was pressed. */
function isPressLost() {
  return pointer.pressed.length > 0 && !native(pointer.pressed[0]).isConnected;
}

function pointerInit() {
  const { x, y, movementX, movementY } = pointer;
  return {
    ...USER_EVENT,
    ...progress.held,
    clientX: x,
    clientY: y,
    screenX: screenX + x,
    screenY: screenY + y,
    movementX,
    movementY,
  };
}

/** @param {Extract<Step, { do: "Mouse" }>} step */
export function sendMouse({ event: type, on, button, buttons, detail }) {
  if (type === "pointerdown") {
    [pointer.pressed, pointer.down] = [selfAndAncestors(underPointer() ?? null), true];
    askHooks("pressed", true);
  }
  if (type === "click" && aimed.surface) progress.found.slipped ||= isPressLost();
  // These go where their pointer event went, or to what is left around it.
  const follows = type === "mousedown" || type === "mouseup";
  const receivers = follows ? [pointer.over.find((it) => native(it).isConnected)] : receiversOf(on);
  if (receivers.length === 0) return NO_EVENT_SENT;
  const alone = on === "EachEntered" || on === "EachLeft";
  const arriving = on === "Reached" || on === "EachEntered";
  const relatedTarget = arriving ? pointer.before[0] : on === "Departed" || alone ? pointer.over[0] : null;
  const init = { ...pointerInit(), button, buttons, detail, relatedTarget };
  if (alone) Object.assign(init, { bubbles: false, cancelable: false, composed: false });
  for (const target of receivers) {
    if (!target || (BUTTON_EVENT.test(type) && native(target).closest(":disabled:not(fieldset)"))) continue;
    if (/^(drag|drop)/.test(type)) sendDrag(target, type, init);
    else if (type === "click" || type === "auxclick") sendClick(target, mousePointerEvent(type, init));
    else if (type.startsWith("pointer") || type === "contextmenu")
      send(target, mousePointerEvent(type, init));
    else send(target, new MouseEvent(type, init));
  }
  if (type === "pointerup" || type === "pointercancel") {
    native(pointer.captureTarget)?.dispatchEvent(mousePointerEvent("lostpointercapture", init));
    [pointer.captureTarget, pointer.down] = [null, false];
    askHooks("pressed", false);
  }
}

/** Cancels a drag whose command ended halfway, so that the page is not left holding it. */
export function cancelGesture() {
  const event = pointer.drag ? "dragend" : pointer.down && "pointercancel";
  if (event)
    sendMouse({
      do: "Mouse",
      event,
      on: pointer.drag ? "Dragged" : "Under",
      button: 0,
      buttons: 0,
      detail: 0,
    });
}

/**
 * Libraries tell a mouse from a screen reader by its size and pressure.
 * @param {string} type
 * @param {MouseEventInit} init
 */
function mousePointerEvent(type, init) {
  const mouse = { pointerId: 1, pointerType: "mouse", isPrimary: true, width: 1, height: 1 };
  return new PointerEvent(type, { ...init, ...mouse, pressure: init.buttons ? 0.5 : 0 });
}

/**
 * @param {Element} target
 * @param {string} type
 * @param {MouseEventInit} init
 */
function sendDrag(target, type, init) {
  const dataTransfer = type === "dragstart" ? new DataTransfer() : pointer.drag?.data;
  if (type === "dragstart" && target instanceof HTMLAnchorElement && dataTransfer)
    asPageSees(dataTransfer).setData("text/uri-list", target.href);
  const allowed = send(target, new DragEvent(type, { ...init, dataTransfer }));
  if (type === "dragstart" && allowed && dataTransfer) {
    pointer.drag = { source: target, data: dataTransfer };
    // The first move of a drag enters whatever it is over.
    pointer.over = [];
  }
  if (type === "dragend") pointer.drag = null;
}

/** @param {Extract<Step, { do: "Wheel" }>} step */
export function sendWheel({ by }) {
  const legacy = { wheelDeltaX: -by.x, wheelDeltaY: -by.y };
  const event = new WheelEvent("wheel", { ...pointerInit(), ...legacy, deltaX: by.x, deltaY: by.y });
  send(underPointer() ?? document.documentElement, event);
}
