// Runs the work with one tool after another. BENCH_ONLY, a list such as `Lendtab,click,corpus`, narrows it.

import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { ROOT } from "../harness/bsk.js";
import { startDjango } from "../harness/django.js";
import { startRig } from "../harness/index.js";
import { OWN_WORK } from "./alone.js";
import { servePages } from "./pages.js";
import { chart, markdown } from "./report.js";
import { lendtab, PEERS } from "./tools.js";
import { SHARED_WORK } from "./work.js";

const only = process.env.BENCH_ONLY?.split(",") ?? [];
/** The entries that BENCH_ONLY names, or all if it names none of `among`. */
const chosen = (entries, among = entries) =>
  Object.entries(entries).filter(([name]) => only.includes(name) || !only.some((it) => it in among));

const rig = await startRig({ reset: false });
const bench = { rig, server: rig.server, pages: servePages(rig.server), django: await startDjango(rig) };
const figures = {};

const sizer = await rig.session(bench.pages.small);
const viewport = /@view (\d+)x(\d+)/.exec(await sizer("snapshot")).slice(1);
await sizer("session", "stop");

for (const [name, start] of chosen({ Lendtab: lendtab, ...PEERS })) {
  test(name, async (t) => {
    const tool = await start(rig, viewport);
    t.after(() => tool.close());
    figures[name] = {};
    const all = { ...SHARED_WORK, ...OWN_WORK };
    for (const [title, work] of chosen(start === lendtab ? all : SHARED_WORK, all)) {
      await t.test(title, async (t) => Object.assign(figures[name], await work(bench, tool, t)));
    }
  });
}

test("the report", (t) => {
  const folder = path.join(ROOT, "tests/.cache/benchmark");
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "results.md"), markdown(figures));
  writeFileSync(path.join(folder, "benchmark.svg"), chart(figures));
  t.diagnostic(`results.md and benchmark.svg are in ${folder}`);
});
