// Notices the person at work in this page. Unless the key shield is up, their input reaches the page as ever.

import { askHooks, onHook } from "../runtime/hook-link.js";
import { WHILE_LEASED } from "../runtime/lease.js";
import { reportToWorker } from "../runtime/reports.js";
import { keyShield, listenAsShield } from "../shared/key-shield.js";

const INPUT_REPORT_INTERVAL_MS = 250;
/** A pointer that only crosses the window is not at work; one that moves on after a click or a key is. */
const STILL_ACTIVE_MS = 1500;
const MODIFIER_KEY = /^(Alt|AltGraph|Control|Meta|Shift)$/;

let inputReportedAt = Number.NEGATIVE_INFINITY;

/** @param {Event} event */
function onUserInput(event) {
  const since = performance.now() - inputReportedAt;
  if (!event.isTrusted || since < INPUT_REPORT_INTERVAL_MS) return;
  if (event instanceof KeyboardEvent && MODIFIER_KEY.test(event.key)) return;
  const onlyMoves = event instanceof PointerEvent && event.type === "pointermove" && !event.buttons;
  if (onlyMoves && since > STILL_ACTIVE_MS) return;
  inputReportedAt = performance.now();
  reportToWorker({ Input: null });
}

/** Not `input`: the browser trusts the one that our own typing causes. */
export function watchUserInput() {
  listenAsShield(WHILE_LEASED, (interruption) => reportToWorker({ Shielded: interruption }));
  onHook("keySwallowed", () => reportToWorker({ Shielded: "Key" }));
  for (const type of ["pointerdown", "pointermove", "pointerup", "drag", "wheel", "keydown"]) {
    addEventListener(type, onUserInput, { ...WHILE_LEASED, passive: true });
  }
}

/** @param {boolean} up */
export function shieldKeys(up) {
  keyShield.up = up;
  askHooks("shieldKeys", up);
}
