// Runs the work with the tools taking turns, since a machine's speed drifts over minutes.
// BENCH_ONLY, a list such as `Lendtab,click,corpus`, narrows it.

import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { startDjango } from "../support/apps/django.js";
import { ROOT } from "../support/bsk.js";
import { startRig } from "../support/index.js";
import { BORROWED_WORK, OWN_WORK } from "./alone.js";
import { servePages } from "./pages.js";
import { chart, markdown } from "./report.js";
import { borrowing, lendtab, PEERS } from "./tools.js";
import { SHARED_WORK } from "./work.js";

const only = process.env.BENCH_ONLY?.split(",") ?? [];
/** The entries that BENCH_ONLY names, or all if it names none of `among`. */
const chosen = (entries, among = entries) =>
  Object.entries(entries).filter(([name]) => only.includes(name) || !only.some((it) => it in among));

const rig = await startRig({ reset: false, kind: "chromium" });
const bench = { rig, server: rig.server, pages: servePages(rig.server), django: await startDjango(rig) };
const figures = {};

const sizer = await rig.session(bench.pages.small);
const viewport = /@view (\d+)x(\d+)/.exec(await sizer("snapshot")).slice(1);
await sizer("session", "stop");

const tools = {};
const starts = chosen({
  Lendtab: lendtab,
  borrowed: () => borrowing(covered),
  Firefox: () => lendtab(firefox),
  ...PEERS,
});
/** A browser on a display of its own, if that column is wanted. */
const rigFor = (column, options) =>
  starts.some(([name]) => name === column) && startRig({ reset: false, ...options });
const covered = await rigFor("borrowed", { kind: "chromium", covered: true });
const firefox = await rigFor("Firefox", { kind: "firefox" });
for (const [name, start] of starts) {
  test(`start ${name}`, async () => {
    tools[name] = await start(rig, viewport);
    figures[name] = {};
  });
}

const ALL_WORK = { ...SHARED_WORK, ...OWN_WORK };
for (const [title, work] of chosen(SHARED_WORK, ALL_WORK)) {
  test(title, async () => {
    const waiting = Object.entries(tools).map(([name, tool]) => [name, work(bench, tool)]);
    while (waiting.length > 0) {
      const [name, turns] = waiting.shift();
      const { done, value } = await turns.next();
      if (done) Object.assign(figures[name], value);
      else waiting.push([name, turns]);
    }
  });
}

test("close the peers", async () => {
  for (const name in PEERS) await tools[name]?.close();
});

for (const [title, work] of chosen(OWN_WORK, ALL_WORK)) {
  test(title, async (t) => {
    for (const name of BORROWED_WORK.includes(work) ? ["Lendtab", "borrowed"] : ["Lendtab"])
      if (tools[name]) Object.assign(figures[name], await work(bench, tools[name], t));
  });
}

test("the report", (t) => {
  const folder = path.join(ROOT, "tests/.cache/benchmark");
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "results.md"), markdown(figures));
  writeFileSync(path.join(folder, "benchmark.svg"), chart(figures));
  t.diagnostic(`results.md and benchmark.svg are in ${folder}`);
});
