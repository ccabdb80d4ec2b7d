import path from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;

/** Bundles the pages, and returns a function that gives the URL of one. */
export async function serveGrids(server) {
  const outdir = path.join(here, "../../.cache/grids");
  await build({
    absWorkingDir: here,
    entryPoints: ["pages/*"],
    outdir,
    bundle: true,
    minify: true,
    jsx: "automatic",
    logLevel: "error",
  });
  server.mount("/bundled/", outdir);
  return (name) =>
    server.page(`<title>Orders</title><link rel="stylesheet" href="/bundled/${name}.css"><h1>Orders</h1>
      <div id="root" style="height: 500px; width: 900px"></div><script src="/bundled/${name}.js"></script>`);
}
