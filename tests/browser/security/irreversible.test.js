// Actions that cannot be undone: asking the person first, and never doing one twice.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { attachment } from "../../support/files.js";
import { startRig, until } from "../../support/index.js";
import { SettingsPage } from "../../support/person/settings.js";

const rig = await startRig();
const { bsk, person, server } = rig;

/** The page runs `script` once the test releases `signal`. */
const till = (signal, script) =>
  server.page(`<form onsubmit="report('paid'); return false"><input id=amount aria-label=Amount>
    <button id=pay><b>Pay 12</b></button></form> <button id=save onclick="report('saved')">Save</button>
    <p id=total>Total 12</p> <textarea id=chat aria-label="Send a message"></textarea>
    <script>${signal ? `fetch("${signal.url}").then(() => { ${script}; report("changed") })` : ""}</script>`);

/** Waits until the popup says `words`, and gives all that it says. */
async function asked(words) {
  await person.review();
  return until(() => person.copyAll().then((text) => text.includes(words) && text), { what: words });
}

test("--confirm does nothing until the person allows it", async (t) => {
  const agent = await rig.session(till(), "--agent", "Robin");
  await agent.fails("invalid_argument", "click", "#pay", "--confirm", " ");
  const denied = agent.start("click", "#pay", "--confirm", "Pay 12 to the <b>seed</b> shop", "--once", "pay");
  assert.match(await asked("<b>seed</b> shop"), /Robin asks before it acts.*Click “Pay 12” button\s+http/s);
  await person.deny(denied);
  assert.equal((await denied.fails("user_denied")).data.effect_state, "none");
  await agent.fails("confirmation_timeout", "reload", "--confirm", "Start again", "--timeout", "1s");
  assert.deepEqual(server.reports("paid"), []);

  const mcp = await stdioClient(rig, t);
  const pay = { session: agent.id, action: "click", target: "#pay", confirm: "Pay 12", once: "pay" };
  const call = { running: true };
  const paid = mcp.text("pointer", pay).finally(() => Object.assign(call, { running: false }));
  await person.allow(call);
  assert.match(await paid, /^click ok.*\nnote: the person allowed it/s);
  assert.match(await mcp.text("pointer", pay), /^click ok.*\nnot repeated/s);
  await server.reported("paid");
  assert.equal(server.reports("paid").length, 1);
});

test("what the person allowed must still be what is there", async () => {
  const agent = await rig.session();
  for (const [script, reason] of [
    ["pay.firstChild.textContent = 'Pay 120'", "target_changed"],
    ["total.textContent = 'Total 99'", "assertion_failed"],
  ]) {
    const [signal, changes] = [server.held(), server.reports("changed").length];
    await agent("navigate", till(signal, script));
    const call = agent.start("click", "#pay", "--confirm", reason, "--require", "text=Total 12");
    await asked(reason);
    signal.release();
    await until(() => server.reports("changed").length > changes);
    await person.allow(call);
    assert.equal((await call.fails(reason)).data.effect_state, "none");
  }
  assert.deepEqual(server.reports("paid"), []);
});

test("--once outlives a killed client, host and worker", async () => {
  const agent = await rig.session(till());
  const hostPid = async () => (await bsk.json("status")).pid;
  await agent("click", "#save", "--once", "save");
  const mishaps = {
    client: (call) => call.kill("SIGKILL"),
    host: async () => process.kill(await hostPid(), "SIGKILL"),
    worker: () => bsk.fails("worker_panicked", "crash-worker"),
  };
  for (const [key, strike] of Object.entries(mishaps)) {
    const before = server.reports("paid").length;
    // The expectation keeps the call open after the click has landed.
    const pay = ["click", "#pay", "--once", key, "--expect", "text=Thanks"];
    const call = agent.start(...pay, "--timeout", "1m");
    await until(() => server.reports("paid").length > before);
    await strike(call);
    await call.done;
    assert.equal((await agent.fails("already_attempted", ...pay)).data.effect_state, "unknown", key);
  }
  assert.equal((await agent.json("click", "#save", "--once", "save")).first_attempt, true);
  await agent.fails("invalid_argument", "click", "#pay", "--once", "save");
  assert.deepEqual([server.reports("paid").length, server.reports("saved").length], [3, 1]);

  const { steps } = JSON.parse(await agent("trace"));
  assert.equal(steps.filter((step) => step.target?.name === "Save").length, 1);

  const file = server.route("/bill", (_, response) =>
    response.writeHead(200, attachment("bill.csv")).end("12"),
  );
  const out = path.join(rig.dir, "bills/");
  const download = () => agent("download", "--url", file, "--out", out, "--once", "bill");
  assert.equal(await download(), await download());
  assert.deepEqual(await readdir(out), ["bill.csv"]);

  const [{ unknown_actions: doubts, tabs }] = (await agent.json("session", "stop")).receipts;
  assert.deepEqual(
    doubts.map((doubt) => doubt.once),
    Object.keys(mishaps),
  );
  assert.deepEqual([doubts[0].action, tabs.created, tabs.closed], ["Click “Pay 12” button", 1, 1]);
});

test("the setting asks for what looks like paying or sending, however it is set off", async () => {
  const agent = await rig.session(till());
  await agent("click", "#pay");
  await server.reported("paid");
  await new SettingsPage(person).press("risky");
  const asks = async () =>
    (await agent.run("click", "#pay", "--timeout", "2s")).stderr.includes("confirmation");
  await until(asks);
  const paid = server.reports("paid").length;

  await agent("click", "#save");
  await agent("type", "#amount", "--value", "1 2");
  const { x, y } = await agent.json("hover", "#pay");
  for (const [words, ...command] of [
    ["Press Enter in “Amount”, which sets off the “Pay 12” button", "press", "Enter"],
    ["Click “Pay 12” button", "click", "--x", x, "--y", y],
    ["Type into “Send a message”", "type", "#chat", "--value", "Hello\n"],
  ]) {
    const call = agent.start(...command);
    assert.match(await asked(words), /you chose to be asked|You denied it this before/);
    await person.deny(call);
    assert.equal((await call.fails("user_denied")).data.effect_state, "none");
  }
  assert.equal(server.reports("paid").length, paid);
  const call = agent.start("press", "Space", "#pay");
  await person.allow(call);
  await call.json();
  await until(() => server.reports("paid").length === paid + 1);

  const repeated = agent.start("press", "Enter", "#amount", "--repeat", 3);
  await asked("Press Enter in “Amount”");
  await person.allow({
    get running() {
      return server.reports("paid").length < paid + 2;
    },
  });
  await person.deny(repeated);
  assert.equal((await repeated.fails("user_denied")).data.effect_state, "committed");
  assert.equal(server.reports("paid").length, paid + 2, "one Allow is for one press");
});
