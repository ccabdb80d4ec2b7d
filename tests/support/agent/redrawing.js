// Holding a redrawn picture against the browser's own.

import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import { ROOT } from "../bsk.js";
import { percentDifferent } from "../images.js";
import { until } from "../until.js";

const PAIRS = path.join(ROOT, "tests/.cache/pictures");

/**
 * Takes both pictures of the agent's tab, checks that at most `limit` percent of their pixels differ, and returns
 * `{ percent, gaps }`. The pair stays in tests/.cache/pictures under `name`, to be looked at.
 */
export async function compareRedrawn(rig, agent, name, limit = 3) {
  await mkdir(PAIRS, { recursive: true });
  const file = (kind) => path.join(PAIRS, `${name.replace(/\W+/g, "-")}.${kind}.png`);
  const take = (source) =>
    until(
      async () => {
        const taken = await agent.json("screenshot", "--out", file(source));
        return taken.source === source && taken;
      },
      { what: `a picture whose source is ${source}` },
    );
  await rig.person.cover();
  const { gaps = [] } = await take("redrawn");
  await rig.person.uncover();
  await take("browser");
  if (rig.covered) await rig.person.cover();
  const percent = await percentDifferent(file("redrawn"), file("browser"));
  assert.ok(percent <= limit, `${name}: ${percent.toFixed(2)}% of the pixels differ; ${gaps}`);
  return { percent, gaps };
}
