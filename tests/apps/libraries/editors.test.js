// Editors with a document model of their own. The model must hold the text exactly, and once.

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
}
