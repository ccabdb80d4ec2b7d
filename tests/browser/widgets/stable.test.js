// wait --stable ends when what it watches has stopped changing.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

/** The reply comes a word at a time, and takes longer than an action waits. */
const chat = (extra = "") =>
  server.page(`<button onclick="stream(30)">Ask</button><p id=reply role=log>Reply:</p>${extra}
    <script>function stream(left) {
      reply.append(left ? " word" : " end.");
      if (left) setTimeout(stream, 100, left - 1);
    }</script>`);
const CLOCK = `<p id=clock></p><script>setInterval(() => { clock.textContent = "Tick " + Date.now() }, 100)</script>`;

test("it waits out a streamed reply, in a batch and in its replay", async () => {
  const agent = await rig.session(chat());
  const steps = ["click button", "wait --stable 1s", "wait --role log --stable 200ms", "read"];
  assert.match(await agent.with({ input: steps.join("\n") })("batch"), /word end\./);
  await agent("trace", "--out", "chat.json");
  const trace = JSON.parse(await readFile(path.join(rig.dir, "chat.json"), "utf8"));
  assert.deepEqual(
    trace.steps.flatMap(({ options }) => options?.stable ?? []),
    [1000, 200],
  );
  const other = await rig.session();
  await other("replay", "chat.json");
  assert.match(await other("read"), /word end\./);
});

test("a target keeps a clock out of it, and a timeout quotes what kept changing", async (t) => {
  const agent = await rig.session(chat(CLOCK));
  const { message } = await agent.fails("wait_timeout", "wait", "--stable", "1s", "--timeout", "2s");
  assert.match(message, /never stayed the same for 1s; the last line to change ends "Tick \d+"/);
  await agent("click", "button");
  await agent("wait", "#reply", "--stable", "1s");
  assert.match(await agent("read"), /word end\./);
  const client = await stdioClient(rig, t);
  const session = await client.text("session", { action: "start" });
  await client.text("navigate", { session, url: chat() });
  assert.match(await client.text("wait", { session, stable: "200ms" }), /did not change during the wait/);
});

test("what is busy is not stable, other conditions still count, and a length must fit the timeout", async () => {
  const agent = await rig.session(chat("<p aria-busy=true>Thinking</p>"));
  const briefly = ["--stable", "200ms", "--timeout", "1s"];
  assert.match((await agent.fails("wait_timeout", "wait", ...briefly)).message, /marks it as busy/);
  assert.match(
    (await agent.fails("wait_timeout", "wait", "#reply", "--text", "end.", ...briefly)).message,
    /still not so/,
  );
  for (const length of ["0", "30s"]) await agent.fails("invalid_argument", "wait", "--stable", length);
});
