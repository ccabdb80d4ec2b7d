// Editors with a document model of their own. The model must hold the text exactly, and once.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

// Indentation, an empty line, brackets and quotes tempt an editor to help; the rest tempts it to convert.
const TEXT = [
  "function sow(bed) {",
  '    if (bed.name === "Nörd 🌱") {',
  "\t\treturn ['種', `<b>&amp;</b>`];",
  "",
  "  }  // two  spaces",
  "}",
].join("\n");

const EDITORS = {
  ProseMirror: "prosemirror",
  Lexical: "lexical",
  Quill: "quill",
  "CodeMirror 6": "codemirror",
  Monaco: "monaco",
};

async function open(library) {
  const agent = await rig.session(server.url(`/libraries/${library}.html`));
  await server.reported("text", "Old text");
  return { agent, editor: await agent.ref("textbox", /^Notes/) };
}

for (const [name, library] of Object.entries(EDITORS)) {
  test(`${name}: fill replaces, appends and clears exactly`, async () => {
    const { agent, editor } = await open(library);
    await agent("fill", editor, "--value", TEXT);
    await server.reported("text", TEXT);
    await agent("fill", editor, "--value", " // done", "--no-clear");
    await server.reported("text", `${TEXT} // done`);
    await agent("fill", editor, "--value", "");
    await server.reported("text", "");
  });

  test(`${name}: keys select, type, delete and break the line`, async () => {
    const { agent, editor } = await open(library);
    await agent("press", "Ctrl+A", "--ref", editor);
    await agent("type", "--value", "Sow 12 é!");
    await server.reported("text", "Sow 12 é!");
    await agent("press", "Backspace");
    await agent("type", "--value", ";");
    await agent("press", "Enter");
    await agent("type", "--value", "42");
    await server.reported("text", "Sow 12 é;\n42");
  });

  test(`${name}: words are pasted, selected and replaced`, async () => {
    const { agent, editor } = await open(library);
    assert.match(await agent("select-text", editor, "--text", "Old text"), /selection: \["Old text"\]/);
    await agent("paste", "--value", "Sow 🌱 kale in bed one.\nWater the kale (daily).");
    await server.reported("text", "Sow 🌱 kale in bed one.\nWater the kale (daily).");

    const twice = await agent.fails(
      "ambiguous_text",
      "fill",
      editor,
      "--replace",
      "kale",
      "--value",
      "leeks",
    );
    assert.match(twice.message, /1\. "Sow 🌱 " \["kale"\].*\n2\. ".*Water the " \["kale"\]/);
    await agent("fill", editor, "--replace", "kale", "--nth", 2, "--value", "leeks (red");
    await server.reported("text", "Sow 🌱 kale in bed one.\nWater the leeks (red (daily).");
    await agent("fill", "--replace", " (red", "--value", "");
    await agent("select-text", editor, "--text", "one");
    await agent("type", "--value", "two");
    assert.match(await agent("select-text", "--text", "Water", "--caret", "before"), /caret: .* \| "Water/);
    await agent("type", "--value", "Then: ");
    await agent("select-text", "--text", "daily", "--caret", "after");
    await agent("press", "Backspace", "--repeat", 3);
    await server.reported("text", "Sow 🌱 kale in bed two.\nThen: Water the leeks (da).");
  });

  test(`${name}: a word far down a long text is replaced`, async () => {
    const { agent, editor } = await open(library);
    const long = Array.from({ length: 300 }, (_, row) => `Row ${row} has beans`).join("\n");
    await agent("fill", editor, "--value", long);
    await agent("fill", editor, "--replace", "Row 140 has beans", "--value", "Row 140 has peas");
    await agent("type", "--value", "!");
    await server.reported("text", long.replace("140 has beans", "140 has peas!"));
  });
}

for (const name of ["ProseMirror", "Lexical", "Quill"]) {
  test(`${name}: formatting is pasted, and outlives a change of words`, async () => {
    const { agent, editor } = await open(EDITORS[name]);
    // This build of Lexical has no links.
    const link = (words) => (name === "Lexical" ? [] : [`http://localhost/map: ${words}`]);
    await agent("press", "Ctrl+A", "--ref", editor);
    await agent(
      "paste",
      "--html",
      `<p>Open at <i>nine</i> on <b>Saturday</b></p><h2>Way there</h2><p><a href="http://localhost/map">Old map</a> here</p>`,
    );
    await server.reported("formatted", [
      "italic: nine",
      "bold: Saturday",
      "heading: Way there",
      ...link("Old map"),
    ]);

    for (const [old, replacement] of [
      ["at nine on Saturday", "from ten on Sunday"],
      ["Old", "New"],
      ["map", "plan"],
      ["Way", "Getting"],
    ]) {
      assert.doesNotMatch(
        await agent("fill", editor, "--replace", old, "--value", replacement),
        /did not keep/,
      );
    }
    await server.reported("text", "Open from ten on Sunday\nGetting there\nNew plan here");
    await server.reported("formatted", [
      "italic: ten",
      "bold: Sunday",
      "heading: Getting there",
      ...link("New plan"),
    ]);
  });
}

test("keys that an editor turns into a list are not called lost", async () => {
  const { agent, editor } = await open("quill");
  await agent("select-text", editor, "--text", "Old", "--caret", "before");
  assert.match(await agent("type", "--value", "1. "), /not read back.*listitem/s);
});
