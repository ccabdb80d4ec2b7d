// Each mistake gets its own reason and a next step, and takes nothing down.

import assert from "node:assert/strict";
import { readdir, readFile, readlink, stat } from "node:fs/promises";
import { connect } from "node:net";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import test, { afterEach } from "node:test";
import { EXTENSION_ID, freePort, isFirefox, startRig } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;
const host = await bsk.json("status");

const FORM = server.page(`<title>Form</title><h1>Form</h1><select><option>a<option>b</select>
  <button>Save</button><button>Save draft</button><button id="ghost" hidden>Ghost</button>
  <script>onclick = () => report("clicked")</script>`);

afterEach(async () => {
  assert.equal((await bsk.json("status")).pid, host.pid, "the host or the worker went down");
});

test("no browser", async () => {
  const alone = bsk.with({ env: { BSK_HOME: path.join(rig.dir, "empty"), BSK_BROWSER_WAIT_MS: "100" } });
  const error = await alone.fails("no_browser", "session", "start", "--timeout", "300ms");
  assert.deepEqual([error.code, error.exit_code], ["no_browser_connected", 1]);
  assert.match(error.hint, /bsk install/);
});

test("an unknown session, or none", async () => {
  assert.match((await bsk.fails("session_not_found", "observe", "--session", "nope")).hint, /session list/);
  assert.match((await bsk.fails("session_required", "observe")).hint, /session start/);
  assert.notEqual((await bsk.run("session", "stop", "nope")).code, 0);
});

test("a plain error goes to standard error, with its hint", async () => {
  const { code, stdout, stderr } = await bsk.run("observe", "--session", "nope");
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /^error: .*nope.*\nhint: .+\ndetails: reason=session_not_found/);
});

test("an unknown tab", async () => {
  const agent = await rig.session();
  await agent.fails("tab_not_found", "observe", "--tab-id", 7);
  await agent.fails("tab_not_found", "tab", "borrow", 7);
});

test("a stale ref hits nothing on the new page", async () => {
  const agent = await rig.session(FORM);
  const save = await agent.ref("button", "Save");
  await agent("reload");
  await agent("observe");
  for (const ref of [save, "e99999"]) {
    const error = await agent.fails("ref_not_found", "click", ref);
    assert.match(error.hint, /observe/);
    assert.equal(error.data.effect_state, "none");
  }
  assert.deepEqual(server.reports("clicked"), []);
});

test("a missing target hints at quoting", async () => {
  const agent = await rig.session(FORM);
  assert.match((await agent.fails("missing_target", "click")).hint, /PowerShell.*'@e16'/);
});

test("a bad, absent, ambiguous or hidden selector", async () => {
  const agent = await rig.session(FORM);
  await agent.fails("invalid_selector", "click", "button[");
  await agent.fails("selector_not_found", "click", "#nothing", "--timeout", "2s");
  await agent.fails("element_not_visible", "click", "#ghost", "--timeout", "2s");
  assert.match((await agent.fails("ambiguous_target", "click", "button")).message, /e\d+.*Save draft/s);
  assert.deepEqual(server.reports("clicked"), []);
});

test("the wrong kind of target, option or key", async () => {
  const agent = await rig.session(FORM);
  await agent.fails("target_not_fillable", "fill", "h1", "--value", "x");
  await agent.fails("target_not_select", "select", "h1", "--value", "a");
  await agent.fails("option_not_found", "select", "select", "--value", "z");
  await agent.fails("single_select_value_count", "select", "select", "--value", "a", "--value", "b");
  await agent.fails("invalid_key", "press", "NoSuchKey");
});

test("a refused connection, whose error page cannot be scripted but can be left", async () => {
  const port = await freePort();
  const agent = await rig.session();
  assert.equal((await agent.fails("connection_refused", "navigate", `127.0.0.1:${port}`)).exit_code, 3);
  assert.match((await agent.fails("page_not_scriptable", "observe")).hint, /navigate/);
  await agent("navigate", FORM);
  assert.match(await agent("observe"), /Save draft/);
});

test("a browser page cannot be borrowed, nor read when the person opens it in a held tab", async () => {
  const agent = await rig.session();
  // Firefox lets an extension open none of its other pages.
  const page = isFirefox ? `view-source:${FORM}` : "chrome://version/";
  const tab = await person.openTab(page);
  await agent.fails("restricted_tab_url", "tab", "borrow", tab.id);
  await person.goTo(await agent.currentTab(), page);
  for (const command of ["observe", "screenshot"]) await agent.fails("page_not_scriptable", command);
  await agent("navigate", FORM);
});

