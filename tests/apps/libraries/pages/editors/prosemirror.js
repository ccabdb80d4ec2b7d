import "prosemirror-view/style/prosemirror.css";
import { baseKeymap } from "prosemirror-commands";
import { history } from "prosemirror-history";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";

const doc = schema.node("doc", null, [schema.node("paragraph", null, [schema.text("Old text")])]);

function reportText({ doc }) {
  report("text", doc.textBetween(0, doc.content.size, "\n", "\n"));
  const runs = [];
  doc.descendants(({ text, marks }, _, block) => {
    const formats = marks.map(
      (mark) => ({ strong: "bold", em: "italic" })[mark.type.name] ?? mark.attrs.href,
    );
    if (block.type.name === "heading") formats.push("heading");
    if (text && formats.length > 0) runs.push(`${formats.join()}: ${text}`);
  });
  report("formatted", runs);
}

const view = new EditorView(document.getElementById("root"), {
  state: EditorState.create({ doc, plugins: [history(), keymap(baseKeymap)] }),
  attributes: { role: "textbox", "aria-multiline": "true", "aria-label": "Notes" },
  dispatchTransaction(transaction) {
    view.updateState(view.state.apply(transaction));
    reportText(view.state);
  },
});
reportText(view.state);
