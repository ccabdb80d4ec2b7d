// Each library's page, redrawn and held against the browser's own picture.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { compareRedrawn, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const pages = readdirSync(`${import.meta.dirname}/pages`, { recursive: true }).map((file) =>
  path.parse(file),
);

test("a redrawn picture of each library is the browser's own", async (t) => {
  const agent = await rig.session();
  for (const { name } of pages.filter(({ ext }) => ext)) {
    await agent("navigate", rig.server.url(`/libraries/${name}.html`));
    const { percent, gaps } = await compareRedrawn(rig, agent, name);
    t.diagnostic(`${name}: ${percent.toFixed(2)}%`);
    assert.deepEqual(gaps, [], name);
  }
});
