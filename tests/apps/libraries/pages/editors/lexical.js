import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { HeadingNode, registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";

const root = document.getElementById("root");
root.innerHTML = `<div contenteditable="true" role="textbox" aria-multiline="true" aria-label="Notes"></div>`;

const editor = createEditor({
  namespace: "notes",
  nodes: [HeadingNode],
  onError: (error) => report("error", error.message),
});
editor.setRootElement(root.firstChild);
registerRichText(editor);
registerHistory(editor, createEmptyHistoryState(), 300);

// A line is a paragraph. The root's own text would put an empty line between them.
const lines = () =>
  $getRoot()
    .getChildren()
    .map((block) => block.getTextContent());
const runs = () =>
  $getRoot()
    .getAllTextNodes()
    .flatMap((node) => {
      const formats = ["bold", "italic"].filter((format) => node.hasFormat(format));
      if (node.getParent().getType() === "heading") formats.push("heading");
      return formats.length > 0 ? `${formats.join()}: ${node.getTextContent()}` : [];
    });
editor.registerUpdateListener(({ editorState }) => {
  report("text", editorState.read(lines).join("\n"));
  report("formatted", editorState.read(runs));
});
editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Old text"))));
