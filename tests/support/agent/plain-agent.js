// An agent that knows a page only from what Lendtab prints, in a window that Chrome does not draw.

import assert from "node:assert/strict";
import { after } from "node:test";
import { isFirefox } from "../browser/browser.js";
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

/** What the file's agents have cost: their calls, and the characters of both outputs. */
const cost = { calls: 0, characters: 0 };
after(() => console.log(`cost: ${cost.calls} calls, ${cost.characters} characters`));

/**
 * Starts a session in a covered rig, and gives a runner that refuses scripts and CSS selectors.
 * BSK_TRANSCRIPT=1 prints each command with its output.
 */
export async function plainAgent(rig) {
  const session = await rig.session();
  /** What has been printed about each tab's present page, the latest first. */
  const known = new Map();
  let tab;
  const agent = async (...args) => {
    assertPlain(args);
    const { code, stdout, stderr } = await session.run(...args);
    const printed = [stdout, stderr].filter(Boolean).join("\n");
    assert.equal(code, 0, `bsk ${args.join(" ")} exited ${code}\n${printed}`);
    cost.calls += 1;
    cost.characters += [...printed].length;
    if (process.env.BSK_TRANSCRIPT === "1") console.log(`$ bsk ${args.join(" ")}\n${printed}`);
    if (args[0] === "navigate") await assertCovered(rig, session);
    tab = /^.*?\btab(?:_id)?=(\d+)/.exec(stdout)?.[1] ?? tab;
    const isAfresh = args[0] === "navigate" || /^@(page|vom) /m.test(stdout);
    known.set(tab, isAfresh ? stdout : `${stdout}\n${known.get(tab) ?? ""}`);
    return stdout;
  };
  /** Reads the page and returns the ref of a control. */
  agent.ref = async (role, name) => findRef(await agent("observe"), role, name);
  /**
   * What `find` makes of all that has been printed about the page. Only if it throws or gives nothing is the page
   * read, with `observe` unless another command is given.
   */
  agent.recall = async (find, read = "observe") => {
    try {
      const found = find(known.get(tab));
      if (found) return found;
    } catch {}
    return find(await agent(read));
  };
  /** The ref of a control, without reading the page if it has been printed. */
  agent.knownRef = (role, name, read) => agent.recall((text) => findRef(text, role, name), read);
  /** Checks that the page says this, in the same way. */
  agent.says = async (pattern, read) =>
    assert.ok(await agent.recall((text) => pattern.test(text), read), pattern.source);
  /** Holds a redrawn picture of the page against the browser's own, unless that would disturb a typist. */
  agent.checkPicture = async (t, name) => {
    if (rig.typist) return;
    const { percent, gaps } = await compareRedrawn(rig, session, name);
    t.diagnostic(`${name}: ${percent.toFixed(2)}% of the pixels differ`);
    assert.deepEqual(gaps, []);
  };
  return agent;
}

/** Under X11, Firefox goes on drawing a covered window, so there only the windows can tell. */
export async function assertCovered(rig, session) {
  const what = "the window must be covered";
  if (!isFirefox) return assert.match(await rig.bsk("status"), new RegExp(`in ${session.id}, rung 2`), what);
  const { state, focused } = await rig.witness.windows.get(rig.person.windowId);
  assert.deepEqual({ state, focused }, { state: "maximized", focused: true }, what);
}
