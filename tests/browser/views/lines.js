// Comparing what Lendtab prints with the lines that a test expects.

import assert from "node:assert/strict";

const withoutNumbers = (text) => text.replace(/@e\d+/g, "@e").split("\n");

/** The lines of a view after the page's title. */
export const linesOf = (text) =>
  withoutNumbers(text.replace(/^[\s\S]*?RootWebArea.*\n?/, "").replace(/^ {2}/gm, ""));

/** The marked lines of an action's report. */
export const changesOf = (text) =>
  withoutNumbers(text)
    .filter((line) => /^[-+~] /.test(line))
    .map((line) => line.replace(/^(.) +/, "$1 ").replace(" [focused]", ""));

/** Opens a page, and checks its whole view. */
export async function shows(rig, html, expected) {
  const agent = await rig.session(rig.server.page(html));
  assert.deepEqual(linesOf(await agent("observe")), expected);
  return agent;
}
