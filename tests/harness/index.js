// Everything a test needs. docs/testing.md has a tour.

export { findRef, refs } from "./refs.js";
export { startRig } from "./rig.js";
export { needsCorpus, STRICT_CSP } from "./server.js";
export { eventually, until } from "./until.js";
