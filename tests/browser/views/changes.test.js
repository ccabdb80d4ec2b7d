// What a change report puts first, and what it spares the agent.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, startRig } from "../../support/index.js";
import { changesOf } from "./lines.js";

const rig = await startRig({ covered: true });
const open = (html) => rig.session(rig.server.page(html));
const press = (agent, name) => agent("click", "--role", "button", "--name", name);

test("an alert and the main region come first, and a sidebar is what is cut", async () => {
  const agent =
    await open(`<button id=go>Go</button><nav id=side></nav><main id=middle>Idle</main><div id=end></div>
    <script>go.onclick = () => {
      side.innerHTML = Array.from({ length: 200 }, (_, n) => '<a href=/' + n + '>Packet ' + n + '</a> ').join("");
      middle.textContent = "Sown";
      end.innerHTML = "<p role=alert>Frost tonight</p><p>Saved</p>";
    }</script>`);
  const report = await press(agent, "Go");
  const marked = changesOf(report).map((line) => line.slice(2));
  assert.deepEqual(marked.slice(0, 4), ['alert "Frost tonight"', '"Sown"', '"Saved"', "navigation"]);
  assert.match(report, /more changed/);
});

test("closing a dialog shows what is now usable", async () => {
  const agent =
    await open(`<main><button onclick="report('sown')">Sow</button><button disabled>Reap</button></main>
    <dialog id=hello aria-label=Hello><button onclick="hello.close()">Close</button></dialog><script>hello.showModal()</script>`);
  const report = await press(agent, "Close");
  assert.deepEqual(changesOf(report), ['- dialog "Hello"', "- and 1 line"]);
  assert.doesNotMatch(report, /Reap/);
  await agent("click", findRef(report.split("… now usable:")[1], "button", "Sow"));
  await rig.server.reported("sown");
});

test("a sorted grid takes a line to a row", async () => {
  const agent = await open(`<button id=sort>Sort</button><div role=grid id=grid></div><script>
    const crops = ["Kale", "Leek", "Okra", "Beet"];
    const cell = (text) => "<span role=gridcell tabindex=0>" + text + "</span> ";
    const draw = () => (grid.innerHTML = crops
      .map((it) => "<div role=row>" + cell(it) + cell(it + " bed") + cell(it + " row") + "</div>").join(""));
    draw();
    sort.onclick = () => draw(crops.reverse());
  </script>`);
  const report = await press(agent, "Sort");
  const rows = report.split("\n").filter((line) => !line.startsWith("-") && / bed"/.test(line));
  assert.deepEqual(
    rows.map((line) => /row .*"(\w+)".* "\1 bed".* "\1 row"/.exec(line)?.[1]),
    ["Beet", "Okra", "Leek", "Kale"],
    report,
  );
});

test("a state that is lost is named, and unseen text shows only if nothing else changed", async () => {
  const agent =
    await open(`<button aria-pressed=true onclick="this.ariaPressed = false; said.textContent = 'Bold off'">Bold</button>
    <button onclick="said.textContent = 'Picked up'">Lift</button><p id=said style="position:absolute;left:-9999px">`);
  assert.deepEqual(changesOf(await press(agent, "Bold")), ['~ @e button "Bold" [no longer pressed]']);
  assert.deepEqual(changesOf(await press(agent, "Lift")), ['~ "[unseen: Picked up]"']);
});

test("many controls that change alike are counted", async () => {
  const boxes = Array.from({ length: 20 }, (_, n) => `<input type=checkbox aria-label="Bed ${n}">`).join("");
  const agent = await open(
    `<button onclick="for (const box of document.querySelectorAll('input')) box.checked = true">All</button>${boxes}`,
  );
  const report = await press(agent, "All");
  assert.equal(changesOf(report).length, 3);
  assert.match(report, /\n… and 17 more like checkbox \[checked\], up to checkbox "Bed 19"$/);
});
