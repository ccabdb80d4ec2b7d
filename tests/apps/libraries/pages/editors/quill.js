import "quill/dist/quill.snow.css";
import Quill from "quill";

const quill = new Quill(document.getElementById("root").appendChild(document.createElement("div")), {
  theme: "snow",
});
quill.root.ariaLabel = "Notes";
// Quill ends every document with a line break of its own.
quill.on("text-change", () => {
  report("text", quill.getText().slice(0, -1));
  const runs = [];
  quill.getContents().eachLine(({ ops }, { header }) => {
    for (const { insert, attributes = {} } of ops) {
      const formats = Object.entries(attributes).map(([name, value]) => (name === "link" ? value : name));
      if (header) formats.push("heading");
      if (formats.length > 0) runs.push(`${formats.join()}: ${insert}`);
    }
  });
  report("formatted", runs);
});
quill.setText("Old text");
