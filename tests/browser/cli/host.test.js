// The host that the browser really started. cli/tests covers it against a scripted extension.

import assert from "node:assert/strict";
import { readdir, readFile, readlink, stat } from "node:fs/promises";
import { connect } from "node:net";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import test from "node:test";
import { isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, server, witness } = rig;
const host = await bsk.json("status");

const header = (length) => Buffer.from(Uint32Array.of(length).buffer);
const frame = (text) => Buffer.concat([header(Buffer.byteLength(text)), Buffer.from(text)]);
const hello = (protocol) => frame(JSON.stringify({ hello: { protocol, product: "0.0.0" } }));

/** Sends bytes that the host should refuse, and returns its reason. */
async function refusal(bytes) {
  const socket = connect(host.sock_path);
  socket.write(bytes);
  return JSON.parse((await buffer(socket)).subarray(4)).refused;
}

test("the socket is its owner's alone, and the host has no network socket", async () => {
  assert.equal((await stat(host.sock_path)).mode & 0o777, 0o600);
  assert.equal((await stat(path.dirname(host.sock_path))).mode & 0o777, 0o700);
  const proc = `/proc/${host.pid}`;
  const links = await Promise.all(
    (await readdir(`${proc}/fd`)).map((fd) => readlink(`${proc}/fd/${fd}`).catch(() => "")),
  );
  const inodes = links.flatMap((link) => link.match(/^socket:\[(\d+)\]$/)?.[1] ?? []);
  assert.ok(inodes.length > 0);
  const local = (await readFile(`${proc}/net/unix`, "utf8")).split(/\s+/);
  assert.deepEqual(
    inodes.filter((inode) => !local.includes(inode)),
    [],
  );
});

test("another extension cannot start the host", async () => {
  await assert.rejects(
    witness.runtime.sendNativeMessage("dev.lendtab.host", {}),
    isFirefox ? /No such native application/ : /forbidden/,
  );
});

test("bad frames and other versions get their reason, and the host carries on", async () => {
  assert.equal((await refusal(frame("{"))).reason, "malformed_frame");
  assert.equal((await refusal(header(2 ** 31))).reason, "frame_too_large");
  assert.equal((await refusal(hello(host.protocol_version - 1))).data.update, "bsk");
  assert.equal((await refusal(hello(host.protocol_version + 1))).data.update, "host");
  assert.equal((await bsk.json("status")).pid, host.pid);
});

test("many clients at once each get their own answer", async () => {
  const agent = await rig.session();
  const tabs = Array.from({ length: 30 }, (_, index) => 900_000 + index);
  const errors = await Promise.all(tabs.map((tab) => agent.fails("tab_not_found", "tab", "borrow", tab)));
  assert.deepEqual(
    errors.map((error) => Number(error.message.match(/\d{6}/))),
    tabs,
  );
});

test("a call and a reply over the browser's frame cap arrive whole", async () => {
  const agent = await rig.session(
    server.page(`<input oninput="report('length', value.length)"><p hidden>${"é".repeat(1_500_000)}</p>`),
  );
  const text = '"é'.repeat(300_000);
  await agent.with({ input: text })("fill", "input", "--value-file", "-", "--timeout", "2m");
  await server.reported("length", text.length);
  const { html } = await agent.json("get-html", "p", "--max-bytes", 4_000_000);
  assert.equal(html.match(/é+/)[0].length, 1_500_000);
  assert.equal((await bsk.json("status")).pid, host.pid);
});

test("the call of a client that is killed stops holding its tab", async () => {
  const agent = await rig.session();
  const page = server.held();
  const call = agent.start("navigate", page.url, "--timeout", "10m");
  await page.requested();
  await call.kill();
  await until(async () => /cancelled/.test(await bsk("logs")));
  await agent("navigate", server.page("<h1>Next</h1>"));
});

test("the log never holds what was typed", async () => {
  const agent = await rig.session(server.page(`<input type="password">`));
  await agent("fill", "input", "--value", "correct-horse");
  const log = await bsk("logs");
  assert.match(log, /listening/);
  assert.doesNotMatch(log, /correct-horse/);
});