test("script, browser-internal and malformed URLs are refused, and open nothing", async () => {
  const agent = await rig.session(FORM);
  const refusals = {
    script_url: ["javascript:report('ran')", " JaVa\nScript:report('ran')"],
    restricted_url: ["chrome://version", "about:version", `view-source:${FORM}`, `file://${rig.dir}`],
    invalid_url: ["http://", "two words"],
  };
  for (const [reason, urls] of Object.entries(refusals)) {
    for (const url of urls) {
      await agent.fails(reason, "navigate", url);
      await agent.fails(reason, "tab", "create", "--url", url);
    }
  }
  await agent.fails("missing_url", "navigate");
  const tabs = await witness.tabs.query({ windowId: agent.windowId });
  assert.deepEqual(
    tabs.map((tab) => tab.url),
    [FORM],
  );
  assert.deepEqual(server.reports("ran"), []);
});

/** Sends one frame to the rig's host, and returns the error with which it is refused. */
async function refusalOf(body, claimedLength = body.length) {
  const socket = connect(host.sock_path);
  socket.write(Buffer.concat([Buffer.from(Uint32Array.of(claimedLength).buffer), Buffer.from(body)]));
  const bytes = await buffer(socket);
  return JSON.parse(bytes.subarray(bytes.indexOf('{"refused"'))).refused;
}

test("a malformed or oversized frame ends only its own connection", async () => {
  const agent = await rig.session(FORM);
  assert.equal((await refusalOf("{not json")).reason, "malformed_frame");
  assert.equal((await refusalOf("", 2 ** 31)).reason, "frame_too_large");
  assert.match(await agent("observe"), /Save draft/);
});

test("a client of another protocol version is told which side to update", async () => {
  const hello = (protocol) => refusalOf(JSON.stringify({ hello: { protocol, product: "0.0.0" } }));
  const [older, newer] = [await hello(host.protocol_version - 1), await hello(host.protocol_version + 1)];
  assert.deepEqual([older.reason, older.data.update], ["version_mismatch", "bsk"]);
  assert.deepEqual([newer.reason, newer.data.update], ["version_mismatch", "host"]);
});

test("another extension cannot start the host or message the worker", async () => {
  const folder = isFirefox
    ? `${rig.env.HOME}/.mozilla/native-messaging-hosts`
    : `${rig.browser.profile}/NativeMessagingHosts`;
  const { name, allowed_origins, allowed_extensions } = JSON.parse(
    await readFile(`${folder}/dev.lendtab.host.json`, "utf8"),
  );
  if (isFirefox) assert.deepEqual(allowed_extensions, [EXTENSION_ID]);
  else assert.deepEqual(allowed_origins, [`chrome-extension://${EXTENSION_ID}/`]);
  await assert.rejects(
    witness.runtime.sendNativeMessage(name, {}),
    isFirefox ? /No such native application/ : /forbidden/,
  );
  await assert.rejects(witness.runtime.sendMessage(EXTENSION_ID, {}), /Could not establish connection/);
});

test("the host's socket is its owner's alone, and it listens on no TCP port", async () => {
  for (const file of [host.sock_path, path.dirname(host.sock_path)]) {
    assert.equal((await stat(file)).mode & 0o077, 0, file);
  }
  const descriptors = await readdir(`/proc/${host.pid}/fd`);
  const targets = descriptors.map((fd) => readlink(`/proc/${host.pid}/fd/${fd}`).catch(() => ""));
  const sockets = (await Promise.all(targets)).flatMap(
    (target) => target.match(/^socket:\[(\d+)/)?.[1] ?? [],
  );
  assert.ok(sockets.length > 0);
  const tables = ["tcp", "tcp6"].map((name) =>
    readFile(`/proc/${host.pid}/net/${name}`, "utf8").catch(() => ""),
  );
  const tcpInodes = (await Promise.all(tables))
    .join("")
    .split("\n")
    .map((row) => row.trim().split(/ +/)[9]);
  assert.deepEqual(
    sockets.filter((inode) => tcpInodes.includes(inode)),
    [],
  );
});
