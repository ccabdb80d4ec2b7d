// What the worker must know of this document to judge a call that needs a gesture. The page cannot forge it.

/** @import { Caller } from "../../messages.js" */

import { askHooks } from "../../runtime/hook-link.js";

const lastPress = { at: /** @type {number | null} */ (null), pastes: false };

/** @param {boolean} pastes Whether it is the shortcut for pasting. */
export function notePress(pastes) {
  Object.assign(lastPress, { at: performance.now(), pastes });
}

let agentInputListener = () => {};

/** @param {() => void} listener */
export function onAgentInput(listener) {
  agentInputListener = listener;
}

/** What follows is the agent's doing, whatever the person did before. */
export function noteAgentInput() {
  askHooks("agentInput");
  agentInputListener();
}

/** @returns {Caller} */
export function describeCaller() {
  const policy = /** @type {any} */ (document).featurePolicy;
  return {
    origin,
    is_top_origin:
      window === top || [...location.ancestorOrigins].every((it) => it === origin && it !== "null"),
    is_delegated: policy?.allowsFeature("clipboard-write") === true,
    pressed_ms_ago: lastPress.at === null ? null : performance.now() - lastPress.at,
    pastes: lastPress.pastes,
  };
}
