import "quill/dist/quill.snow.css";
import Quill from "quill";

const quill = new Quill(document.getElementById("root").appendChild(document.createElement("div")), {
  theme: "snow",
});
quill.root.ariaLabel = "Notes";
// Quill ends every document with a line break of its own.
quill.on("text-change", () => report("text", quill.getText().slice(0, -1)));
quill.setText("Old text");
