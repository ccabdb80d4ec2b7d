// Selecting, changing and pasting words, in the browser's own fields and editors.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { refs, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const open = (html) => rig.session(server.page(`<meta charset=utf-8>${html}`));
const editor = (html) => `<div id=e contenteditable oninput="report('html', innerHTML)">${html}</div>`;
const SELECTION = `<script>document.onselectionchange = () => report("selected", String(getSelection()))</script>`;

test("select-text selects across markup, in a page, a frame and a shadow root", async () => {
  const frame = server.otherSite(server.page(`<p>Framed <i>runner</i> beans${SELECTION}`));
  const agent = await open(`<p>Sow   the <b>red</b>
    ka<span>le</span> now<p hidden>red kale</p><iframe src="${frame}"></iframe>
    <div><template shadowrootmode=open>Shaded leeks</template></div>${SELECTION}`);
  assert.match(
    await agent("select-text", "--text", "the red kale"),
    /^selection: "Sow " \["the red kale"\] " now/m,
  );
  await server.reported("selected", "the red kale");
  assert.match(await agent("press", "Ctrl+C"), /copied 12 characters/);
  await agent("select-text", "--text", "runner beans");
  await server.reported("selected", "runner beans");
  assert.equal((await agent.json("select-text", "--text", "leeks")).selection.before, "…Shaded ");
  await agent.fails("text_not_found", "select-text", "--text", "turnip");
  await agent.fails("invalid_argument", "select-text", "--text", "");
});

test("several matches are listed, and --nth and --caret choose", async () => {
  const agent = await open(
    `<textarea id=t oninput="report('text', value)">one kale, two kale, kales</textarea>`,
  );
  const error = await agent.fails("ambiguous_text", "select-text", "#t", "--text", "kale");
  assert.match(error.message, /2 times:\n1\. "one " \["kale"\].*\n2\. "one kale, two " \["kale"\]/);
  assert.equal(error.data.effect_state, "none");
  await agent.fails("ambiguous_text", "select-text", "#t", "--text", "kale", "--nth", 3);
  const placed = await agent("select-text", "#t", "--text", "kale", "--nth", 2, "--caret", "before");
  assert.match(placed, /^caret: "one kale, two " \| "kale, kales"$/m);
  assert.match(await agent("type", "--value", "red "), /^caret: "one kale, two red " \| "kale, kales"$/m);
  assert.match(await agent("press", "Shift+ArrowRight", "--repeat", 4), /^selection: .*\["kale"\]/m);
  await agent("press", "Delete");
  await server.reported("text", "one kale, two red , kales");
});

test("a selection that the page takes back is an error", async () => {
  const agent = await open(
    `<p>No copying<script>document.onselectionchange = () => getSelection().empty()</script>`,
  );
  await agent.fails("text_not_selected", "select-text", "--text", "copying");
});

test("fill --replace changes those words alone, and each keeps its formatting", async () => {
  const agent = await open(editor(`Open at <a href="/hours">nine</a> on <b>Saturday</b>`));
  const refusal = await agent.fails("invalid_argument", "fill", "--by-text", "Saturday", "--value", "Sunday");
  assert.match(refusal.hint, /--replace "Saturday"/);
  assert.deepEqual(server.reports("html"), []);

  await agent("fill", "#e", "--replace", "Saturday", "--value", "Sunday");
  await server.reported("html", `Open at <a href="/hours">nine</a> on <b>Sunday</b>`);
  await agent("fill", "--replace", "Open at nine on Sunday", "--value", "Shut at ten on Monday");
  await server.reported("html", `Shut at <a href="/hours">ten</a> on <b>Monday</b>`);
  await agent.fails("text_not_found", "fill", "#e", "--replace", "nine", "--value", "six");
});

test("fill --replace reads the result back", async () => {
  const agent =
    await open(`<p>Fixed kale</p><input id=f value="ann@old.example" type=email onchange="report('f', value)">
    <input id=short value="a bed" maxlength=6> <input id=locked value="a bed" readonly>
    <div id=e contenteditable oninput="setTimeout(() => { textContent = 'a bed' }, 50)">a bed</div>`);
  await agent("fill", "#f", "--replace", "old", "--value", "new");
  await server.reported("f", "ann@new.example");
  const undone = await agent.fails("fill_value_mismatch", "fill", "#e", "--replace", "bed", "--value", "row");
  assert.equal(undone.data.effect_state, "committed");
  for (const target of ["#short", "#locked"]) {
    const { code } = await agent.run("fill", target, "--replace", "bed", "--value", "greenhouse");
    assert.notEqual(code, 0);
    await agent("assert", target, "--value", "a bed");
  }
  await agent.fails("target_not_fillable", "fill", "p", "--replace", "kale", "--value", "leek");
});

