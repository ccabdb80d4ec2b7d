// x-data-spreadsheet, which draws on a canvas, worked in from a covered window and judged by the sheet's own data.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { percentDifferent } from "../../support/images.js";
import { refs, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

/** The middle of a cell from the canvas's corner, as a picture of the sheet shows it. */
const placeOf = (cell) => ["--x", 110 + 100 * "ABCDEF".indexOf(cell[0]), "--y", 12 + 25 * Number(cell[1])];

test("see the sheet, type in cells, paste a block and press Bold", async (t) => {
  const agent = await plainAgent(rig);
  await agent("navigate", server.url("/libraries/spreadsheet.html"));
  const view = refs(await agent("observe"));
  const tools = view.slice(
    0,
    view.findIndex(({ role }) => role === "canvas"),
  );
  assert.equal(tools.length, 22);
  const canvas = view[tools.length].ref;
  const empty = await agent("screenshot", canvas);

  await agent("click", canvas, ...placeOf("A2"));
  await agent("type", "--value", "Leek");
  await agent("press", "Tab");
  await agent("type", "--value", "42");
  await agent("press", "Enter");
  const cells = { A1: "Plant", B1: "Count", A2: "Leek", B2: "42" };
  await server.reported("cells", cells);

  await agent("click", canvas, ...placeOf("A3"));
  await agent("paste", "--value", "Kale\t7\nBean\t120");
  Object.assign(cells, { A3: "Kale", B3: "7", A4: "Bean", B4: "120" });
  await server.reported("cells", cells);

  await agent("click", canvas, ...placeOf("A1"));
  assert.match(await agent("click", "--name", "Font bold"), /~ .*Font bold.* \[class: active\]/);
  await server.reported("cells", { ...cells, A1: { bold: "Plant" } });

  assert.ok((await percentDifferent(empty, await agent("screenshot", canvas))) > 0.02);
  await agent.checkPicture(t, "spreadsheet");
});
