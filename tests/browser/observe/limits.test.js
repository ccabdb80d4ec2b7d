// Very large pages. Memory is reported for docs/internals/benchmarks.md; of it and of time, only the growth is checked.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";
import { isFirefox, startRig } from "../../support/index.js";

const rig = await startRig();

/** Rows of six elements each, two of them controls. */
function pageOf(elements) {
  const row = (n) =>
    `<li><b>Item ${n}</b> <span>costs <i>${n % 97}</i></span> <a href="/${n}">Open ${n}</a> <button>Add</button>`;
  return rig.server.page(`<ul>${Array.from({ length: elements / 6 }, (_, n) => row(n)).join("")}</ul>`);
}

async function medianMs(runs, work) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((one, other) => one - other)[runs >> 1];
}

/** The highest resident memory so far of this browser's extension processes together. */
function extensionPeakMiB() {
  const peakOf = (pid) => {
    try {
      const [command, status] = ["cmdline", "status"].map((it) => readFileSync(`/proc/${pid}/${it}`, "utf8"));
      const isOurs = isFirefox
        ? /^Name:\s*WebExtensions/.test(status) &&
          command.match(/-parentPid.(\d+)/)[1] === `${rig.browser.pid}`
        : command.includes("--extension-process") && command.includes(rig.dir);
      if (!isOurs) return 0;
      return status.match(/VmHWM:\s*(\d+)/)[1] / 1024;
    } catch {
      // Not a process, or one that has just ended.
      return 0;
    }
  };
  return readdirSync("/proc").reduce((sum, pid) => sum + peakOf(pid), 0);
}

test("ten times the elements take about ten times the time and memory", async (t) => {
  const agent = await rig.session();
  const [times, growths, idle] = [[], [], extensionPeakMiB()];
  assert.ok(idle > 0, "the extension's process was not found");
  for (const elements of [24_000, 240_000]) {
    const arrival = await agent("navigate", pageOf(elements), "--timeout", "2m");
    if (elements > 100_000) assert.match(arrival, /too large or busy for a quick view/);
    const { ref_count, truncated, text } = await agent.json("snapshot", "--timeout", "2m");
    assert.deepEqual([ref_count, truncated], [elements / 3, false]);
    // A new style sheet leaves nothing of the kept capture.
    const restyle = ["--step", "evaluate \"void document.head.append(document.createElement('style'))\""];
    times.push(await medianMs(5, () => agent("batch", ...restyle, "--step", "snapshot --timeout 2m")));
    growths.push(extensionPeakMiB() - idle);
    const [ms, mib] = [times.at(-1), growths.at(-1)].map(Math.round);
    t.diagnostic(`${elements} elements: ${ms} ms, ${mib} MiB, ${text.length} characters`);
  }
  assert.ok(times[1] < times[0] * 25, `${times.join(" ms, then ")} ms`);
  assert.ok(growths[1] < growths[0] * 25, `${growths.join(" MiB, then ")} MiB`);
});

test("past the element limit the result is partial and says so", async () => {
  const agent = await rig.session();
  await agent("navigate", pageOf(306_000), "--timeout", "2m");
  const { text, truncated } = await agent.json("snapshot", "--timeout", "2m");
  assert.ok(truncated);
  assert.match(text.slice(0, 500), /^@warning partial: .*300000 elements/m);
  assert.ok(text.includes('"Open 49000"') && !text.includes('"Open 50500"'));
});