test("paste puts text and formatted text in at the caret", async () => {
  const agent = await open(`${editor("Start end")}<input id=f oninput="report('f', value)">`);
  await agent("select-text", "--text", "end");
  await agent("paste", "--html", "<b>bold</b> end");
  await server.reported("html", (html) => /^Start(&nbsp;| )<b>bold<\/b>(&nbsp;| )end$/.test(html));
  await writeFile(path.join(rig.dir, "note.html"), "<h2>Beds</h2><ul><li>One<li>Two</ul>");
  await agent("paste", "--html", "--value-file", "note.html");
  await server.reported("html", (html) => /<ul><li>One<\/li><li>Two<\/li><\/ul>/.test(html));
  await agent("paste", "#f", "--value", "two\nlines");
  await server.reported("f", "two lines");
});

test("a page that handles a paste gets a block of cells, and the session keeps what it had copied", async () => {
  const agent =
    await open(`<p>Keep this</p><div id=g tabindex=0>empty</div><input id=f oninput="report('f', value)">
    <script>g.onpaste = (event) => {
      event.preventDefault();
      report("cells", (g.textContent = event.clipboardData.getData("text/plain")));
    }</script>`);
  await agent("select-text", "--text", "Keep this");
  await agent("press", "Ctrl+C");
  await agent("paste", "#g", "--html", "<table><tr><td>1<td>2<tr><td>3<td>4</table>");
  await server.reported("cells", "1\t2\r\n3\t4\r\n");
  await agent("press", "Ctrl+V", "#f");
  await server.reported("f", "Keep this");
});

test("a paste that nothing takes is an error", async () => {
  const agent = await open(`<p>Only text</p><input id=f onpaste="return false">`);
  await agent.fails("fill_value_mismatch", "paste", "--value", "kale");
  await agent.fails("fill_value_mismatch", "paste", "#f", "--value", "kale");
  await agent.fails("invalid_argument", "paste", "#f", "--value", "");
});

test("selecting is a person's gesture to a page's tools, and presses no control", async () => {
  const agent = await open(`<p>Mark these words</p><button onmouseup="report('pressed')">Pay now</button>
    <button id=tool hidden>Comment</button><script>onmouseup = () => { tool.hidden = getSelection().isCollapsed }</script>`);
  assert.match(await agent("select-text", "--text", "these"), /\+ @e\d+ button "Comment"/);
  await agent("select-text", "--text", "now");
  assert.deepEqual(server.reports("pressed"), []);
});

test("a block editor that goes by presses and moves only the selection gets the keys in the right block", async () => {
  const agent = await open(`<style>@keyframes fade { from { opacity: 0 } } p { animation: fade 1s }</style>
    <div id=all><p contenteditable>First</p><p contenteditable>Second</p></div><script>
      let current = all.firstChild;
      all.onmousedown = ({ target }) => { current = target };
      all.onkeydown = (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        current.after((current = current.cloneNode()));
        getSelection().collapse(current);
      };
      all.oninput = () => report("blocks", [...all.children].map((block) => block.textContent));
    </script>`);
  await agent("select-text", "--text", "Second", "--caret", "after");
  await agent("type", "--value", "\nThird");
  await server.reported("blocks", ["First", "Second", "Third"]);
});

test("no task comes between beforeinput and the edit", async () => {
  const agent = await open(`<div id=e contenteditable>ab</div><script>
    const channel = new MessageChannel();
    let pending = 0;
    e.onbeforeinput = () => channel.port2.postMessage(++pending);
    e.oninput = () => pending--;
    channel.port1.onmessage = () => report("pending", pending);
  </script>`);
  await agent("fill", "#e", "--replace", "ab", "--value", "cd");
  await server.reported("pending", 0);
});

test("fill on a block changes that block alone", async () => {
  const agent = await open(
    editor("<p>One <b>two</b></p><p><br></p><ul><li>Boots<ul><li>Left</li></ul></li><li>Hat</li></ul>"),
  );
  const blocks = refs(await agent("observe")).filter(({ line }) => line.includes("[editable]"));
  await agent("fill", blocks[2].ref, "--value", "Clogs");
  await agent("fill", blocks[1].ref, "--value", "Fresh");
  await agent("fill", blocks[0].ref, "--value", "Just two");
  await agent("type", blocks[2].ref, "--value", "!");
  await server.reported(
    "html",
    "<p>Just <b>two</b></p><p>Fresh</p><ul><li>Clogs!<ul><li>Left</li></ul></li><li>Hat</li></ul>",
  );
});

test("fill --replace neither cuts into a mention nor joins lines unasked", async () => {
  const agent = await open(editor("<h2>Ask</h2><p>Dear <span contenteditable=false>@Ann</span> now</p>"));
  await agent.fails("target_not_fillable", "fill", "--replace", "@Ann", "--value", "@Bob");
  await agent.fails("invalid_argument", "fill", "--replace", "Ask Dear", "--value", "Tell Dear");
  assert.deepEqual(server.reports("html"), []);
  await agent("fill", "--replace", "@Ann now", "--value", "@Ann, today");
  await server.reported("html", `<h2>Ask</h2><p>Dear <span contenteditable="false">@Ann</span>, today</p>`);
});
