// An agent that knows a page only from what Lendtab prints, in a window that Chrome does not draw.

import assert from "node:assert/strict";
import { compareRedrawn } from "./redrawing.js";
import { findRef } from "./refs.js";

/** Commands whose positional arguments are targets, and so could be CSS. */
const TARGETED =
  /^(observe|read|click|hover|drag|scroll|scroll-to|focus|fill|type|paste|select|select-text|check|uncheck|wait|upload|download)$/;
const UNTARGETED = /^(navigate|find|snapshot|screenshot|tab)$/;

function assertPlain([command, ...args]) {
  assert.ok(!args.some((argument) => /^--(\w+-)?selector/.test(argument)), "CSS selectors are not allowed");
  if (UNTARGETED.test(command)) return;
  assert.ok(command === "press" || TARGETED.test(command), `${command} is not allowed`);
  const flags = args.findIndex((argument) => String(argument).startsWith("--"));
  for (const target of args.slice(command === "press" ? 1 : 0, flags < 0 ? undefined : flags)) {
    assert.match(target, /^e\d+$/, `the target of ${command} must be a ref`);
  }
}

/**
 * Starts a session in a covered rig, and gives a runner that refuses scripts and CSS selectors.
 * BSK_TRANSCRIPT=1 prints each command with its output.
 */
export async function plainAgent(rig) {
  const session = await rig.session();
  const agent = async (...args) => {
    assertPlain(args);
    const printed = await session(...args);
    if (process.env.BSK_TRANSCRIPT === "1") console.log(`$ bsk ${args.join(" ")}\n${printed}`);
    if (args[0] === "navigate") assert.match(printed, /rung 2/, "the Agent Window must be covered");
    return printed;
  };
  /** Reads the page and returns the ref of a control. */
  agent.ref = async (role, name) => findRef(await agent("observe"), role, name);
  /** Holds a redrawn picture of the page against the browser's own, unless that would disturb a typist. */
  agent.checkPicture = async (t, name) => {
    if (rig.typist) return;
    const { percent, gaps } = await compareRedrawn(rig, session, name);
    t.diagnostic(`${name}: ${percent.toFixed(2)}% of the pixels differ`);
    assert.deepEqual(gaps, []);
  };
  return agent;
}
