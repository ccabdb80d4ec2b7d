// State that a page only draws.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";
import { changesOf, shows } from "./lines.js";

const rig = await startRig({ covered: true });

test("bold and markers show where they tell items apart", async () => {
  const agent = await shows(
    rig,
    `<style>.x { font-weight: bold } i { display: inline-block; width: 8px; height: 8px }</style>
    <table><tr><th>From<th>Subject
    <tr class=x onclick="className = ''"><td>Ann<td>Seeds <i title=Drag></i>
    <tr><td>Bob<td><i title=Unread></i>Tools <i title=Drag></i></table>
    <ul><li><a href=#1 class=x>Inbox</a><li><a href=#2>Sent</a><li class=x>Drafts</ul>
    <ul>${["Leek", "Kale", "Bean"].map((it) => `<li><b>${it}</b> sown <i title=Drag></i>`).join("")}</ul>
    <p>Some <b>bold</b> prose</p>`,
    [
      "table",
      '  row "From" "Subject"',
      '  @e row [bold] "Ann" "Seeds [title: Drag]"',
      '  row "Bob" "[title: Unread] Tools [title: Drag]"',
      '@e link "Inbox" [bold]',
      '@e link "Sent"',
      '"**Drafts**"',
      '"Leek sown"',
      '"Kale sown"',
      '"Bean sown"',
      '"Some bold prose"',
    ],
  );
  assert.match(await agent("find", "unread"), /"Unread"/);
  assert.deepEqual(changesOf(await agent("click", "--by-text", "Ann")), [
    '~ @e row "Ann" "Seeds [title: Drag]" [no longer bold]',
  ]);
});

test("a line through text shows, however it is drawn", async () => {
  await shows(
    rig,
    `<style>.x { text-decoration: line-through }</style><p class=x>Sow <em>the</em> leeks</p><p><del>9</del> 5</p>
    <div class=x><a href=#1>Water</a></div><a href=#2><s>9</s> 5</a>`,
    ['"~~Sow the leeks~~"', '"~~9~~ 5"', '@e link "Water" [struck]', '@e link "9 5" [partly struck]'],
  );
});

test("a toggle that is on only by its class says so", async () => {
  const agent = await shows(
    rig,
    `<p><button onclick="classList.toggle('is-on')">Mute</button></p><p><button class=clear-completed>Clear</button></p>
    <ul><li class=active><a href=#1>All</a><li><a href=#2>Open</a></ul>
    <p><button class=active aria-pressed=true>Bold</button></p>
    <p><button class="p-2 bg-grey">Day</button><button class="p-2 bg-blue">Week</button><button class="p-2 bg-grey">Year</button></p>`,
    [
      '@e button "Mute"',
      '@e button "Clear"',
      '@e link "All" [class: active]',
      '@e link "Open"',
      '@e button "Bold" [pressed]',
      '@e button "Day"',
      '@e button "Week" [class: bg-blue]',
      '@e button "Year"',
    ],
  );
  assert.deepEqual(changesOf(await agent("click", "--name", "Mute")), ['~ @e button "Mute" [class: on]']);
});

test("a header says how it sorts, and a cell that it took the focus", async () => {
  const agent = await shows(
    rig,
    `<div role=grid><div role=row><div role=columnheader aria-sort=ascending><button>Plant</button></div>
    <div role=columnheader aria-sort=descending>Price <button>Menu</button></div></div>
    <div role=row><div role=gridcell tabindex=-1>Leek</div><div role=cell tabindex=-1>3</div></div></div>`,
    [
      "grid",
      "  row",
      '    @e button "Plant" [ascending]',
      '    @e columnheader "Price" [descending]',
      '      @e button "Menu"',
      "  row",
      '    @e gridcell "Leek"',
      '    "3"',
    ],
  );
  assert.match(await agent("click", "--by-text", "Leek"), /^~ +@e\d+ gridcell "Leek" \[focused\]/m);
  assert.match(await agent("click", "--by-text", "3"), /^[+~] +@e\d+ cell "3" \[focused\]/m);
});
