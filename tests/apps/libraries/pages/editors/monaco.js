import * as monaco from "monaco-editor";

self.MonacoEnvironment = { getWorker: () => new Worker("monaco-worker.js") };

const root = document.getElementById("root");
root.style.height = "300px";
// Java brings automatic indentation and closing brackets, and needs no language worker.
const editor = monaco.editor.create(root, { value: "Old text", language: "java", ariaLabel: "Notes" });
editor.onDidChangeModelContent(() => report("text", editor.getValue()));
report("text", editor.getValue());
