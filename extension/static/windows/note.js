// The person may type before the rest has loaded.
document.getElementById("note")?.focus();

(async () => {
  const bindings = createBindings();
  await bindings({ module_or_path: "../lendtab_bg.wasm" });
  bindings.start_note();
})();
