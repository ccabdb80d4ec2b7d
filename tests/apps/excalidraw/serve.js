import path from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;

/** Bundles Excalidraw, serves it with its fonts, and returns its URL. */
export async function serveExcalidraw(server) {
  const outdir = path.join(here, "../../.cache/excalidraw");
  await build({
    absWorkingDir: here,
    entryPoints: ["app.jsx"],
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    minify: true,
    jsx: "automatic",
    conditions: ["production"],
    loader: { ".woff2": "file" },
    logLevel: "error",
  });
  server.mount("/excalidraw/", outdir);
  server.mount("/excalidraw/fonts/", path.join(here, "node_modules/@excalidraw/excalidraw/dist/prod/fonts"));
  return server.page(`<title>Excalidraw</title><link rel="stylesheet" href="/excalidraw/app.css">
    <script>window.EXCALIDRAW_ASSET_PATH = "/excalidraw/"</script>
    <div id="root" style="position: fixed; inset: 0"></div><script type="module" src="/excalidraw/app.js"></script>`);
}
