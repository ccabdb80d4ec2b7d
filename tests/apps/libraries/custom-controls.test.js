// The sliders, lists, chips and editable text of MUI and Ant Design, judged by each library's own state.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const open = () => rig.session(server.url("/libraries/custom-controls.html"));

test("fill sets sliders, chips and editable text", async () => {
  const agent = await open();
  const { hint } = await agent.fails("fill_value_mismatch", "fill", "--label", "From", "--value", "60");
  assert.match(hint, /Another thumb is in the way, at 40/);
  await agent("fill", "--label", "To", "--value", "85");
  await server.reported("span", [20, 85]);
  await agent("fill", "--label", "Seeds", "--value", "1234");
  await server.reported("seeds", 1234);
  assert.deepEqual((await agent.json("fill", "--label", "Tags", "--value", "ash,oak,")).chips, [
    "ash",
    "oak",
  ]);
  await server.reported("tags", ["ash", "oak"]);
  await agent("fill", "--by-text", "Spring plan", "--value", "Autumn plan");
  await server.reported("title", "Autumn plan");
});

test("select scrolls and narrows long lists, keeps what is chosen, and closes them", async () => {
  const agent = await open();
  await agent("select", "--label", "Bed", "--option", "Bed 19");
  await server.reported("bed", 19);
  await agent("select", "--label", "Watered", "--option", "Bed 2", "--option", "Bed 25");
  await agent("select", "--label", "Watered", "--option", "Bed 2");
  await agent("select", "--role", "combobox", "--name", "Varieties", "--option", "Leek");
  await server.reported("varieties", ["Leek"]);
  assert.deepEqual(server.reports("watered").at(-1), [2, 25]);
  assert.doesNotMatch(await agent("observe"), /\[expanded\]/);
});
