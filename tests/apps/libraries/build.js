// Bundles each file in pages/ into tests/.cache/libraries, with an HTML page that loads it.

import { existsSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const outdir = path.join(here, "../../.cache/libraries");
const files = await readdir(path.join(here, "pages"), { recursive: true });
const pages = files.map((file) => path.parse(file)).filter(({ ext }) => ext);

await rm(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: here,
  entryPoints: {
    ...Object.fromEntries(pages.map(({ name, dir, base }) => [name, `./pages/${dir}/${base}`])),
    "monaco-worker": "monaco-editor/editor/editor.worker.js",
  },
  outdir,
  bundle: true,
  minify: true,
  jsx: "automatic",
  loader: { ".ttf": "dataurl", ".svg": "dataurl" },
  // The build of Vue that compiles templates.
  alias: { vue: "vue/dist/vue.esm-browser.prod.js" },
  logLevel: "error",
});

for (const { name } of pages) {
  const styled = existsSync(path.join(outdir, `${name}.css`));
  const html = `<!doctype html>
<html lang="en">
<title>${name}</title>
${styled ? `<link rel="stylesheet" href="${name}.css">` : ""}
<script src="/report.js"></script>
<main id="root" style="max-width: 640px; margin: 24px; font-family: sans-serif"></main>
<script src="${name}.js"></script>
</html>`;
  await writeFile(path.join(outdir, `${name}.html`), html);
}
