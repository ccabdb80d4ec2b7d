// Everything a test needs. docs/testing.md has a tour.

export { EXTENSION_ID } from "./browser.js";
export { countColour, findColour, hasColour, measure, pixel } from "./pictures.js";
export { findRef, refs } from "./refs.js";
export { startRig } from "./rig.js";
export { freePort, needsCorpus, STRICT_CSP } from "./server.js";
export { SettingsPage } from "./settings.js";
export { keepTyping } from "./typist.js";
export { eventually, until } from "./until.js";
