// JupyterLab, worked in a covered window and judged by the notebook that its server holds.

import assert from "node:assert/strict";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { startJupyter } from "../../support/apps/jupyter.js";
import { eventually, findRef, refs, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const jupyter = await startJupyter(rig);

const FIRST =
  'def area(width, length):\n    return width * length\n\nfor bed in (2, 3):\n    print("bed", bed, area(bed, 7))';
const SECOND = "area(11, 13)";

test("make a notebook, run two cells, read their output and save it", async (t) => {
  const agent = await plainAgent(rig);
  await agent("navigate", jupyter.url(`/lab?token=${jupyter.token}`));
  await agent("wait", "--role", "heading", "--name", "Notebook", "--timeout", "90s");
  await agent("click", refs(await agent("observe")).find(({ line }) => line.includes("[ctx: Notebook]")).ref);
  await agent("wait", "--text", "| Idle", "--timeout", "90s");

  const cell = await agent.ref("textbox");
  await agent("fill", cell, "--value", FIRST);
  await agent("press", "Shift+Enter");
  await agent("wait", "--text", "bed 3 21");
  await agent("type", "--value", SECOND);
  await agent("press", "Shift+Enter");
  await agent("wait", "--text", "143");

  const page = await agent("observe");
  assert.equal(findRef(page, "textbox"), cell, "the first cell keeps its ref");
  assert.match(page, /\| def area\(width, length\):\n *\| {5}return width \* length\n/);
  assert.match(page, /\| bed 2 14\n *\| bed 3 21\n/);

  await agent("press", "Ctrl+S");
  await agent("fill", "--label", "File name", "--value", "beds.ipynb");
  await agent("click", "--role", "button", "--name", "Rename and Save");
  const saved = async () => {
    const { cells } = (await jupyter.api("/contents/beds.ipynb")).content;
    return cells.map(({ source, outputs }) => [
      source,
      outputs.map((it) => it.text ?? it.data["text/plain"]).join(""),
    ]);
  };
  await eventually(saved, [
    [FIRST, "bed 2 14\nbed 3 21\n"],
    [SECOND, "143"],
    ["", ""],
  ]);
  await agent.checkPicture(t, "jupyter");
});

test("the file list follows the disk by itself", async () => {
  const [old, fresh] = ["sown.csv", "harvest.csv"].map((name) => path.join(jupyter.folder, name));
  await writeFile(old, "leeks\n");
  const agent = await plainAgent(rig);
  await agent("navigate", jupyter.url(`/lab?reset&token=${jupyter.token}`));
  await agent("wait", "--text", "sown.csv", "--timeout", "90s");
  // JupyterLab polls every 10 s, and only once in a page that is hidden.
  await writeFile(fresh, "kale\n");
  await agent("wait", "--text", "harvest.csv", "--timeout", "40s");
  await rm(old);
  await agent("wait", "--no-text", "sown.csv", "--timeout", "40s");
});
