(async () => {
  const bindings = createBindings();
  await bindings({ module_or_path: "lendtab_bg.wasm" });
  bindings.start_settings();
})();
