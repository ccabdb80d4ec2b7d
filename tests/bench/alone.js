// What is measured of Lendtab alone.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { stdioClient } from "../support/agent/mcp.js";
import { BSK } from "../support/bsk.js";
import { inShell } from "./shell.js";
import { median, medianOf, timed } from "./timing.js";
import { lendtab } from "./tools.js";
import { clicks, freshRead, reads } from "./work.js";

async function overMcp(bench, tool, t) {
  const mcp = await stdioClient(bench.rig, t);
  await tool.open(bench.pages.small);
  const read = () => mcp.text("observe", { session: tool.agent.id, action: "snapshot" });
  return { overMcp: await medianOf(31, async () => (await freshRead(bench, read)).ms) };
}

/** Three actions above a short list and above a long one, in turns. */
async function sizes(bench, tool) {
  const times = {};
  for (const elements of [240, 24_000, 240, 24_000, 240, 24_000]) {
    const add = (kind, ...ms) =>
      Object.assign(times, { [kind + elements]: ms.concat(times[kind + elements] ?? []) });
    const learn = async (kind, words, act) => {
      const { value, ms } = await timed(act);
      assert.ok(value.includes(words), value);
      add(kind, ms);
    };
    const click = await clicks(bench, tool, 11, { url: bench.pages.countingList(elements), learns: true });
    add("click", ...(await click()));
    const page = await tool.read();
    const [field, adder] = [tool.ref(page, "textbox", /^Note/), tool.ref(page, "button", /^Prepend/)];
    for (let run = 1; run <= 11; run++)
      await learn("fill", `note ${run}`, () => tool.fill(field, `note ${run}`));
    for (let run = 1; run <= 5; run++) await learn("insert", `Added ${run} rows`, () => tool.click(adder));
  }
  return Object.fromEntries(Object.entries(times).map(([key, ms]) => [key, median(ms)]));
}

/** A page's own work between two commands, while its changes are recorded and while they are not. */
async function watching({ pages, server }, tool) {
  const times = { watched: [], flood: [] };
  await tool.open(pages.ticker);
  for (let run = 0; run < 21; run++) {
    for (const kind in times) {
      await tool.read();
      times[kind].push(await server.reported(await pages.stamp(`${kind}-${run}-`)));
    }
  }
  return { watched: median(times.watched), unwatched: median(times.flood) };
}

async function redrawn(bench, tool) {
  await bench.rig.person.cover();
  const agent = bench.rig.bsk.with({ env: { BSK_SESSION: tool.agent.id } });
  const timeOf = async (url) => {
    await tool.open(url);
    return medianOf(5, async () => {
      const { value, ms } = await timed(() => agent.json("screenshot", "--out", "redrawn.png"));
      assert.equal(value.source, "redrawn");
      return ms;
    });
  };
  const real = [];
  for (const url of bench.pages.corpus) real.push(await timeOf(url));
  const figures = { redrawn: Math.max(...real), redrawnLarge: await timeOf(bench.pages.large) };
  await tool.open(bench.pages.small);
  await bench.rig.person.uncover();
  return figures;
}

async function huge(bench, tool) {
  const { first, ms } = await reads(bench, tool, bench.pages.huge, 3);
  assert.ok(first.text.includes("Open 39999"));
  await tool.open(bench.pages.small);
  return { huge: ms };
}

async function sessions(bench) {
  const [tools, together] = [[], []];
  for (const count of [1, 2, 4, 8, 16]) {
    while (tools.length < count) tools.push(await lendtab(bench.rig));
    const ready = [];
    for (const tool of tools) ready.push(await clicks(bench, tool, 30));
    const { value, ms } = await timed(() => Promise.all(ready.map((go) => go())));
    together.push({ count, ms: median(value.flat()), perSecond: (count * 30_000) / ms });
  }
  for (const tool of tools) await tool.close();
  return { together };
}

async function budgets({ rig }) {
  const { pid } = await rig.bsk.json("status");
  const threads = () => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`);
  const runMs = () => threads().reduce((ms, file) => ms + parseInt(readFileSync(file, "utf8"), 10) / 1e6, 0);
  // Idle threads end after ten seconds. Here time itself is what is measured.
  await pause(12_000);
  const before = runMs();
  await pause(10_000);
  const bsk = inShell(BSK);
  return {
    idleCpu: runMs() - before,
    hostMemory: /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024,
    wasm: statSync(path.join(rig.browser.extensionDir, "lendtab_bg.wasm")).size / 1e6,
    version: await medianOf(301, async () => (await timed(() => bsk("--version"))).ms),
  };
}

export const OWN_WORK = { sizes, watching, overMcp, redrawn, sessions, budgets, huge };
/** That which is done in a borrowed tab too. */
export const BORROWED_WORK = [sizes];
