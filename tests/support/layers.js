// Checks the shape of the source: imports go down the layers, no modules form a circle, and no folder is crowded.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

process.chdir(path.join(import.meta.dirname, "../.."));

/** Top first. A layer may import any below it, but none beside it. `only` narrows that. */
const CRATES = {
  "extension/src": {
    layers:
      "ui worker > pipeline > commands > act > session > page > access > user > state > browser > runtime",
    only: { ui: ["browser", "runtime"] },
  },
  "cli/src": { layers: "main > shell pdf > mcp > commands > args > client > fs" },
};
const MAX_LOOSE_FILES = 14;
/** Data, not source. */
const MAY_BE_CROWDED = /^tests\/(fixtures|releases)\b/;

const files = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard"], {
  encoding: "utf8",
})
  .split("\n")
  .filter((file) => file && existsSync(file));

/** Without its comments, strings and tests. */
function code(file) {
  const [product] = readFileSync(file, "utf8").split(/^#\[cfg\(test\)\]\nmod \w+ \{/m);
  return product.replace(/\/\/.*|r#".*?"#|'"'|"(?:\\[\s\S]|[^"\\])*"/g, "");
}

/** Each path in a source that begins with one of `heads`, with its braces multiplied out. */
function pathsIn(source, heads) {
  const pattern = new RegExp(`(?<![\\w:])(?:${heads.join("|")})(?:::\\w+)*::(?:\\w+|\\*|\\{[^;]*\\})`, "g");
  const expand = (text) => {
    const inner = text.match(/([\w:]+)\{([^{}]*)\}/);
    if (!inner) return text.split(",").filter(Boolean);
    const items = inner[2].split(",").filter(Boolean);
    return expand(text.replace(inner[0], items.map((item) => inner[1] + item).join(",")));
  };
  const found = source.match(pattern) ?? [];
  return found.flatMap((text) => expand(text.replace(/ as \w+|\s/g, ""))).map((it) => it.split("::"));
}

function checkCrate(root, { layers, only = {} }) {
  const moduleOf = (file) => path.relative(root, file).replace(/(\/mod)?\.rs$/, "");
  const sources = files.filter((it) => it.startsWith(`${root}/`) && /(?<!\/tests|\/lib)\.rs$/.test(it));
  const modules = new Map(sources.map((file) => [moduleOf(file), code(file)]));

  /** The module that defines what `names` leads to from `from`, following re-exports. */
  function resolve(from, names) {
    let at = from === "main" ? [] : from.split("/");
    for (const name of names) {
      if (name === "crate") at = [];
      else if (name === "super") at.pop();
      else if (modules.has([...at, name].join("/"))) at.push(name);
      else if (name !== "self") {
        const exports = modules.get(at.join("/"))?.match(/^pub(\(\w+\))? use [^;]*;/gm) ?? [];
        const source = pathsIn(exports.join(""), ["self", "\\w+"]).find((it) => it.at(-1) === name);
        return source ? resolve(at.join("/"), source) : at.join("/");
      }
    }
    return at.join("/");
  }

  const imports = new Map();
  for (const [name, source] of modules) {
    const children = [...source.matchAll(/\bmod (\w+);/g)].map((it) => it[1]);
    const used = pathsIn(source.replace(/^pub(\(\w+\))? use [^;]*;/gm, ""), [
      "crate",
      "super",
      "self",
      ...children,
    ]);
    imports.set(
      name,
      new Set(used.map((it) => resolve(name, it)).filter((it) => it !== name && modules.has(it))),
    );
  }

  const rank = (layer) => layers.split(" > ").findIndex((row) => row.split(" ").includes(layer));
  const problems = [];
  for (const [name, used] of imports) {
    const [layer] = name.split("/");
    if (rank(layer) < 0) problems.push(`${name} is in no layer`);
    for (const other of used) {
      const [target] = other.split("/");
      const isAllowed = only[layer]?.includes(target) ?? rank(target) > rank(layer);
      if (target !== layer && !isAllowed) problems.push(`${name} may not import ${other}`);
    }
  }
  const done = new Set();
  const visit = (name, trail) => {
    if (trail.includes(name))
      problems.push(`a circle: ${[...trail.slice(trail.indexOf(name)), name].join(" > ")}`);
    else if (!done.has(name)) {
      for (const other of imports.get(name)) visit(other, [...trail, name]);
      done.add(name);
    }
  };
  for (const name of imports.keys()) visit(name, []);
  return problems.map((problem) => `${root}: ${problem}`);
}

function crowdedFolders() {
  const counts = new Map();
  for (const folder of files.map(path.dirname)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  return [...counts]
    .filter(([folder, count]) => count > MAX_LOOSE_FILES && !MAY_BE_CROWDED.test(folder))
    .map(([folder, count]) => `${folder} has ${count} loose files, over the limit of ${MAX_LOOSE_FILES}`);
}

const problems = [
  ...Object.entries(CRATES).flatMap(([root, rules]) => checkCrate(root, rules)),
  ...crowdedFolders(),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
