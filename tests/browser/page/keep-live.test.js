import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { countColour, eventually, measure, needs, pixel, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server, person, witness, bsk } = rig;

/** Our icon has this colour too, but far less of it. */
const ALLOW_BUTTON = "#5b3fd9";
const PAGE = `<title>Orders</title><body style="background:white"><h1>Orders</h1>`;

/** Paints the page and checks the very next picture. A stream's colours are not exact. */
async function assertFresh(agent, colour) {
  const size = JSON.parse(
    await agent("evaluate", `document.body.style.background = "${colour}"; [innerWidth, innerHeight]`),
  );
  const file = await agent("screenshot", "--exact");
  const { width, height } = await measure(file);
  assert.deepEqual([width, height], size);
  for (const seen of [await pixel(file, 0, 0), await pixel(file, width - 1, height - 1)]) {
    const channels = (hex) => hex.match(/\w\w/g).map((pair) => Number.parseInt(pair, 16) > 127);
    assert.deepEqual(channels(seen), channels(colour), `${seen} for ${colour}`);
  }
}

async function minimise(windowId) {
  await until(
    async () => (await witness.windows.update(windowId, { state: "minimized" })).state === "minimized",
  );
}

/** Presses the key until the session's tab is on that rung or off it. */
async function toggleInPopup(agent, wanted) {
  const isLive = async () => (await agent.json("evaluate", "0")).rung === 3;
  await person.focus(agent.windowId);
  await person.openPopup();
  await until(async () => {
    await person.press("alt+k");
    return until(async () => (await isLive()) === wanted, { timeout: 4000 }).catch(() => false);
  });
  await person.closePopup();
}

/** Ticks the option, and any others, once the request is drawn, and allows it. */
async function allowLive(call, ...otherKeys) {
  await person.review();
  const file = path.join(rig.dir, "screen.png");
  await until(() => person.screenshot(file).then(async () => (await countColour(file, ALLOW_BUTTON)) > 3000));
  await person.press("alt+k", ...otherKeys);
  await person.allow(call);
}

test(
  "one key keeps a tab live: covered, minimised, across sites and a worker restart",
  needs("tab capture"),
  async () => {
    const agent = await rig.session(server.page(PAGE));
    await toggleInPopup(agent, true);
    await person.cover();
    await assertFresh(agent, "#ff0000");
    await minimise(agent.windowId);
    await assertFresh(agent, "#00ff00");
    await assertFresh(agent, "#0000ff");
    await agent("navigate", server.otherSite(server.page(PAGE)));
    await bsk.fails("worker_panicked", "crash-worker");
    await assertFresh(agent, "#ffff00");
    assert.equal((await agent.json("evaluate", "0")).liveness, "live");

    await toggleInPopup(agent, false);
    await minimise(agent.windowId);
    await until(async () => (await agent.json("observe")).rung === 2);
    await agent.fails("window_hidden", "screenshot", "--exact");
  },
);

test("a tab is lent live, and the stream ends with the loan", needs("tab capture"), async () => {
  const watched = `${PAGE}<script>document.onvisibilitychange = () => report("hidden", document.hidden)</script>`;
  const tab = await person.openTab(server.page(watched));
  const agent = await rig.session();
  const call = agent.start(
    "tab",
    "borrow",
    tab.id,
    "--scripts",
    "--reason",
    "Check the layout of the orders page",
  );
  await allowLive(call, "alt+s");
  await call.json();
  await until(async () => (await agent.json("evaluate", "0")).rung === 3);
  await eventually(() => person.focusedWindow(), person.windowId);
  await minimise(agent.windowId);
  await assertFresh(agent, "#ff00ff");

  await agent("tab", "return", tab.id);
  await witness.tabs.update(tab.id, { active: true });
  server.reset();
  await witness.tabs.update(person.firstTabId, { active: true });
  await server.reported("hidden", true);
});
