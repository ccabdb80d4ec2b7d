// Which elements get a ref for the listeners that a page has added.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";
import { changesOf, linesOf, shows } from "./lines.js";

const rig = await startRig({ covered: true });
const { server } = rig;

/** Each element with `data-on` gets a listener for that event. */
const listening = (
  html,
) => `<style>[data-tooltip] { display: inline-block; width: 24px; height: 24px }</style>
  ${html}<script>for (const it of document.querySelectorAll("[data-on]"))
    it.addEventListener(it.dataset.on || "click", (event) => event.target === it && report("pressed", it.id))</script>`;

test("an element with a listener has a ref, until the listener goes", async () => {
  const agent = await shows(
    rig,
    listening(`<div data-on><div id=bold data-on data-tooltip=Bold></div>
      <div data-tooltip=Font><div data-on=mousedown>Arial</div></div></div>
      <p>See <span id=more>more</span>, <span id=less>less</span> or <span id=all>all</span></p>
      <button onclick="more.removeEventListener('click', alert); less.onclick = null; ending.abort()">End</button>
      <script>const ending = new AbortController();
      more.addEventListener("click", alert); more.addEventListener("click", alert); less.onclick = alert;
      all.addEventListener("click", alert, { signal: ending.signal })</script>`),
    [
      "@e clickable [hint: Bold]",
      '@e clickable "Arial" [hint: Font]',
      '"See"',
      '@e clickable "more"',
      '@e clickable "less"',
      '"or"',
      '@e clickable "all"',
      '@e button "End"',
    ],
  );
  await agent("click", "--name", "Bold");
  await server.reported("pressed", "bold");
  assert.ok(
    changesOf(await agent("click", "--name", "End")).some((line) => line.endsWith('"See more, less or all"')),
  );
});

test("what only hears presses meant for others gets no ref", async () => {
  const cells = `<tr>${"<td data-on>1".repeat(30)}`.repeat(2);
  const row = `row${' "1"'.repeat(30)}`;
  await shows(
    rig,
    listening(`<div id=app data-on><p>Hello</p></div><ul data-on><li>Leek<li>Kale</ul>
      <div data-on><div>A</div><div>B</div><div>C</div></div><div data-on style="height: 600px">Page</div>
      <div data-on>Tools <button>Cut</button> <button><span data-on>Copy</span></button></div>
      <p id=watched>Watched</p><table>${cells}</table>
      <script>app.addEventListener("submit", () => {}); watched.addEventListener("click", () => {}, true)</script>`),
    [
      ...["Hello", "Leek", "Kale", "A", "B", "C", "Page", "Tools"].map((text) => `"${text}"`),
      '@e button "Cut"',
      '@e button "Copy"',
      '"Watched"',
      row,
      row,
    ],
  );
});

test("rows that listen have refs, and so have the cells or rows of a table in a clickable box", async () => {
  const wide = `row${' "1"'.repeat(30)}`;
  await shows(
    rig,
    listening(`<table><tr data-on><td>Ann<td>Seeds<tr data-on><td>Bob<td>Tools</table>
      <div style="cursor: pointer"><table><tr><td>1<td>2<tr><td>8<td></table></div>
      <div id=big data-on><table>${`<tr>${"<td>1".repeat(30)}`.repeat(2)}</table></div>
      <div id=card onclick="">Order<table><tr><td>Leek<td>3<tr><td>Kale<td>4</table><p>Open</p></div>`),
    [
      '@e row "Ann" "Seeds"',
      '@e row "Bob" "Tools"',
      "row",
      '  @e cell "1"',
      '  @e cell "2"',
      "row",
      '  @e cell "8"',
      `@e ${wide}`,
      `@e ${wide}`,
      "@e clickable [hint: card]",
      '  "Order"',
      '  row "Leek" "3"',
      '  row "Kale" "4"',
      '  "Open"',
    ],
  );
});

test("in a lent tab, handlers set before the loan and a row of tools are still found", async () => {
  const tab = await rig.person.openTab(
    server.page(
      listening(`<p id=open>Open</p><div>${["Cut", "Copy", "Paste"].map((it) => `<div data-on data-tooltip=${it}></div>`).join("")}</div>
      <script>document.querySelector("p").onclick = () => {}</script>`),
    ),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  assert.deepEqual(linesOf(await agent("observe")), [
    '@e clickable "Open"',
    ...["Cut", "Copy", "Paste"].map((it) => `@e clickable [hint: ${it}]`),
  ]);
});
