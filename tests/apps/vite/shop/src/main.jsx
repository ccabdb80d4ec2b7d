import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { App } from "./App.jsx";
import "./shop.css";

navigator.serviceWorker.register("/worker.js");
document.modelContext?.registerTool({
  name: "add_seed",
  description: "Adds a seed to the basket",
  inputSchema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
  execute: ({ name }) => ({ added: name }),
});
createRoot(document.querySelector("#root")).render(
  <BrowserRouter>
    <App />
  </BrowserRouter>,
);
