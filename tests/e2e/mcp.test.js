// `bsk mcp`, spoken to as an MCP client would.

import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import test from "node:test";
import { BSK } from "../harness/bsk.js";
import { findRef, startRig, until } from "../harness/index.js";
import { end, launch } from "../harness/processes.js";

const rig = await startRig();
const { bsk, person, server } = rig;

/** Starts a server for this test and shakes hands with it. */
async function connect(t, env) {
  const child = launch(BSK, ["mcp"], { env: { ...rig.env, ...env }, stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => end(child));
  const waiting = new Map();
  createInterface(child.stdout).on("line", (line) => {
    const message = JSON.parse(line);
    waiting.get(message.id)?.(message.result ?? message);
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  function request(method, params) {
    const id = waiting.size + 1;
    send({ id, method, params });
    const cancel = () => send({ method: "notifications/cancelled", params: { requestId: id } });
    return Object.assign(new Promise((resolve) => waiting.set(id, resolve)), { cancel });
  }
  const call = (name, args) => request("tools/call", { name, arguments: args });
  async function text(name, args) {
    const { content, isError } = await call(name, args);
    assert.ok(!isError, content[0].text);
    return content[0].text;
  }
  const clientInfo = { name: "test-client", version: "1" };
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  return { child, request, call, text };
}

test("with no browser it lists its tools, explains a failed call and exits with its input", async (t) => {
  const mcp = await connect(t, { BSK_HOME: path.join(rig.dir, "empty"), BSK_BROWSER_WAIT_MS: "0" });
  const { tools } = await mcp.request("tools/list");
  assert.equal(tools.find((tool) => tool.name === "observe").annotations.readOnlyHint, true);
  const { isError, content } = await mcp.call("session", { action: "start" });
  assert.equal(isError, true);
  assert.match(content[0].text, /^error: no browser.*\nhint: .*bsk install/);
  assert.match((await mcp.call("fly", {})).error.message, /no tool/);
  mcp.child.stdin.end();
  assert.deepEqual(await once(mcp.child, "exit"), [0, null]);
});

test("borrow, observe, fill, click and return", async (t) => {
  const tab = await person.openTab(
    server.page(
      `<input aria-label="Note" id="note"><button onclick="report('saved', note.value)">Save</button>`,
    ),
  );
  const mcp = await connect(t);
  const session = await mcp.text("session", { action: "start" });
  assert.match(await mcp.text("tab_list", { session, scope: "user" }), new RegExp(`^${tab.id} +user`, "m"));
  const borrowing = { running: true };
  const borrowed = mcp.text("tab_borrow", { session, tab: tab.id }).finally(() => {
    borrowing.running = false;
  });
  await person.allow(borrowing);
  assert.match(await borrowed, /^borrowed/);

  const page = await mcp.text("observe", { session });
  await mcp.text("input", { action: "fill", session, target: findRef(page, "textbox"), value: "--json" });
  await mcp.text("pointer", { action: "click", session, target: findRef(page, "button", "Save") });
  await server.reported("saved", "--json");
  assert.match(await mcp.text("tab", { action: "return", session, tab: tab.id }), /^returned/);
  assert.equal(await mcp.text("session", { action: "stop", session }), `stopped ${session}`);
});

test("a screenshot is an image block", async (t) => {
  const agent = await rig.session(server.page(`<h1 style="height:2400px">Picture</h1>`));
  const mcp = await connect(t);
  const { content, structuredContent } = await mcp.call("screenshot", { session: agent.id, full_page: true });
  assert.deepEqual([content.map((block) => block.type), structuredContent], [["text", "image"], undefined]);
  assert.match(content[0].text, /x1999 scale=0\.8/);
  assert.equal(content[1].mimeType, "image/png");
  assert.equal(Buffer.from(content[1].data, "base64").toString("latin1", 1, 4), "PNG");
});

test("a batch takes its steps as a list, and gives their pictures", async (t) => {
  const agent = await rig.session(server.page(`<textarea onchange="report('text', this.value)"></textarea>`));
  const mcp = await connect(t);
  const steps = ["fill textarea --value 'two\nlines'", "screenshot"];
  const { content } = await mcp.call("batch", { session: agent.id, steps });
  assert.match(content[0].text, /batch ok steps=2$/);
  assert.equal(content[1].type, "image");
  await server.reported("text", "two\nlines");
});

test("standard input is not a file to read", async (t) => {
  const mcp = await connect(t);
  for (const file of ["-", "/dev/stdin"]) {
    const { content } = await mcp.call("input", {
      action: "fill",
      session: "abcd",
      target: "e1",
      value_file: file,
    });
    assert.match(content[0].text, /not an ordinary file/);
  }
});

test("cancelling a call frees its tab", async (t) => {
  const agent = await rig.session();
  const mcp = await connect(t);
  const page = server.held();
  const call = mcp.call("navigate", { session: agent.id, url: page.url, timeout: "10m" });
  await page.requested();
  call.cancel();
  await until(async () => /cancelled/.test(await bsk("logs")));
  await mcp.text("navigate", { session: agent.id, url: server.page("<h1>Next</h1>") });
});

test("the same server finds a restarted host", async (t) => {
  const agent = await rig.session(server.page("<h1>Still here</h1>"));
  const mcp = await connect(t);
  const pid = Number((await mcp.text("status", {})).match(/^pid +(\d+)/m)[1]);
  process.kill(pid, "SIGKILL");
  assert.match(await mcp.text("observe", { session: agent.id }), /Still here/);
});
