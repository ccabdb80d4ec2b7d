// Each page command, on a page with a strict CSP and Trusted Types.

import assert from "node:assert/strict";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { findRef, measure, pixel, refs, STRICT_CSP, startRig } from "../../support/index.js";

const rig = await startRig({ covered: false });
const { server } = rig;
const ORDER_FORM = server.file("order/index.html", { headers: STRICT_CSP });

test("observe and snapshot list the text and the controls", async () => {
  const agent = await rig.session(ORDER_FORM);
  await server.reported("strict");
  for (const command of ["observe", "snapshot"]) {
    const { text, ref_count, truncated } = await agent.json(command);
    assert.match(text, /^@vom 1\n@view \d+x\d+/);
    assert.match(text, /heading "Seed order"/);
    assert.match(text, /@e\d+ textbox "Variety".*="Kale"/);
    assert.match(text, /@e\d+ button "Order"/);
    assert.deepEqual([ref_count, truncated], [refs(text).length, false]);
    assert.equal(await agent(command), text.trimEnd());
  }
});

test("fill, select and click complete a form without breaking its policy", async () => {
  const agent = await rig.session(ORDER_FORM);
  const page = await agent("observe");
  const variety = findRef(page, "textbox", "Variety");
  assert.equal((await agent.json("fill", variety, "--value", "Chard")).value_length, 5);
  await agent("fill", variety, "--value", " ‘Bright’ 🌱", "--no-clear");
  const size = await agent.json("select", findRef(page, "combobox", "Size"), "--value", "l");
  assert.deepEqual([size.multiple, size.selected_values, size.selected_labels], [false, ["l"], ["Large"]]);
  await agent("select", "[name=extras]", "--value", "labels", "--value", "pots");

  const order = findRef(page, "button", "Order");
  assert.match(await agent("click", order), new RegExp(`^click ok tab=\\d+ target=@${order} at=\\(`));
  await server.reported("order", { variety: "Chard ‘Bright’ 🌱", size: "l", extras: ["labels", "pots"] });
  assert.match(await agent("observe"), /Ordered Chard/);
  assert.equal(server.reports("order").length, 1);
  // The one violation is the page's own check that Trusted Types are on.
  assert.deepEqual(server.reports("violation"), ["require-trusted-types-for"]);
});

test("press Enter submits the form from its field", async () => {
  const agent = await rig.session(ORDER_FORM);
  await agent("fill", "input", "--value", "Leek");
  const { key, code } = await agent.json("press", "Enter");
  assert.deepEqual([key, code], ["Enter", "Enter"]);
  await server.reported("order", { variety: "Leek", size: "s", extras: [] });
});

test("a target is a ref with or without @, or CSS", async () => {
  const agent = await rig.session(ORDER_FORM);
  const order = await agent.ref("button", "Order");
  for (const target of [[order], [`@${order}`], ["--ref", order], ["--ref", `@${order}`]]) {
    assert.equal((await agent.json("click", ...target)).used_ref, order);
  }
  for (const target of [["form > button"], ["--selector", "form > button"]]) {
    assert.equal((await agent.json("click", ...target)).used_selector, "form > button");
  }
  await server.reported("order", () => server.reports("order").length === 6);
});

test("get-html gives the live page or one element, cut or saved on request", async () => {
  const agent = await rig.session(ORDER_FORM);
  const order = await agent.ref("button", "Order");
  await agent("click", order);
  const whole = await agent.json("get-html");
  assert.match(whole.html, /<title>Seed order<\/title>.*<p role="status">Ordered Kale<\/p>/s);
  assert.deepEqual([whole.truncated, whole.byte_size], [false, Buffer.byteLength(whole.html)]);
  assert.equal(await agent("get-html", "--ref", order), "<button>Order</button>");

  const cut = await agent.json("get-html", "--max-bytes", 40);
  assert.deepEqual(
    [cut.html, cut.truncated, cut.byte_size],
    [whole.html.slice(0, 40), true, whole.byte_size],
  );
  const saved = await agent("get-html", "--out", "page.html");
  assert.equal(saved, `tab=${whole.tab_id} bytes=${whole.byte_size} truncated=false`);
  assert.equal(await readFile(path.join(rig.dir, "page.html"), "utf8"), whole.html);
});

test("a value and a page larger than one native frame pass whole", async () => {
  const value = 'é"🌱 seed\n'.repeat(130_000);
  const url = server.page(
    `<textarea hidden>${value}</textarea><input oninput="report('length', value.length)">`,
  );
  const agent = await rig.session(url);
  assert.ok((await agent.json("get-html", "--max-bytes", 4_000_000)).html.includes(value));
  // Quotes double when they are escaped, so this is over a frame's 1 MiB on the wire.
  const quotes = '"'.repeat(600_000);
  await agent.with({ input: quotes })("fill", "input", "--value-file", "-");
  await server.reported("length", quotes.length);
});

test("screenshot saves the viewport and prints the path", async () => {
  const agent = await rig.session(ORDER_FORM);
  const file = await agent("screenshot");
  assert.match(path.basename(file), /^bsk-screenshot-.*\.png$/);
  const [, width, height] = (await agent("observe")).match(/@view (\d+)x(\d+)/).map(Number);
  assert.deepEqual(await measure(file), { format: "png", width, height });
  assert.deepEqual([await pixel(file, 100, 80), await pixel(file, 400, 20)], ["#ff0000", "#0000ff"]);
});

test("screenshot of an element shows only that element", async () => {
  const agent = await rig.session(ORDER_FORM);
  const shot = await agent.json("screenshot", "#swatch", "--out", "swatch.png");
  const file = path.join(rig.dir, "swatch.png");
  assert.equal(path.resolve(rig.dir, shot.path), file);
  assert.deepEqual([shot.width, shot.height, shot.byte_size], [120, 80, (await stat(file)).size]);
  assert.deepEqual([await pixel(file, 0, 0), await pixel(file, 119, 79)], ["#ff0000", "#ff0000"]);
});

test("commands sent at once to one tab all run", async () => {
  const agent = await rig.session(ORDER_FORM);
  await Promise.all(Array.from({ length: 6 }, () => agent("click", "button")));
  await server.reported("order", () => server.reports("order").length === 6);
});
