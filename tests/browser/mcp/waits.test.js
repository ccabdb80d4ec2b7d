// Calls that take longer than an MCP client will wait.

import assert from "node:assert/strict";
import test from "node:test";
import { allowed, stdioClient } from "../../support/agent/mcp.js";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();
const { person, server } = rig;

const impatient = (t, limit = "500ms") => stdioClient(rig, t, { args: ["--answer-within", limit] });

/** Repeats a call, as a model is told to, until it is no longer waiting. */
const resumed = (mcp, name, args) =>
  until(async () => {
    const { content } = await mcp.call(name, args);
    return !content[0].text.includes("reason=still_waiting") && content[0].text;
  });

test("a borrow keeps its one prompt, and the answer that came between two calls", async (t) => {
  const tab = await person.openTab(server.page("<h1>Lent</h1>"));
  const [agent, mcp] = [await rig.session(), await impatient(t)];
  const borrow = { session: agent.id, tab: tab.id };
  for (const _ of [1, 2]) await mcp.fails("still_waiting", "tab_borrow", borrow);
  await allowed(
    person,
    until(async () => (await rig.witness.tabs.get(tab.id)).windowId === agent.windowId),
  );
  assert.match(await resumed(mcp, "tab_borrow", borrow), /^borrowed/);
});

test("a request for help stays up across calls, until it is met", async (t) => {
  const done = server.held("Signed in");
  const page = `<body><script>fetch("${done.url}").then((it) => it.text()).then((text) => document.body.append(text))</script>`;
  const [agent, mcp] = [await rig.session(server.page(page)), await impatient(t)];
  const criteria = JSON.stringify({ any: [{ text_exists: "Signed in" }] });
  const help = {
    action: "request_help",
    session: agent.id,
    prompt: "Sign in",
    completion_criteria: criteria,
  };
  await mcp.fails("still_waiting", "person", help);
  await person.review();
  done.release();
  assert.match(await resumed(mcp, "person", help), /outcome=completed/);
});

test("a wait sends progress, keeps its own deadline, and gives way to another call", async (t) => {
  const [agent, mcp] = [await rig.session(server.page("<h1>Quiet</h1>")), await impatient(t, "4500ms")];
  const wait = { session: agent.id, text: "Never", timeout: "6s" };
  const { content } = await mcp.call("wait", wait, { progressToken: "p" });
  assert.match(content[0].text, /reason=still_waiting/);
  const [first, second] = mcp.notifications.map((it) => it.params);
  assert.ok(first.progressToken === "p" && second.progress > first.progress);
  assert.match(await resumed(mcp, "wait", wait), /reason=wait_timeout/);

  const hasty = await impatient(t);
  await hasty.fails("still_waiting", "wait", { ...wait, timeout: "10m" });
  assert.match(await resumed(hasty, "observe", { session: agent.id }), /Quiet/);
  await hasty.fails("still_waiting", "person", { action: "inbox", session: agent.id, wait: true });
});

test("a batch runs once however often it is awaited, and its end is told even if it is not", async (t) => {
  const agent = await rig.session(server.page(`<button onclick="report('clicked')">Go</button>`));
  const mcp = await impatient(t);
  const batch = { session: agent.id, steps: ["click button", "wait-ms 1500"] };
  await mcp.fails("still_waiting", "batch", batch);
  assert.match(await resumed(mcp, "batch", batch), /batch ok steps=2/);
  assert.equal(server.reports("clicked").length, 1);

  await mcp.fails("still_waiting", "batch", batch);
  const listed = async () => JSON.stringify(await mcp.call("tab_list", { session: agent.id }));
  await until(async () => /The earlier batch has ended.*batch ok/.test(await listed()));
  assert.equal(server.reports("clicked").length, 2);
});
