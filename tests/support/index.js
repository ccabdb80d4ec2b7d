// Everything a test needs. docs/internals/testing.md has a tour.

export { untilHidden, whileBehind } from "./agent/hiding.js";
export { compareRedrawn, HIDDEN_SOURCE } from "./agent/redrawing.js";
export { findRef, refs } from "./agent/refs.js";
export { EXTENSION_ID, EXTENSION_URL, isFirefox } from "./browser/browser.js";
export { needs } from "./browser/capabilities.js";
export { extensionStorage, reloadExtension } from "./browser/extension.js";
export { countColour, findColour, hasColour, measure, pixel } from "./images.js";
export { SettingsPage } from "./person/settings.js";
export { keepTyping } from "./person/typist.js";
export { startRig } from "./rig.js";
export { freePort, needsCorpus, STRICT_CSP } from "./server.js";
export { eventually, until } from "./until.js";
