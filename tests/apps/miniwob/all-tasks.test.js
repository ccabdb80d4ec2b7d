// Every MiniWoB++ task that has a solver, on five seeds, in a covered window.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { serveMiniWob } from "../../support/apps/miniwob.js";
import { startRig } from "../../support/index.js";
import { KINDS, play } from "./solvers/index.js";

const SEEDS = (process.env.BSK_SEEDS ?? "1,2,3,4,5").split(",");

const rig = await startRig({ covered: true });
const episodeOf = await serveMiniWob(rig);
const score = { played: 0, won: 0 };

for (const [kind, solvers] of Object.entries(KINDS)) {
  for (const task of Object.keys(solvers)) {
    test(`${kind}: ${task}`, async (t) => {
      const agent = await plainAgent(rig);
      let won = 0;
      for (const seed of SEEDS) {
        const outcome = await play(agent, task, episodeOf(task, seed)).catch((error) => error.message);
        if (outcome === 1) won++;
        else t.diagnostic(`seed ${seed} lost: ${String(outcome).split("\n")[0]}`);
      }
      score.played += SEEDS.length;
      score.won += won;
      assert.ok(won > 0, "no episode earned the reward");
    });
  }
}

test("at least 95% of episodes earn the whole reward", (t) => {
  t.diagnostic(`${score.won} of ${score.played} episodes`);
  assert.ok(score.won >= 0.95 * score.played, `${score.won} of ${score.played}`);
});
