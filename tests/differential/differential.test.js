// Does each action on a generated page twice, with bsk and with real input, and compares. See docs/internals/testing.md.

import assert from "node:assert/strict";
import test from "node:test";
import { isDeepStrictEqual } from "node:util";
import { startRig } from "../support/index.js";
import { COMMANDS, makeCase, WORD } from "./cases.js";
import { openDesk } from "./desk.js";

/** Each of these once showed a kind of fault. They stand for it only as long as the parts stay the same. */
const KNOWN_SEEDS = [246, 457, 523, 553, 989, 1191, 1270, 1479, 1774];
const { BSK_DIFFERENTIAL_SEED: first = 1, BSK_DIFFERENTIAL_CASES: count } = process.env;
const SEEDS = [
  ...Array.from({ length: count ?? 36 }, (_, index) => Number(first) + index),
  ...(count ? [] : KNOWN_SEEDS),
];
/** A refusal is mostly waiting, so several sessions work at once. */
const SESSIONS = 4;

const rig = await startRig();

/** What counts of a page's state. Only the pointer's actions promise the pointer's events. */
function outcome(action, { heard, isFocused, checked, value }) {
  return action.includes("click") ? { heard, isFocused, checked, value } : { checked, value };
}

/** How bsk differs from the person, in words. */
async function differences(agent, { action, html, causes, hidesByCovering }, person, tally) {
  const found = [];
  const url = rig.server.route(`/case-${agent.id}`, (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(html()),
  );
  await agent("navigate", url);

  if (person.readsWord || !hidesByCovering) {
    const { code } = await agent.run("assert", person.readsWord ? "--text" : "--no-text", WORD);
    if (code !== 0) found.push(`the word ${person.readsWord ? "shows" : "does not show"}, and bsk disagrees`);
    tally[person.readsWord ? "seen" : "unseen"]++;
  }

  const [command, ...flags] = COMMANDS[action];
  const { code, stdout, stderr } = await agent.run(command, "--selector", "#target", ...flags);
  const said = (stdout + stderr).trim().replaceAll("\n", " ⏎ ");
  const state = outcome(action, (await agent.json("evaluate", "state()")).value);
  const [before, after] = [person.before, person.after].map((it) => outcome(action, it));
  // A disabled control still hears a real pointer go down, which is no use of it.
  const isUnused = ({ heard = [], ...rest }) =>
    !heard.includes("click") && Object.entries(rest).every(([name, value]) => before[name] === value);
  const agrees =
    isDeepStrictEqual(state, after) || (/is disabled/.test(said) && [state, after].every(isUnused));
  tally[code === 0 ? "done" : "refused"]++;
  if (code === 0 && !person.seesControl) found.push(`the control does not show, and bsk said: ${said}`);
  else if (!agrees)
    found.push(`the person left ${JSON.stringify(after)} and bsk ${JSON.stringify(state)}: ${said}`);
  else if (code !== 0 && !causes.some((cause) => cause.test(said))) found.push(`a false cause: ${said}`);
  else if (code === 0 && /check|fill|select/.test(action) && isDeepStrictEqual(state, before))
    found.push(`nothing was written, and bsk said: ${said}`);
  return found;
}

test("bsk does what a person's mouse and keyboard do, or refuses with the true cause", async (t) => {
  const idle = [];
  while (idle.length < SESSIONS) idle.push(await rig.session());
  await rig.person.focus();
  const play = await openDesk(rig);
  const tally = { seen: 0, unseen: 0, done: 0, refused: 0 };
  const [failures, running] = [[], new Set()];
  for (const seed of SEEDS) {
    const sample = makeCase(seed);
    const person = await play(sample);
    if (idle.length === 0) await Promise.race(running);
    const agent = idle.pop();
    const comparison = differences(agent, sample, person, tally).then((found) => {
      for (const difference of found) console.error(`${sample.title}\n    ${difference}`);
      if (found.length > 0) failures.push(seed);
      running.delete(comparison);
      idle.push(agent);
    });
    running.add(comparison);
  }
  await Promise.all(running);
  t.diagnostic(`${SEEDS.length} cases: ${JSON.stringify(tally)}`);
  assert.deepEqual(failures, []);
});
