// A check of the logs can be kept from passing on what came earlier.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

const CREATED = "POST /orders 2xx";
const BRIEFLY = ["--timeout", "700ms"];

/** A session on a page whose first order has been taken. `answer` handles the next. */
async function afterOneOrder(answer) {
  server.route("/orders", (_, response) => response.writeHead(201).end());
  const agent = await rig.session(
    server.page(`<button onclick="fetch('/orders', { method: 'POST' })">Order</button>`),
  );
  await agent("click", "button", "--expect", `response=${CREATED}`);
  server.route("/orders", (_, response) => answer(response));
  return agent;
}

/** The arguments of the `assert` in a hint, as a shell reads them. */
function commandIn({ hint }) {
  const [, words] = hint.match(/`bsk (assert .*?)`/);
  return execFileSync("sh", ["-c", `printf '%s\\n' ${words}`], { encoding: "utf8" })
    .trimEnd()
    .split("\n");
}

test("the hints of --expect and --once do not pass on an earlier response", async () => {
  const agent = await afterOneOrder((response) => response.writeHead(500).end());
  const click = ["click", "button", "--expect", `response=${CREATED}`, "--once", "second", "--timeout", "2s"];
  for (const reason of ["assertion_failed", "already_attempted"]) {
    const check = commandIn(await agent.fails(reason, ...click));
    const { data, hint } = await agent.fails("assertion_failed", ...check, ...BRIEFLY);
    assert.match(data.actual, /^500 POST/);
    assert.match(hint, /bsk network/);
  }
});

test("the hint passes once a slow response has come, whatever was logged before", async () => {
  let held;
  const agent = await afterOneOrder((response) => {
    held = response;
  });
  await agent("evaluate", "console.error('earlier')");
  const expected = ["--expect", `response=${CREATED}`, "--expect", "no_console_errors"];
  const check = commandIn(
    await agent.fails("assertion_failed", "click", "button", ...expected, "--timeout", "2s"),
  );
  await agent.fails("assertion_failed", ...check, ...BRIEFLY);
  held.writeHead(201).end();
  await agent(...check);
});

test("--since takes the numbers of network and console, in wait and over MCP too", async (t) => {
  const agent = await afterOneOrder(() => {});
  await agent("evaluate", "console.error('earlier')");
  const [network, console] = [await agent.json("network"), await agent.json("console")];
  await agent("wait", "--response", CREATED, "--since", 0);
  await agent.fails("wait_timeout", "wait", "--response", CREATED, "--since", network.next_since, ...BRIEFLY);
  await agent("assert", "--no-console-errors", "--since", console.next_since);
  await agent.fails("assertion_failed", "assert", "--no-console-errors", "--since", 0, ...BRIEFLY);
  await agent.fails("invalid_argument", "assert", "--no-console-errors", "--since", 999);
  await agent.fails("invalid_argument", "assert", "--no-console-errors", "--response", CREATED, "--since", 1);

  const client = await stdioClient(rig, t);
  const check = { action: "assert", session: agent.id, response: CREATED, timeout: "700ms" };
  await client.text("wait", { ...check, since: 0 });
  await client.fails("assertion_failed", "wait", { ...check, since: network.next_since });
});
