// A pointer action with --by-text aims at those very words.

import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

test("a double click selects the word that was named, wherever in its element that is", async () => {
  const agent = await rig.session(
    server.page(`<div contenteditable>Open at nine on <b>Saturday</b></div><p>Closed</p>
      <div style="height:40px;width:200px;overflow:auto">${"Sow and water. ".repeat(30)} Harvest late.</div>
      <script>ondblclick = () => report("selected", String(getSelection()).trim())</script>`),
  );
  for (const word of ["nine", "Open", "Saturday", "Closed", "Harvest"]) {
    await agent("click", "--by-text", word, "--count", "2");
    await server.reported("selected", word);
  }
});

test("words that are covered are refused, unless they are all of their element", async () => {
  const agent = await rig.session(
    server.page(`<p onclick="report('clicked', 'part')">Dig the bed</p><p onclick="report('clicked', 'whole')">Rake</p>
      <div style="position:fixed;inset:0 auto 0 0;width:200px;background:white"></div>`),
  );
  await agent.fails("element_covered", "click", "--by-text", "Dig", "--timeout", "1s");
  await agent("click", "--by-text", "Rake");
  await server.reported("clicked", "whole");
});
