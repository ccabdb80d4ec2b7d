// What a page puts inside a canvas, in place of what it draws there.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });

test("a table in a canvas is read, and words for old browsers are not", async () => {
  const agent = await rig.session(
    rig.server.page(`<canvas>Your browser has no canvas</canvas><canvas><p>Get a newer browser</p></canvas>
      <canvas width=400 height=200><table role=grid><tr><th>Crop<th>Beds<tr><td>Leek<td>3
      <tr hidden><td>Okra<td>9</table></canvas>`),
  );
  assert.equal(await agent("read", "--table").then((csv) => csv.split("\nrung")[0]), "Crop,Beds\nLeek,3");
  const view = await agent("observe");
  assert.match(view, /row "Leek" "3"/);
  assert.doesNotMatch(view, /no canvas|Okra|"Get a newer/);
  assert.match(await agent("find", "leek"), /1 match/);
  await agent("assert", "--text", "Leek", "--no-text", "newer browser");
});
