// Very large pages. The times are reported for docs/observe.md; only their growth is checked.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../harness/index.js";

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

test("ten times the elements take about ten times as long", async (t) => {
  const agent = await rig.session();
  const times = [];
  for (const elements of [24_000, 240_000]) {
    await agent("navigate", pageOf(elements), "--timeout", "2m");
    const { ref_count, truncated, text } = await agent.json("snapshot", "--timeout", "2m");
    assert.deepEqual([ref_count, truncated], [elements / 3, false]);
    times.push(await medianMs(5, () => agent("snapshot", "--timeout", "2m")));
    t.diagnostic(`${elements} elements: ${Math.round(times.at(-1))} ms, ${text.length} characters`);
  }
  assert.ok(times[1] < times[0] * 25, `${times.join(" ms, then ")} ms`);
});

test("past the element limit the result is partial and says so", async () => {
  const agent = await rig.session();
  await agent("navigate", pageOf(306_000), "--timeout", "2m");
  const { text, truncated } = await agent.json("snapshot", "--timeout", "2m");
  assert.ok(truncated);
  assert.match(text.slice(0, 500), /^@warning partial: .*300000 elements/m);
  assert.ok(text.includes('"Open 49000"') && !text.includes('"Open 50500"'));
});
