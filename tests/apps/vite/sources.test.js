// Components and source lines in the development builds of React, Vue and Svelte, covered.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { startVite, VITE_PACKAGES } from "../../support/apps/vite.js";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const app = await startVite(rig);

async function open(page, text) {
  const agent = await rig.session(app.url + page);
  await agent("wait", "--text", text, "--timeout", "60s");
  agent.sourceOf = async (words) => (await agent.json("inspect", "--by-text", words, "--source")).source;
  return agent;
}

test("React: an element has its line, also through a library's component", async () => {
  const agent = await open("", "Leek");
  assert.deepEqual(await agent.sourceOf("Prices include tax."), {
    framework: "React",
    component: "Catalogue",
    file: "src/Catalogue.jsx",
    line: 15,
    column: 7,
    within: ["App"],
  });
  const { component, file, line, via } = await agent.sourceOf("Weather");
  assert.deepEqual([component, file, line, via], ["App", "src/App.jsx", 13, "Link"]);
});

test("React: after a hot reload a line is the new one or is left out, and is never the old one", async () => {
  const agent = await open("order", "Place order");
  await app.edit("src/Order.jsx", "<button", "<p>Seeds ship on Mondays.</p>\n<button");
  await agent("wait", "--text", "Mondays");
  assert.equal((await agent.sourceOf("Mondays")).line, 23);
  assert.equal((await agent.sourceOf("Weather")).line, 13);
  const { stdout } = await agent.run("inspect", "--by-text", "Place order", "--source");
  assert.match(stdout, /"file":"src\/Order.jsx"(,"line":24|,"within".*\nnote: no line is given.*reload)/);
  await agent("reload");
  await agent("wait", "--text", "Mondays");
  assert.equal((await agent.sourceOf("Place order")).line, 24);
});

test("Vue and Svelte: an element belongs to the component that wrote it", async () => {
  const agent = await open("widgets.html", "April");
  const [inSlot, own] = [await agent.sourceOf("Empty the basket"), await agent.sourceOf("Fold")];
  assert.deepEqual([inSlot.framework, inSlot.component, own.component], ["Vue", "Basket", "Panel"]);
  assert.deepEqual([own.file, own.within], [path.join(rig.dir, "shop/widgets/Panel.vue"), ["Basket"]]);
  assert.deepEqual(await agent.sourceOf("Sow in April"), {
    framework: "Svelte",
    component: "Month",
    file: "widgets/Month.svelte",
    line: 6,
    column: 3,
    within: ["Calendar"],
  });
});

test("axe-core runs from the project's own packages, on a target, and agrees with audit", async () => {
  const agent = await open("", "Leek");
  const axe = ["--file", path.join(VITE_PACKAGES, "axe-core/axe.min.js")];
  const code = "(await axe.run(element)).violations.map((it) => [it.id, it.nodes.length])";
  const { value } = await agent.json("evaluate", ...axe, code, "main");
  assert.deepEqual(value, [
    ["button-name", 1],
    ["color-contrast", 1],
  ]);
  assert.deepEqual((await agent.json("evaluate", code, "nav")).value, []);
  const { findings } = await agent.json("audit", "main");
  assert.deepEqual(
    findings.map((it) => it.kind),
    ["broken_image", "low_contrast", "no_name"],
  );
});

test("Vue: an error has the line of its single-file component", async () => {
  const agent = await open("widgets.html", "April");
  assert.match(await agent("click", "--by-text", "Fold"), /page error: .*stuck \(Panel\.vue:6\)/);
  assert.match(
    await agent("console", "--level", "error"),
    /widgets\/Panel\.vue:6:\d+\] .*the panel is stuck/,
  );
});
