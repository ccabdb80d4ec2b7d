// A part of a list is never given as the whole, and a grid that is drawn in pieces is read as one.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";
import { virtualPage } from "./pages.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const times = (count, html) => Array.from({ length: count }, (_, n) => html(n)).join("");

test("every read says how many of a grid's rows the page holds", async () => {
  const rows = times(21, (n) => `<tr><td>Bed ${n}<td>Kale`);
  const agent = await rig.session(server.page(`<table aria-rowcount=501><tr><th>Bed<th>Crop${rows}</table>`));
  const words = /e\d+ holds only 21 of 500 rows: `bsk read --table --all e\d+`/;
  const { stdout, stderr } = await agent.run("read", "--table", "--quiet");
  assert.equal(stdout.split("\n").length, 22);
  assert.match(stderr, words);
  for (const command of [["read"], ["observe"], ["read", "--table"]]) {
    const result = await agent.json(...command);
    assert.match(JSON.stringify(result), words);
    assert.equal(result.truncated, true);
  }
  assert.match(await agent("observe"), /table \[21 of 500 rows\]/);
  assert.match(await agent("find", "Bed 400"), /0 matches[\s\S]*21 of 500 rows: add --scroll/);
  assert.match((await agent.fails("target_not_found", "click", "--by-text", "Bed 400")).hint, /--scroll/);

  const all = await agent.json("read", "--table", "--all");
  assert.deepEqual([all.row_count, all.truncated], [21, true]);
  assert.match(all.notes.join(), /scrolling gave only 21 of 500 rows/);
});

test("a list is known to be partial by its stated size, or by the room that it keeps", async () => {
  const agent = await rig.session();
  for (const [options, share] of [
    ["aria: true", "14 of 200 rows"],
    ["", "14 of about 200 rows"],
    ["columns: 12", "14 of about 200 rows and 5 of about 12 columns"],
    ["columns: 12, aria: true", "14 of 200 rows and 5 of 12 columns"],
  ]) {
    await agent("navigate", virtualPage(server, options));
    assert.ok((await agent("read")).includes(`holds only ${share}:`), await agent("read"));
  }
});

test("ordinary pages that scroll raise no alarm", async () => {
  const box = (html) => `<div style="height:200px;overflow:auto">${html}</div>`;
  const rows = times(60, (n) => `<div style="height:30px">Row ${n}</div>`);
  const agent = await rig.session();
  for (const html of [
    `${times(80, (n) => `<p>Paragraph ${n}`)}<div style="height:3000px"></div>`,
    `${rows}<div style="height:3000px"></div>`,
    `<div style="min-height:4000px"><div>${rows}</div><img style="height:2200px;display:block"></div>`,
    box(rows) +
      box(`<div style="height:1800px">${rows}</div>`) +
      box(`<div style="padding-bottom:100px">${rows}</div>`),
    box(`<p>One<p>Two<p>Three</p><div style="height:3000px"></div>`),
    box(`<table aria-rowcount=41 aria-colcount=2><tr><th>A<th>B${times(40, () => "<tr><td>a<td>b")}</table>`),
    box(`<ul>${times(40, (n) => `<li aria-setsize=40 aria-posinset=${n + 1}>Item`)}</ul>`),
    box(
      `<div style="height:1440px;position:relative">${times(4, (n) => `<div style="position:absolute;top:${n * 200}px">Meeting</div>`)}</div>`,
    ),
  ]) {
    await agent("navigate", server.page(html));
    assert.doesNotMatch(await agent("snapshot"), /holds only/, html);
  }
});

