// Records the command line, the error reasons, the MCP tools and the HTTP routes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { startRig } from "../../support/index.js";
import { recording, withoutImplied } from "../pins.js";
import { accepts, httpFacts, stdioFacts } from "../scenarios/mcp.js";
import { rustApi } from "./rust-api.js";

const rig = await startRig({ browser: false });
const release = recording();
const { root, reasons } = JSON.parse(readFileSync(process.env.PINS_DUMP, "utf8"));

/** `{ words, arguments }` for each command, under each of its names. */
function commandsOf(command, words = []) {
  const inner = command.commands.flatMap((it) =>
    it.names.flatMap((name) => commandsOf(it, [...words, name])),
  );
  return [{ words, arguments: command.arguments }, ...inner];
}

/** Every way to give an argument: by each name, with each choice, and twice if it repeats. */
function spellings({ id, flags, values, repeats, value_is_optional }) {
  assert.ok(values?.length !== 0, `dump.rs has no example that ${id} accepts`);
  if (flags.length === 0) return values;
  const give = (flag, value = values?.[0]) => (values ? `${flag}=${value}` : flag);
  const all = [
    ...flags.map((flag) => give(flag)),
    ...(values ?? []).map((value) => give(flags[0], value)),
    ...(repeats ? [`${give(flags[0])} ${give(flags[0])}`] : []),
    ...(values && value_is_optional ? [flags[0]] : []),
  ];
  return [...new Set(all)];
}

/** A line with all of a command's arguments, then as many as it takes to give their other spellings. */
function commandLines({ words, arguments: args }) {
  // A positional that takes hyphens would swallow an unknown flag if it were still empty.
  const [positionals, flags] = [false, true].map((named) =>
    args.filter((it) => it.flags.length > 0 === named).map(spellings),
  );
  const count = Math.max(1, ...[...positionals, ...flags].map((it) => it.length));
  return Array.from({ length: count }, (_, at) =>
    [
      "bsk",
      ...words,
      ...positionals.map((it) => it[at] ?? it[0]),
      ...flags.flatMap((it) => it[at] ?? []),
    ].join(" "),
  );
}

test("the crates, the command line and the reasons", () => {
  const docs = ["protocol", "host"].map((name) =>
    path.join(process.env.PINS_RUSTDOC, `lendtab_${name}.json`),
  );
  release.writeLines("api.rs", rustApi(docs.map((file) => JSON.parse(readFileSync(file, "utf8")))));
  const globals = { words: ["tab", "list"], arguments: root.arguments };
  release.writeLines("command-lines.txt", [...commandsOf(root), globals].flatMap(commandLines));
  release.writeLines(
    "reasons.txt",
    reasons.map((row) => row.map(String).join(" ")),
  );
});

test("MCP and HTTP", async (t) => {
  release.writeLines(
    "mcp.txt",
    withoutImplied([...(await stdioFacts(rig, t)), ...(await httpFacts(rig, t))]),
  );
  const mcp = await stdioClient(rig, t);
  const calls = [];
  for (const { name: tool, inputSchema } of (await mcp.request("tools/list")).tools) {
    const actions = inputSchema.properties.action?.enum;
    for (const { words, arguments: args } of commandsOf(root).filter((it) => it.words.length > 0)) {
      const plain = words.join("_").replaceAll("-", "_");
      const action = actions?.find((it) => it === plain || `${tool}_${it}` === plain);
      if (!action && plain !== tool) continue;
      const names = [...new Set([action ?? tool, words.join(" ")])];
      if (!(await accepts(mcp, tool, { action: names.at(-1) }))) continue;
      // One call has every argument by its own name. Its other names go in further calls.
      const [own, others] = [{}, []];
      for (const { id, flags, values, repeats } of args) {
        const value = values ? (repeats ? [values[0]] : values[0]) : true;
        if (!(await accepts(mcp, tool, { action: names[0], ...own, [id]: value }))) continue;
        own[id] = value;
        const longs = flags.filter((flag) => flag.startsWith("--")).map((flag) => flag.slice(2));
        const keys = new Set(longs.flatMap((flag) => [flag.replaceAll("-", "_"), flag]));
        keys.delete(id);
        for (const [at, key] of [...keys].entries()) others[at] = { ...others[at], [key]: value };
      }
      const all = [{ action: names[0], ...own }, ...others.map((it) => ({ action: names[0], ...it }))];
      calls.push(...[...all, ...names.slice(1).map((it) => ({ action: it }))].map((it) => [tool, it]));
    }
  }
  release.writeLines(
    "mcp-calls.jsonl",
    calls.map((call) => JSON.stringify(call)),
  );
});
