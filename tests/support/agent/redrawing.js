// Holding a redrawn picture against the browser's own.

import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import { isFirefox } from "../browser/browser.js";
import { ROOT } from "../bsk.js";
import { percentDifferent } from "../images.js";
import { until } from "../until.js";
import { whileBehind } from "./hiding.js";

const PAIRS = path.join(ROOT, "tests/.cache/pictures");

/** The `source` of a picture of a page that nobody can see. */
export const HIDDEN_SOURCE = isFirefox ? "browser" : "redrawn";

/**
 * Takes both pictures of the agent's tab, checks that at most `limit` percent of their pixels differ, and returns
 * `{ percent, gaps }`. The pair stays in tests/.cache/pictures under `name`, to be looked at. Firefox redraws
 * nothing, so there the first is its picture of the tab in the background.
 */
export async function compareRedrawn(rig, agent, name, limit = 3) {
  await mkdir(PAIRS, { recursive: true });
  const file = (kind) => path.join(PAIRS, `${name.replace(/\W+/g, "-")}.${kind}.png`);
  const take = (kind, source = kind) =>
    until(
      async () => {
        const taken = await agent.json("screenshot", "--out", file(kind));
        return taken.source === source && taken;
      },
      { what: `a picture whose source is ${source}` },
    );
  await rig.person.cover();
  const hidden = () => take("redrawn", HIDDEN_SOURCE);
  const { gaps = [] } = await (isFirefox ? whileBehind(rig, agent, hidden) : hidden());
  await rig.person.uncover();
  await take("browser");
  if (rig.covered) await rig.person.cover();
  const percent = await percentDifferent(file("redrawn"), file("browser"));
  assert.ok(percent <= limit, `${name}: ${percent.toFixed(2)}% of the pixels differ; ${gaps}`);
  return { percent, gaps };
}
