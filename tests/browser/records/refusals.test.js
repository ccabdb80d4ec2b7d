// Input that cannot be used is refused at once, in the caller's format. None of this needs a browser.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { httpClient, httpServer } from "../../support/agent/mcp.js";
import { BSK } from "../../support/bsk.js";
import { startRig } from "../../support/index.js";

const rig = await startRig({ browser: false });
const bsk = rig.bsk.with({ env: { BSK_BROWSER_WAIT_MS: "1", BSK_SESSION: "none" } });

test("a mistake in the command line is JSON if that was asked for", async () => {
  for (const words of ["observe --bogus", "clik e1", "tab", "tab select x", "doctor --fixx", ""]) {
    const args = words.split(" ").filter(Boolean);
    assert.equal((await bsk.fails("invalid_argument", ...args)).exit_code, 1);
    assert.equal(JSON.parse((await bsk.run(...args, "--json")).stdout).exit_code, 1);
    const plain = await bsk.run(...args);
    assert.deepEqual([plain.code, plain.stdout], [1, ""]);
  }
  assert.match((await bsk.fails("invalid_argument", "observe", "--interactiv")).hint, /--interactive/);
  assert.match(await bsk("observe", "--json", "--help"), /Usage/);
});

const rpc = (fields) => JSON.stringify({ jsonrpc: "2.0", ...fields });
const callWith = (id, text) =>
  rpc({ method: "tools/call", params: { name: "NAME" }, id }).replace("NAME", text);

test("an MCP line that cannot be read gets an error, and the server goes on", async () => {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  const lines = [
    "hello",
    rpc({ id: 1, method: "initialize", params }),
    rpc({ method: "notifications/initialized" }),
    "",
    callWith(2, "\\ud800"),
    callWith(3, "\xff"),
    rpc({ id: 4, method: "ping", params: { filler: "x".repeat(17 * 2 ** 20) } }),
    rpc({ id: 5, method: "ping" }),
  ];
  const printed = await bsk.with({ input: Buffer.from(`${lines.join("\n")}\n`, "latin1") })("mcp");
  const replies = printed.split("\n").map(JSON.parse);
  assert.deepEqual(replies.map(({ id, error }) => `${id} ${error?.code ?? "ok"}`).sort(), [
    "1 ok",
    "2 -32700",
    "3 -32700",
    "4 -32600",
    "5 ok",
    "null -32700",
  ]);
});

test("so does such a body over HTTP", async (t) => {
  const server = await httpServer(rig, t);
  const mcp = await httpClient(server);
  const response = await fetch(server.url, {
    method: "POST",
    headers: mcp.headers,
    body: callWith(7, "\\ud800"),
  });
  const { id, error } = await response.json();
  assert.deepEqual([response.status, id, error.code], [400, 7, -32700]);
  assert.ok((await mcp.request("tools/list")).tools.length);
});

test("a failed write keeps the tokens, and the files of an agent's set-up", async () => {
  const [settings, skill] = [".cursor/mcp.json", ".claude/skills/lendtab/SKILL.md"].map((name) =>
    path.join(rig.env.HOME, name),
  );
  for (const file of [settings, skill]) {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, "{}");
  }
  await bsk("mcp", "token", "add", "first");
  const files = [settings, skill, path.join(rig.env.BSK_HOME, "secrets/mcp-tokens.json")];
  const contents = () => files.map((file) => readFileSync(file, "utf8"));
  const before = contents();
  const limited = bsk.with({ command: ["prlimit", "--fsize=10", BSK] });
  for (const command of [
    "mcp token add second",
    "install-mcp --client cursor",
    "install-skill --harness claude-code --force",
  ]) {
    const { code, stdout, stderr } = await limited.run(...command.split(" "));
    assert.ok(code > 0 && /too large/.test(stdout + stderr), `${command}: ${stdout}${stderr}`);
    assert.deepEqual(contents(), before);
  }
});

test("a huge file is refused or read, in a gigabyte of memory", async () => {
  const limited = bsk.with({ command: ["prlimit", "--as=1024000000", BSK] });
  const many = (item) => `${item},`.repeat(30e6 / (item.length + 1)) + item;
  const trace = (steps) => `{"version":1,"steps":[${steps}]}`;
  const clicks = trace(many('{"op":"click"}'));
  for (const [content, reason, ...command] of [
    [clicks, "invalid_argument", "replay"],
    [trace(`{"op":"assert","contract":[${many("0")}]}`), "invalid_argument", "replay"],
    [trace(`{"op":"evaluate","value":"${"x".repeat(30e6)}"}`), "no_browser", "replay"],
    [
      `{"kind":"lendtab-session","version":1,"tabs":[],"trace":${clicks}}`,
      "invalid_argument",
      "session",
      "import",
    ],
    [
      `{"kind":"lendtab-memory","version":1,"flows":[{"a":[${many('{"a":0}')}]}]}`,
      "invalid_argument",
      "memory",
      "import",
    ],
    [clicks, "invalid_argument", "batch"],
    [clicks, "invalid_argument", "fill", "e1", "--value-file"],
  ]) {
    writeFileSync(path.join(rig.dir, "huge.json"), content);
    const { message } = await limited.fails(reason, ...command, "huge.json");
    if (reason === "invalid_argument") assert.match(message, /limit|at most/);
  }
});
