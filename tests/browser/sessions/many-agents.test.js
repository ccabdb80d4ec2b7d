// Sixteen sessions, over the shell and both MCP transports, click at once while another client is killed.

import assert from "node:assert/strict";
import test from "node:test";
import { ERAS, httpClient, httpServer, stdioClient } from "../../support/agent/mcp.js";
import { eventually, startRig, until } from "../../support/index.js";

const [SESSIONS, CLICKS] = [16, 100];
const numbers = (count) => Array.from({ length: count }, (_, index) => index);

const rig = await startRig();
const { server } = rig;

/** Every page has the same buttons, so a click that strayed would land, and be recorded. */
const PAGE = `<output></output>${numbers(10)
  .map((digit) => `<button id=b${digit}>${digit}</button>`)
  .join("")}
  <script>
    const log = document.querySelector("output");
    onclick = (event) => report(location.hash, (log.value += event.target.textContent));
  </script>`;

/** The buttons that a session presses, in an order that is its own. */
const plan = (index) =>
  numbers(CLICKS).map((turn) => (turn * (index + 1) + Math.floor((turn + index) / 7)) % 10);
const recorded = (name) => server.reports(`#${name}`).reduce((a, b) => (b.length > a.length ? b : a), "");

async function overMcp(mcp, url) {
  const session = await mcp.text("session", { action: "start" });
  await mcp.text("navigate", { session, url });
  return Object.assign((target) => mcp.text("pointer", { action: "click", session, target }), { session });
}

async function overShell(url) {
  const agent = await rig.session(url);
  return (target) => agent("click", target);
}

test("no click is lost, doubled or sent to another tab", async (t) => {
  const page = server.page(PAGE);
  const served = await httpServer(rig, t);
  const shared = await stdioClient(rig, t);
  const ways = [
    overShell,
    (url) => overMcp(shared, url),
    overShell,
    async (url, index) => overMcp(await httpClient(served, ERAS[index % 8 < 4 ? 0 : 1]), url),
  ];
  const clickers = [];
  for (const index of numbers(SESSIONS)) clickers.push(await ways[index % 4](`${page}#${index}`, index));
  const doomed = await stdioClient(rig, t);
  const clickDoomed = await overMcp(doomed, `${page}#doomed`);

  async function dieMidway() {
    await until(() => recorded(0).length >= CLICKS / 5, { timeout: 600_000 });
    await clickDoomed("#b0");
    for (const digit of [1, 2, 3, 4, 5, 6, 7, 8, 9]) clickDoomed(`#b${digit}`);
    await until(() => recorded("doomed").length >= 2);
    doomed.child.kill("SIGKILL");
  }
  const began = Date.now();
  const work = clickers.map(async (click, index) => {
    for (const digit of plan(index)) await click(`#b${digit}`);
  });
  await Promise.all([...work, dieMidway()]);
  t.diagnostic(`${SESSIONS * CLICKS} clicks in ${Date.now() - began} ms`);

  await eventually(
    () => numbers(SESSIONS).map(recorded),
    numbers(SESSIONS).map((index) => plan(index).join("")),
  );
  assert.equal(new Set(recorded("doomed")).size, recorded("doomed").length);
  await rig.bsk("click", "#b0", "--session", clickDoomed.session);
});
