// Pages with a list that draws only the rows in view.

/** The URL of a page with one. `options` is the source of what tests/fixtures/grids/virtual.js takes. */
export function virtualPage(server, options) {
  return server.page(`<h1>Beds</h1><div id=box></div><p>The end</p>
    <script src="/grids/virtual.js"></script><script>virtual(box, { ${options} })</script>`);
}

/** The CSV of its grid. */
export function csvOf(rows, columns) {
  const line = (text) => Array.from({ length: columns }, (_, c) => text(c)).join(",");
  const body = Array.from({ length: rows }, (_, r) => line((c) => `r${r}c${c}`));
  return [line((c) => `col${c}`), ...body].join("\n");
}
