// What a view shows of a rich text editor.

import assert from "node:assert/strict";
import test from "node:test";
import { refs, startRig } from "../../support/index.js";
import { changesOf, shows } from "./lines.js";

const rig = await startRig({ covered: true });
const { server } = rig;

test("an editor of one paragraph shows its formatting, and conditions see plain text", async () => {
  const agent = await shows(
    rig,
    `<div contenteditable aria-label=Hours>Open at <span style="font-style:italic">nine</span> on <b>Saturday </b><u>or</u>
    <s>Sunday</s>, <code>ok</code></div>
    <div contenteditable aria-label=Title style="font-weight:bold"><p>Plain</p></div>
    <div contenteditable aria-label=Literal>**Saturday** [a](b) 2 * 3</div>`,
    [
      '@e textbox "Hours" [filled] [rich] ="Open at *nine* on **Saturday** <u>or</u> ~~Sunday~~, `ok`"',
      '@e textbox "Title" [filled] ="Plain"',
      String.raw`@e textbox "Literal" [filled] [rich] ="\\*\\*Saturday\\*\\* [a\\](b) 2 * 3"`,
    ],
  );
  await agent("assert", "--name", "Hours", "--value", "Open at nine on Saturday or Sunday, ok");
});

test("each block of a document has a ref, and a report names the one that changed", async () => {
  const agent = await shows(
    rig,
    `<button onclick="word.outerHTML = '<strong>nine</strong>'">Bold</button>
    <div contenteditable aria-label=Post>Dear all,<h2>Hours</h2>
    <p>From <span id=word>nine</span>, see <a href="https://maps.example/x">the map</a><br>Bye<br></p>
    <ul><li><p>Leek</p><li>Kale<ol><li>Red</ol></ul>
    <blockquote style="font-style:italic"><p>Dig</p></blockquote><p data-placeholder="Write on"><br></p>
    <div contenteditable=false>A card <button>Open</button><div contenteditable aria-label=Caption>Figure</div></div>
    <table><tr><td>1<td><b>2</b></table><pre>if x:\n  y</pre></div>`,
    [
      '@e button "Bold"',
      '@e textbox "Post" [filled]',
      '  "Dear all,"',
      '  @e heading [editable] ="Hours" [h2]',
      '  @e paragraph [editable] ="From nine, see [the map](https://maps.example/x)\\nBye"',
      '    @e link "the map" [→ maps.example]',
      '  @e listitem [editable] ="Leek"',
      '  @e listitem [editable] ="Kale"',
      '    @e listitem [numbered] [level 2] [editable] ="Red"',
      '  @e blockquote [editable] ="Dig"',
      '  @e paragraph [editable] [empty] placeholder="Write on"',
      '  "A card"',
      '  @e button "Open"',
      '  @e textbox "Caption" [filled] ="Figure"',
      "  row",
      '    @e cell [editable] ="1"',
      '    @e cell [editable] ="**2**"',
      '  @e code [editable] ="if x: y"',
      "    | if x:",
      "    |   y",
    ],
  );
  assert.deepEqual(changesOf(await agent("click", "--name", "Bold")), [
    '~ @e paragraph [editable] ="From **nine**, see [the map](https://maps.example/x)\\nBye"',
  ]);
  const found = refs(await agent("find", "Leek"));
  assert.deepEqual(
    found.map(({ line }) => line.replace(/\d+/, "")),
    ['@e listitem [editable] ="Leek"'],
  );
  await agent("assert", found[0].ref, "--value", "Leek");
});

test("a block that is an editor of its own is a textbox, whatever role it states", async () => {
  await shows(
    rig,
    `<div contenteditable aria-label=Canvas><h2 contenteditable role=document aria-label="Block: Heading">Hours</h2>
    <p contenteditable role=document aria-label="Empty block">&#xfeff;<span contenteditable=false
    data-rich-text-placeholder="Type here"></span></p></div>`,
    [
      '@e textbox "Canvas" [filled]',
      '  @e textbox "Block: Heading" [h2] [filled] ="Hours"',
      '  @e textbox "Empty block" [empty] placeholder="Type here"',
    ],
  );
});

test("the suggestions that an editor owns are no part of its text", async () => {
  await shows(
    rig,
    `<p contenteditable aria-label=Text aria-owns=list>/im</p><div id=list role=listbox><div role=option>Image</div></div>`,
    ['@e textbox "Text" [filled] ="/im"', "@e listbox [hint: list]", '  @e option "Image"'],
  );
});

test("a secret stays masked when an editor escapes or formats it", async () => {
  const agent = await rig.session(
    server.page(
      `<input type=password value="tu*rnip~~99"><div contenteditable>Is tu*rn<b>ip~~99</b> right?</div>`,
    ),
  );
  const view = await agent("observe");
  assert.match(view, /Is •••\** right/);
  assert.doesNotMatch(view, /99"|rn\*/);
});

test("the editors of libraries: rich ones get blocks, and those for code do not", async () => {
  const agent = await rig.session();
  for (const [library, blocks] of Object.entries({ prosemirror: 2, lexical: 2, quill: 2, codemirror: 0 })) {
    await agent("navigate", server.url(`/libraries/${library}.html`));
    await agent("fill", await agent.ref("textbox", /^Notes/), "--value", "let one\nlet two");
    const view = await agent("observe");
    assert.equal(view.match(/paragraph \[editable\] ="let (one|two)"/g)?.length ?? 0, blocks, view);
    if (blocks === 0) assert.match(view, /\| let one\n +\| let two/);
  }
});
