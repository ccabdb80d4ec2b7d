// Many steps in one call.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import test from "node:test";
import { findRef, startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

const FORM = server.page(`<input id=name aria-label=Name><input id=gift type=checkbox aria-label=Gift>
  <button id=send onclick="report('sent', [document.querySelector('#name').value, gift.checked]);
    this.insertAdjacentHTML('afterend', '<a href=#>Receipt</a>')">Send</button>`);
const STEPS = [
  "# Order",
  "bsk fill #name --value 'Red kalé'",
  "",
  "check --label Gift",
  "click #send # once",
];

test("a file as Windows saves it runs, with a line for each step and the refs to go on", async () => {
  const agent = await rig.session(FORM);
  await writeFile(`${rig.dir}/steps.txt`, `\ufeff${STEPS.join("\r\n")}\r\n`, "utf16le");
  const output = await rig.bsk("batch", "steps.txt", "--session", agent.id);
  assert.match(output, /^2: fill ok.*\n4: check ok.*\n5: click ok.*\n( {2}.*\n)+batch ok steps=3$/);
  findRef(output, "link", "Receipt");
  await server.reported("sent", ["Red kalé", true]);
});

test("it stops at the first failure, with that step's exit code", async () => {
  const agent = await rig.session(FORM);
  const steps = ["check #gift", ["wait", "--text", "Never", "--timeout", "100ms"], "click #send"];
  const piped = agent.with({ input: JSON.stringify(steps) });
  const { code, stdout } = await piped.run("batch");
  assert.equal(code, 4);
  assert.match(
    stdout,
    /^1: check ok.*\n2: wait error: [\s\S]*\nbatch stopped at 2: 1 ok, 1 failed, 1 not run$/,
  );
  const { steps: ran, failed } = JSON.parse((await piped.run("batch", "--json")).stdout);
  assert.deepEqual([ran.length, failed.line, failed.reason], [1, 2, "wait_timeout"]);
  assert.deepEqual(server.reports("sent"), []);
});

test("a bad step is named by its line before anything runs", async () => {
  const agent = await rig.session(FORM);
  for (const bad of [
    "clik e1",
    "fill e1",
    "type --value it's",
    "batch",
    "mcp",
    "fill e1 --value-file -",
    "click",
  ]) {
    const piped = agent.with({ input: `click #send\n\n${bad}\n` });
    const error = await piped.fails(bad === "click" ? "missing_target" : "invalid_argument", "batch");
    assert.match(error.message, /^line 3: /);
    assert.equal(error.data.effect_state, "none");
  }
  assert.deepEqual(server.reports("sent"), []);
});

test("the batch's session and tab apply to each step, ahead of the variable", async () => {
  const [agent, other] = [await rig.session(FORM), await rig.session()];
  const { tab_id } = await agent.json("observe");
  await agent("tab", "create");
  await other(
    "batch",
    "--session",
    agent.id,
    "--tab-id",
    tab_id,
    "--step",
    "tab list",
    "--step",
    "click #send",
  );
  await server.reported("sent", ["", false]);
});
