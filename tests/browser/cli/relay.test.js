// Agents that are not beside the browser: behind ssh, or in a sandbox.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { BSK } from "../../support/bsk.js";
import { attachment, SEND_FILES, sha256, takeUploads } from "../../support/files.js";
import { measure, startRig, until } from "../../support/index.js";
import { output } from "../../support/system/processes.js";
import { startSshd } from "../../support/system/sshd.js";

const rig = await startRig();
const { bsk, server } = rig;
takeUploads(server);

const ssh = await startSshd(rig);
const away = path.join(rig.dir, "away");
await mkdir(away);
const pidFile = path.join(away, "relay.pid");

const elsewhere = (relay) => ({ BSK_RELAY: relay, BSK_HOME: path.join(away, "no-home") });
const through = (relay) => bsk.with({ cwd: away, env: elsewhere(relay) });
const RELAY = `${ssh} 'echo $$ > ${pidFile}; exec ${BSK} relay'`;
const remote = through(RELAY);

async function killRelay() {
  const pid = (await readFile(pidFile, "utf8")).trim();
  // An empty file reads as 0, and killing 0 or less ends a whole process group.
  assert.match(pid, /^[1-9]\d*$/, `${pidFile} must hold the relay's process id`);
  process.kill(Number(pid), "SIGKILL");
}

test("commands and files go through ssh, and the files are the agent's", async () => {
  const content = randomBytes(2_000_000);
  await writeFile(path.join(away, "seeds.bin"), content);
  const file = server.route("/seeds", (_, response) =>
    response.writeHead(200, attachment("a.csv")).end(content),
  );
  const agent = remote.with({ env: { BSK_SESSION: await remote("session", "start") } });
  await agent("navigate", server.page(`${SEND_FILES}<input type=file onchange="send('sent', files)">`));
  await agent("upload", "input", "--file", "seeds.bin");
  await server.reported("sent", ([sent]) => sent.sha256 === sha256(content));
  await agent("download", "--url", file, "--out", "back.bin");
  assert.equal(sha256(await readFile(path.join(away, "back.bin"))), sha256(content));
  await agent("screenshot", "--out", "page.png");
  assert.ok(await measure(path.join(away, "page.png")));
  await agent.fails("ref_not_found", "click", "e999");
  assert.match(await agent("logs"), /listening/);
});

test("a relay that cannot serve says why, and that nothing was done", async () => {
  for (const [relay, message] of [
    ["'unclosed", /check its quotes/],
    [path.join(away, "absent"), /cannot start the relay/],
    [`${ssh} ${away}/absent relay`, /127.*absent/],
    [`${ssh} 'echo Welcome home; ${BSK} relay'`, /printed "Welcome home"/],
  ]) {
    const error = await through(relay).fails("relay_failed", "click", "e1", "--session", "abcd");
    assert.match(error.message, message);
    assert.equal(error.data.effect_state, "none");
  }
});

test("when the relay dies, an action's effect is unknown, and the next call starts another", async (t) => {
  const mcp = await stdioClient(rig, t, { env: elsewhere(RELAY) });
  const session = await mcp.text("session", { action: "start" });
  const page = server.held();
  const lost = mcp.fails("connection_lost", "navigate", { session, url: page.url, timeout: "10m" });
  await page.requested();
  await killRelay();
  assert.match(await lost, /the relay ended[^$]*effect_state=unknown/);

  const another = server.held();
  const call = mcp.call("navigate", { session, url: another.url, timeout: "10m" });
  await another.requested();
  call.cancel();
  await mcp.text("navigate", { session, url: server.page("<h1>Back</h1>") });
  mcp.child.stdin.end();
  await until(async () => (await bsk.json("session", "list")).length === 0);
});

test("a sandbox that denies the socket is named, with its setting", async () => {
  const sandbox = path.join(import.meta.dirname, "../../support/system/deny-connect.py");
  const python = await output("python3", ["-c", "import sys; print(sys.executable)"]);
  for (const [env, hint] of [
    [{ CODEX_SANDBOX_NETWORK_DISABLED: "1" }, /Codex.*network_access/],
    [{ CLAUDECODE: "1" }, /Claude Code.*excludedCommands/],
    [{}, /allow this socket/],
  ]) {
    const options = { env: { ...env, BSK_HOME: rig.env.BSK_HOME } };
    const run = output(python, [sandbox, BSK, "--json", "session", "start"], options);
    const error = JSON.parse(await run.catch((failure) => failure.stdout));
    assert.deepEqual(error.data, { reason: "socket_denied", effect_state: "none" });
    assert.match(error.hint, hint);
    assert.match(error.hint, /`bsk mcp`/);
  }
});

test("one relay reaches every browser", async () => {
  const second = await rig.addBrowser();
  await remote.fails("several_browsers", "session", "start");
  const started = await remote.json("session", "start", "--browser", second.id);
  assert.equal(started.browser_instance_id, second.id);
  await remote("navigate", server.page("<h1>Second</h1>"), "--session", started.session_id);
  assert.deepEqual((await remote.json("session", "stop", "--all")).stopped, [started.session_id]);
});
