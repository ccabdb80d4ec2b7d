// Grids that draw only the rows in view, read and worked in from a covered window.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { findRef, startRig } from "../../support/index.js";
import { FIELDS, ORDERS } from "./orders.js";
import { serveGrids } from "./serve.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const urlOf = await serveGrids(server);
const bodyOf = (csv) =>
  csv
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));

test("AG Grid: read every row in one call, sort, edit a cell far down, and filter", async () => {
  const agent = await plainAgent(rig);
  await agent("navigate", urlOf("ag-grid"));
  const rows = await server.reported("rows", (rows) => rows.length === 500);
  const view = await agent("observe");
  assert.match(view, /\d\d of 500 rows and \d of 8 columns/);
  const csv = await agent("read", "--table", "--all");
  assert.equal(csv.split("\n")[0].toLowerCase(), FIELDS.join());
  assert.deepEqual(bodyOf(csv), rows);

  await agent("click", "--role", "columnheader", "--name", "Crates");
  await server.reported("rows", (rows) => rows.every((row, at) => row[3] === String(at + 1)));

  const [, cell] = /@(e\d+)/.exec(await agent("find", "A1400", "--scroll"));
  await agent("click", cell, "--count", 2);
  await agent("fill", await agent.ref("textbox", /Editor/), "--value", "B7");
  await agent("press", "Enter");
  await server.reported("rows", (rows) => rows[300][0] === "B7" && !rows.some((row) => row[0] === "A1400"));

  await agent("click", "--role", "columnheader", "--name", "Crop");
  const filter = await agent("press", "Control+Enter");
  await agent("fill", findRef(filter, "textbox", /Filter/), "--value", "Leek");
  const leeks = await server.reported("rows", (rows) => rows.length === 72);
  assert.deepEqual(bodyOf(await agent("read", "--table", "--all")), leeks);
});

test("Tabulator, which has no counts or indexes, and react-window, which has no roles", async () => {
  const agent = await plainAgent(rig);
  await agent("navigate", urlOf("tabulator"));
  await agent("wait", "--text", "A1000");
  assert.match(await agent("read"), /of about 500 rows/);
  assert.deepEqual(
    bodyOf(await agent("read", "--table", "--all")),
    ORDERS.map((order) => FIELDS.map((field) => String(order[field]))),
  );
  await agent("navigate", urlOf("react-window"));
  await agent("wait", "--text", "Kale");
  assert.deepEqual(
    (await agent("read", "--all")).match(/(?<=^- ).*/gm),
    ORDERS.map(({ crop, town }) => `${crop} for ${town}`),
  );
});
