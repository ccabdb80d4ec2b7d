// Comparing a picture of the page with an earlier one.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { measure, needs, pixel, startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { person, server } = rig;

const box = (id, left, top, width) =>
  `<div id="${id}" style="position:absolute; left:${left}px; top:${top}px; width:${width}px; height:40px"></div>`;
const PAGE = `<style>.on div { background: #345 }</style><h1>Seeds</h1>${box("a", 100, 200, 80)}${box("b", 400, 300, 20)}
  <button onclick="document.body.className = 'on'">Change</button>`;
const BOXES = [
  { x: 100, y: 200, width: 80, height: 40 },
  { x: 400, y: 300, width: 20, height: 40 },
];
const file = (name) => path.join(rig.dir, name);

test("it gives the share and the boxes that changed, and marks them", async (t) => {
  const agent = await rig.session(server.page(PAGE));
  await agent("screenshot", "--out", "before.png");
  await agent("screenshot", "--out", "before.jpg");
  assert.match(await agent("screenshot", "--compare", "before.png"), /\.png\ncompared: no change$/);

  await agent("click", "button");
  const taken = await agent.json("screenshot", "--compare", "before.png", "--marked", "marked.png");
  const { boxes, changed_pixels, changed_share, warnings } = taken.comparison;
  assert.deepEqual([boxes, changed_pixels, warnings], [BOXES, 4000, undefined]);
  assert.equal(changed_share, 4000 / (taken.width * taken.height));
  assert.deepEqual(await measure(file("marked.png")), await measure(taken.path));
  assert.deepEqual(
    [await pixel(file("marked.png"), 96, 220), await pixel(taken.path, 120, 220)],
    ["#ff0080", "#334455"],
  );

  const lossy = await agent("screenshot", "--compare", "before.jpg");
  assert.match(lossy, /^ {2}x=100 y=200 width=80 height=40$/m);
  assert.match(lossy, /^warning: JPEG/m);
  assert.doesNotMatch(lossy, /redrawn/);

  const client = await stdioClient(rig, t);
  const { content } = await client.call("screenshot", { session: agent.id, compare: file("before.png") });
  assert.deepEqual(
    content.map((part) => part.type),
    ["text", "image"],
  );
  assert.match(content[0].text, /^compared: changed=0\.\d\d% pixels=4000 boxes=2$/m);
});

test("another size, and a file that is no picture, get an honest answer", async () => {
  const agent = await rig.session(server.page(PAGE));
  await agent("screenshot", "h1", "--out", "heading.png");
  const { comparison } = await agent.json("screenshot", "--compare", "heading.png");
  assert.match(comparison.warnings.join(), /the size was \d+x\d+ and is \d+x\d+/);
  assert.ok(comparison.changed_share > 0.9);

  const cut = (await readFile(file("heading.png"))).subarray(0, 200);
  for (const [content, problem] of [
    ["<html>", /not a PNG or JPEG/],
    ["", /not a PNG/],
    [cut, /damaged/],
  ]) {
    await writeFile(file("bad.png"), content);
    const error = await agent.fails(
      "invalid_argument",
      "screenshot",
      "--compare",
      "bad.png",
      "--out",
      "new.png",
    );
    assert.match(error.message, problem);
  }
  assert.notEqual((await agent.run("screenshot", "--compare", "missing.png", "--out", "new.png")).code, 0);
  assert.equal(existsSync(file("new.png")), false);
});

test(
  "a redrawn picture is compared with a redrawn one, or else the result warns",
  needs("redrawing"),
  async () => {
    const agent = await rig.session(server.page(PAGE));
    await agent("screenshot", "--out", "redrawn.png");
    await person.uncover();
    await until(async () => (await agent.json("screenshot", "--out", "true.png")).source === "browser");
    const compared = async (...flags) => {
      const { source, comparison } = await agent.json("screenshot", "--compare", ...flags);
      return `${source} ${comparison.warnings ?? comparison.changed_pixels}`;
    };
    assert.equal(await compared("true.png"), "browser 0");
    assert.equal(await compared("redrawn.png"), "redrawn 0");
    assert.match(await compared("redrawn.png", "--exact"), /^browser the earlier picture was redrawn/);
    await person.cover();
    await until(async () => /^redrawn this picture is redrawn/.test(await compared("true.png")));
  },
);
