// A row says each thing once, and reads as one line.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, refs, startRig } from "../../support/index.js";
import { linesOf, shows } from "./lines.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const open = (html) => rig.session(server.page(html));
const each = (items, view) => items.map(view).join("");

test("a row's parts do not repeat it, and are still found by what is printed", async () => {
  const mail = (name) => `<div onclick="report('opened', '${name}')"><span>${name}</span>
    <a href=#${name}>Seeds for ${name}</a> <span>today</span> <button aria-label=Archive></button></div>`;
  const agent = await shows(
    rig,
    `${each(["Ann", "Bob"], mail)}
    <table><tr><td>Kale<td>3<td><button>Dig</button><tr><td><a href=#leek>Leek</a><td>5<td><button>Dig</button></table>
    <div role=grid><div role=row tabindex=0 onclick="" aria-label="unread, Cy, Slugs"><div role=gridcell>Cy</div><div role=gridcell>Slugs</div></div></div>`,
    [
      '@e clickable "Ann … today"',
      '  @e link "Seeds for Ann"',
      '  @e button "Archive"',
      '@e clickable "Bob … today"',
      '  @e link "Seeds for Bob"',
      '  @e button "Archive"',
      'row "Kale" "3"',
      '  @e button "Dig"',
      "row",
      '  @e link "Leek"',
      '  "5"',
      '  @e button "Dig"',
      "grid",
      '  @e row "unread, Cy, Slugs"',
    ],
  );
  await agent("click", "--role", "clickable", "--name", "Bob … today");
  await server.reported("opened", "Bob");
  assert.match(await agent("find", "Archive"), /button "Archive" \[ctx: Bob\]/);
});

test("a name is said once where a caption or a heading has the same words", async () => {
  await shows(
    rig,
    `<section aria-labelledby=h><h2 id=h>Beds</h2><p>Town</p><input aria-label=Town>
    <p>Size</p><div role=group aria-label=Size><button>Small</button></div></section>`,
    ['region "Beds" [h2]', '  @e textbox "Town" [empty]', '  group "Size"', '    @e button "Small"'],
  );
});

test("a long row is cut in --interactive alone, and what was shown of it counts as seen", async () => {
  const words = "about the beds and the hedge ".repeat(8).trim();
  const agent = await open(`<div id=a onclick="report('opened')">Ann ${words}</div>
    <table><tr onclick=""><td>Bob<td>${words}<td>today<tr onclick=""><td>Cy<td>Hello<td>today</table>`);
  const whole = await agent("snapshot");
  assert.equal(whole.split(words).length, 3);
  await agent("evaluate", "a.textContent = a.textContent.replace('Ann', 'Dee')");
  const brief = await agent("observe", "--interactive");
  const [first, second, third] = linesOf(brief);
  assert.match(first, /^@e clickable "Dee about [a-z ]{60,70}…"$/);
  assert.match(second, /^@e row "Bob" "about [a-z ]{60,75}…"$/);
  assert.equal(third, '@e row "Cy" "Hello" "today"');
  await agent("click", refs(brief)[0].ref);
  await server.reported("opened");
});

test("only a grid's header offers the edges that resize its columns", async () => {
  const edge = `<span class=col-resize-handle style="cursor:ew-resize;width:4px"></span>`;
  const row = (role, cells) =>
    `<div role=row style="display:flex">${each(cells, (cell) => `<div role=${role}>${cell}</div>${edge}`)}</div>`;
  const agent = await open(
    `<div role=grid>${row("columnheader", ["Crop", "Bed"])}${row("gridcell", ["Kale", "3"])}</div>`,
  );
  const view = await agent("observe");
  assert.equal(refs(view).filter(({ role }) => role === "draggable").length, 2);
  assert.match(view, /\[ctx: Crop\][\s\S]*\[ctx: Bed\][\s\S]*row "Kale" "3"/);
});

test("a long run of nameless boxes is one line, and each of its refs works", async () => {
  const day = (at) => `<i class=square onclick="report('day', ${at})" style="float:left;padding:4px"></i>`;
  const agent = await open(`<div>${each([...Array(50).keys()], day)}</div><button>Next</button>`);
  const [days, next] = refs(await agent("observe"));
  const [, last] = /^@e\d+ clickable \[hint: square\] \[and 49 like it, to e(\d+)\]$/.exec(days.line);
  assert.equal(next.name, "Next");
  await agent("click", `e${last - 9}`);
  await server.reported("day", 40);
});

test("read gives a line to a row of chips, and leaves outlines and prose as they are", async () => {
  const issues = [["Slugs", "bug", "urgent"], ["Hedge"], ["Gate", "idea", "later", "cheap"]];
  const chips = (tag, names) => each(names, (name) => `<${tag}>${name}</${tag}>`);
  const flex = (tag, inner) => `<${tag} style="display:flex;gap:4px">${inner}</${tag}>`;
  const lines = issues.map((parts) => parts.join(" · "));
  const agent = await rig.session();
  for (const [html, expected] of [
    [each(issues, (parts) => flex("div", chips("span", parts))), lines],
    [
      each(issues, ([title, ...rest]) => `<div class=issue><p>${title}</p>${chips("div", rest)}</div>`),
      lines,
    ],
    [
      `<ul>${each(issues, ([title, ...rest]) => `<li>${title}${flex("ul", chips("li", rest))}`)}</ul>`,
      lines.map((line) => `- ${line}`),
    ],
    [`<h2>Slugs</h2>${flex("div", chips("span", ["bug", "urgent"]))}`, ["## Slugs", "", "bug · urgent"]],
    ["<ul><li>Fruit<ul><li>Apple<li>Pear</ul></ul>", ["- Fruit", "  - Apple", "  - Pear"]],
    ["<ul><li><p>Dig.</p><p>Rake.</p><p>Sow.</p></ul>", ["- Dig.", "  Rake.", "  Sow."]],
  ]) {
    await agent("navigate", server.page(html));
    const { text } = await agent.json("read");
    assert.deepEqual(
      text
        .replace(/^@.*\n/gm, "")
        .trim()
        .split("\n"),
      expected,
    );
  }
});

test("a click by text takes the only control, and a wrong role is answered with the right one", async () => {
  const agent = await open(`<h2>Templates</h2><div onclick="report('clicked', 'Templates')">Templates</div>
    <h2>Files</h2><button>Files</button><div onclick=""><span>Files</span> 3</div>
    <button onclick="report('clicked', 'Mark')">Mark</button>`);
  await agent("click", "--by-text", "Templates");
  await server.reported("clicked", "Templates");
  await agent.fails("ambiguous_target", "click", "--by-text", "Files");
  await agent.fails("ambiguous_target", "inspect", "--by-text", "Templates");

  const { hint } = await agent.fails("target_not_found", "click", "--role", "link", "--name", "Mark");
  await agent("click", findRef(hint.slice(hint.indexOf("@e")), "button", "Mark"));
  await server.reported("clicked", "Mark");
});
