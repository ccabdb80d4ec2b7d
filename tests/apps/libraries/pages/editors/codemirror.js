import { javascript } from "@codemirror/lang-javascript";
import { basicSetup, EditorView } from "codemirror";

const view = new EditorView({
  parent: document.getElementById("root"),
  doc: "Old text",
  extensions: [
    basicSetup,
    javascript(),
    EditorView.theme({ "&": { height: "300px" } }),
    EditorView.contentAttributes.of({ "aria-label": "Notes" }),
    EditorView.updateListener.of(
      (update) => update.docChanged && report("text", update.state.doc.toString()),
    ),
  ],
});
report("text", view.state.doc.toString());
