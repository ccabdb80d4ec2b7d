// Eight agents work at once, and borrow the person's tabs, while their host is killed again and again.
// The pages and the witness say what really happened. BSK_SOAK_SCALE=0.05 is a short run; BSK_SOAK_SEED picks another.

import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, startRig, until } from "../support/index.js";
import { seeded } from "../support/random.js";
import { Agent, PAGE } from "./agent.js";
import { growth, sampleMemory } from "./memory.js";

const SCALE = Number(process.env.BSK_SOAK_SCALE ?? 1);
const SEED = Number(process.env.BSK_SOAK_SEED ?? 1);
const SESSIONS = 8;
const [COMMANDS, BORROWS] = [20_000, 200].map((full) => Math.ceil(full * SCALE));
const KILLS = Number(process.env.BSK_SOAK_KILLS ?? Math.ceil(50 * SCALE));

/** The last host lives through the rest of the run, or its memory would prove nothing. */
const KILLS_END = 0.6;
const MIB = 2 ** 20;
/** For each measure: the two stretches of the run whose medians are compared, and how much it may grow. */
const FLAT = {
  host: { early: [0.65, 0.75], late: [0.9, 1], most: MIB },
  wasm: { early: [0.3, 0.5], late: [0.8, 1], most: MIB },
  worker: { early: [0.3, 0.5], late: [0.8, 1], most: 32 * MIB },
};

const rig = await startRig();
const { bsk, person, server, witness } = rig;

/** Every tab in order. A group goes by its title, since one that was all on loan has to be made again. */
async function arrangement() {
  const groups = await witness.tabGroups.query({});
  const tabs = (await witness.tabs.query({})).map(({ id, windowId, pinned, groupId }) => {
    return { id, windowId, pinned, group: groups.find((group) => group.id === groupId)?.title };
  });
  return { tabs, groups: groups.length };
}

test(`${COMMANDS} commands, ${BORROWS} borrows and ${KILLS} kills lose, double and invent nothing`, async (t) => {
  const run = { rig, page: server.page(PAGE), commands: 0, borrows: 0, kills: 0, killedAt: 0, cut: {} };
  const agents = [];
  for (let index = 0; index < SESSIONS; index++) {
    const tab = await person.openTab(`${run.page}?agent=${index}&load=lent`, { pinned: index < 2 });
    agents.push(new Agent(run, index, tab.id, seeded(SEED * 100 + index)));
  }
  const group = await witness.tabs.group({ tabIds: agents.slice(3, 6).map((agent) => agent.personsTab) });
  await witness.tabGroups.update(group, { title: "Garden" });
  const before = await arrangement();

  const stop = new AbortController();
  const reached = async (share) => {
    while (run.commands < COMMANDS * share) await sleep(10, null, { signal: stop.signal });
  };
  async function kill() {
    const random = seeded(SEED);
    for (const share of Array.from({ length: KILLS }, () => random() * KILLS_END).sort((a, b) => a - b)) {
      await reached(share);
      // The answer comes from this rig's own host, which is alive at that moment.
      const { pid } = await until(() => bsk.json("status"));
      await sleep(random() * 100);
      process.kill(pid, "SIGKILL");
      Object.assign(run, { kills: run.kills + 1, killedAt: Date.now() });
      await until(async () => (await bsk.json("status")).pid !== pid);
    }
  }
  const samples = [];
  async function watchMemory() {
    for (let step = 1; step < 100; step++) {
      await reached(step / 100);
      // A host may die between being asked and being measured.
      samples.push({ share: step / 100, ...(await until(() => sampleMemory(rig))) });
    }
  }
  const began = Date.now();
  const share = (total, index) => Math.floor((total + index) / SESSIONS);
  const work = agents.map((agent, index) =>
    agent.work(share(COMMANDS, index), share(BORROWS, index), stop.signal),
  );
  await Promise.all([...work, kill(), watchMemory()]).finally(() => stop.abort());
  const seconds = Math.round((Date.now() - began) / 1000);
  t.diagnostic(
    `seed ${SEED}: ${run.commands} commands, ${run.borrows} borrows, ${run.kills} kills in ${seconds} s`,
  );
  t.diagnostic(`calls cut short: ${JSON.stringify(run.cut)}`);
  assert.ok(run.commands >= COMMANDS && run.borrows === BORROWS && run.kills === KILLS);

  await eventually(() => agents.flatMap((agent) => agent.discrepancies()), []);
  await eventually(arrangement, before);
  assert.deepEqual(await bsk.json("session", "list"), []);
  await eventually(() => person.notifications(), []);
  assert.doesNotMatch(await bsk("logs", "-n", "100000"), /panicked/);

  const grown = Object.entries(FLAT).map(([name, limits]) => ({
    name,
    ...limits,
    ...growth(samples, name, limits),
  }));
  for (const { name, from, to } of grown)
    t.diagnostic(`${name}: ${(from / MIB).toFixed(2)} to ${(to / MIB).toFixed(2)} MiB`);
  for (const { name, from, to, most } of grown)
    assert.ok(to - from <= most, `the memory of the ${name} grew`);
});