test("a grid's pieces are joined by their indexes or their places", async () => {
  const row = (attributes, ...cells) => `<div role=row ${attributes}>${cells.join("")}</div>`;
  const cell = (text, attributes = "") => `<span role=gridcell ${attributes}>${text}</span>`;
  const name = (text, attributes = "") => `<span role=columnheader ${attributes}>${text}</span>`;
  const group = (...rows) => `<div role=rowgroup>${rows.join("")}</div>`;
  const at = (index) => `aria-colindex=${index}`;
  const style = `<style>[role=grid], .beside { display: flex } span { display: inline-block; width: 80px }
    table { border-spacing: 0; table-layout: fixed } td, th { width: 80px; padding: 0 }</style>`;
  const header = "<table><thead><tr><th>Bed<th>Crop<th>Rows</table>";
  const body = "<div style='overflow:auto'><table><tr><td>1<td>Kale<td>4<tr><td>2<td>Leek<td>6</table></div>";
  const agent = await rig.session();
  for (const html of [
    `<div role=grid>${group(
      row("aria-rowindex=3", cell("Leek", at(2)), cell(6, at(3))),
      row("aria-rowindex=2", cell(4, at(3)), cell("Kale", at(2))),
    )}${group(row("aria-rowindex=2", cell(1, at(1))), row("aria-rowindex=3", cell(2, at(1))))}
      ${group(row("aria-rowindex=1", name("Bed", at(1)), name("Crop", at(2)), name("Rows", at(3))))}</div>`,
    `<div role=grid>${group(row("", name("Bed")), row("", cell(1)), row("", cell(2)))}
      ${group(row("", name("Crop"), name("Rows")), row("", cell("Kale"), cell(4)), row("", cell("Leek"), cell(6)))}</div>`,
    header + body,
    `<div role=treegrid style="display:flex;flex-direction:column-reverse">${body}${header}</div>`,
    `<div class=beside><table><tr><th>Bed<tr><td>1<tr><td>2</table>
      <div style="overflow:auto"><table><tr><th>Crop<th>Rows<tr><td>Kale<td>4<tr><td>Leek<td>6</table></div></div>`,
  ]) {
    await agent("navigate", server.page(style + html));
    assert.equal(await agent("read", "--table"), "Bed,Crop,Rows\n1,Kale,4\n2,Leek,6", html);
    assert.match(
      await agent("read"),
      /instructions\n\| Bed \| Crop \| Rows \|\n.*\n\| 1 .*\n\| 2 \| Leek \| 6 \|$/,
    );
  }
  await agent(
    "navigate",
    server.page(
      `<div class=beside>${style}${body}${body.replace("div ", "div class=x ")}</div>`.replace(
        "</style>",
        ".x { margin-left: 20px }</style>",
      ),
    ),
  );
  await agent.fails("ambiguous_target", "read", "--table");
});
test("the heading of a group of rows stays with its group", async () => {
  const group = (name) => `<tbody><tr><th colspan=2>${name}<tr><td>${name} 1<td>Kale`;
  const agent = await rig.session(
    server.page(`<table><thead><tr><th>Bed<th>Crop${group("A")}${group("B")}</table>`),
  );
  for (const flags of [[], ["--all"]])
    assert.equal(await agent("read", "--table", ...flags), "Bed,Crop\nA,A\nA 1,Kale\nB,B\nB 1,Kale");
});

test("a header that a script scrolls along with the body is not unseen", async () => {
  const table = (cells) => `<table style="table-layout:fixed;width:900px"><tr>${cells}</table>`;
  const agent = await rig.session(
    server.page(`<div style="width:200px"><div style="overflow:hidden">${table("<th>Bed<th>Crop<th>Rows")}</div>
      <div style="overflow:auto">${table("<td>1<td>Kale<td>4")}</div></div>`),
  );
  assert.equal(await agent("read", "--table"), "Bed,Crop,Rows\n1,Kale,4");
});

test("a table in a canvas is read, and words for old browsers are not", async () => {
  const agent = await rig.session(
    rig.server.page(`<canvas>Your browser has no canvas</canvas><canvas><p>Get a newer browser</p></canvas>
      <canvas width=400 height=200><table role=grid><tr><th>Crop<th>Beds<tr><td>Leek<td>3
      <tr hidden><td>Okra<td>9</table></canvas>`),
  );
  assert.equal(await agent("read", "--table"), "Crop,Beds\nLeek,3");
  const view = await agent("observe");
  assert.match(view, /row "Leek" "3"/);
  assert.doesNotMatch(view, /no canvas|Okra|"Get a newer/);
  assert.match(await agent("find", "leek"), /1 match/);
  await agent("assert", "--text", "Leek", "--no-text", "newer browser");
});

test("cells that are inline boxes do not run together", async () => {
  const cell = (text) => `<div role=gridcell style="display: inline-block; width: 80px">${text}</div>`;
  const agent = await rig.session(
    server.page(`<div role=grid><div role=row>${cell("Beet 16")}${cell(70)}</div></div>`),
  );
  assert.match(await agent("find", "Beet"), /Beet 16/);
  assert.doesNotMatch(await agent("find", "Beet"), /1670/);
});
