import { Excalidraw } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";
import { createRoot } from "react-dom/client";

let last;
function reportScene(elements) {
  const scene = elements
    .filter((it) => !it.isDeleted)
    .map(({ type, text, startBinding, endBinding }) => ({
      type,
      text,
      joins: !!(startBinding && endBinding),
    }));
  if (JSON.stringify(scene) !== last) report("scene", scene);
  last = JSON.stringify(scene);
}

createRoot(document.getElementById("root")).render(<Excalidraw onChange={reportScene} />);
