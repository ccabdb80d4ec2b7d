// Whether what the page does now follows from the person's input. If so the browser answers it, as ever.

import { isReallyFocused, listenOn, pageTime } from "../../shared/builtins.js";
import { keyShield } from "../../shared/key-shield.js";
import { onAsk } from "../probe-link.js";

/** As long as Chrome credits a gesture. */
const ACTIVATION_MS = 5000;
/** The last three come alone from the browser's own menu. */
const PERSON_EVENTS = ["pointerdown", "pointerup", "keydown", "copy", "cut", "paste"];

const lastInput = { byPerson: false, at: -ACTIVATION_MS };
const pageActivation = navigator.userActivation;

/** Whether the browser would act on a gesture now, which may be one that the person made before the agent acted. */
export function hasActivation() {
  return pageActivation.isActive;
}

export function hasHadActivation() {
  return pageActivation.hasBeenActive;
}

export function isPersonsDoing() {
  if (keyShield.up) return false;
  const isRecent = pageTime() - lastInput.at < ACTIVATION_MS;
  if (lastInput.byPerson) return isRecent || isReallyFocused();
  // Their input in a frame activates the documents around it, which hear no event.
  return !isRecent && hasActivation();
}

export function trackWhoseInput() {
  const note = (/** @type {boolean} */ byPerson) => {
    lastInput.byPerson = byPerson;
    lastInput.at = pageTime();
  };
  // The key shield listens first, so a key that it swallows is not heard here.
  for (const name of PERSON_EVENTS) listenOn(window, name, (event) => event.isTrusted && note(true), true);
  onAsk("agentInput", () => note(false));
  // The agent's script is about to run.
  listenOn(window, "lendtab:builtins", () => note(false));
}
