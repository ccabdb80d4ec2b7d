// `bsk browser launch --firefox`, and Firefox beside Chromium. It runs on both, whichever browser is under test.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { startSocks } from "../../support/browser/socks.js";
import { BSK } from "../../support/bsk.js";
import { startRig, until } from "../../support/index.js";
import { end, launch as spawn } from "../../support/system/processes.js";
import { endAtExit, quietChromium, quietFirefox, submitForm } from "../../support/system/user.js";

const rig = await startRig({ browser: false });
const { server } = rig;
const proxy = await startSocks(server.port);
const watched = {
  "network.proxy.http": "",
  "network.proxy.ssl": "",
  "network.proxy.socks": "127.0.0.1",
  "network.proxy.socks_port": proxy.port,
  "network.proxy.socks5_remote_dns": true,
  "dom.security.https_first": false,
  // Its daily work is then done after 10 s, which is the least that it takes.
  "app.update.timerFirstInterval": 1,
};
const bsk = rig.bsk.with({
  env: { BSK_CHROMIUM: quietChromium(rig), BSK_FIREFOX: quietFirefox(rig, watched) },
});
const LAUNCH = ["browser", "launch", "--headless"];

async function launch(runner, ...flags) {
  const launched = await runner.json(...LAUNCH, ...flags);
  endAtExit(launched);
  return launched;
}

let firefox;

test("it works with no remote protocol, and makes no request but the agent's", async () => {
  firefox = await launch(bsk, "--firefox");
  assert.deepEqual([firefox.profile, firefox.mode], ["firefox", "headless"]);
  assert.doesNotMatch(await readFile(`/proc/${firefox.pid}/cmdline`, "utf8"), /marionette|remote-|debugger/);
  await submitForm(bsk, server);
  const preferences = () => readFile(path.join(firefox.profile_dir, "prefs.js"), "utf8");
  await until(async () => /lastUpdateTime.services-settings-poll-changes", [1-9]/.test(await preferences()), {
    what: "Firefox to do its daily work",
    timeout: 60_000,
  });
  const { pathname } = new URL(server.page("<h1>Far away</h1>"));
  const { session_id } = await launch(bsk, "--firefox", `http://example.com${pathname}`);
  assert.match(await bsk("observe", "--session", session_id), /Far away/);
  await bsk("session", "stop", session_id);
  assert.deepEqual([...new Set(proxy.hosts)], ["example.com"]);
});

test("beside Chromium it is told apart, and a session stays in the browser that was named", async () => {
  const chromium = await launch(bsk);
  const ids = { Firefox: firefox.browser_instance_id, Chrom: chromium.browser_instance_id };
  const listed = await bsk("browsers");
  const { message } = await bsk.fails("several_browsers", "session", "start");
  for (const [name, id] of Object.entries(ids)) {
    assert.match(listed, new RegExp(`^${id} +${name}\\w* \\d+`, "m"));
    assert.ok(message.includes(`${id} (${name}`), message);
    const session = await bsk("session", "start", "--browser", id);
    const page = server.page(`<script>report("agent of ${name}", navigator.userAgent)</script>`);
    await bsk("navigate", page, "--session", session);
    assert.match(await server.reported(`agent of ${name}`), new RegExp(name));
  }
  await bsk("session", "stop", "--all");
  await bsk("browser", "stop", "--profile", "default");
});

test("a profile serves one kind of browser, and a launch takes nothing from another install", async () => {
  await bsk.fails("invalid_argument", ...LAUNCH, "--firefox", "--profile", "default");
  await bsk.fails("invalid_argument", ...LAUNCH, "--executable", "true", "--profile", "firefox");
  assert.match(
    (await bsk.fails("launch_failed", ...LAUNCH, "--firefox", "--executable", "true")).message,
    /not Firefox/,
  );
  assert.equal((await launch(bsk, "--profile", "firefox")).status, "running");
  const other = bsk.with({ env: { BSK_HOME: path.join(rig.dir, "other") } });
  assert.match((await other.fails("launch_failed", ...LAUNCH, "--firefox")).message, /another install/);
});

test("the doctor notices an extension that is not the installed one, and the next launch replaces it", async () => {
  assert.match(await bsk("doctor"), /^ok +versions .*^ok +page /ms);
  const program = (await readFile(BSK)).toString("latin1");
  const [, stamp] = /"version_name": "[^"]*(\(\w{8}\))/.exec(program);
  const file = path.join(rig.dir, "next-bsk");
  await writeFile(file, program.replaceAll(stamp, "(next1234)"), { encoding: "latin1", mode: 0o755 });
  const next = bsk.with({ command: [file] });
  await next("install", "--firefox");
  assert.match(await next("doctor"), /^warn +versions .*\n.*bsk browser stop --profile firefox/m);

  await next("browser", "stop");
  await launch(next, "--firefox");
  assert.match(await next("doctor"), /^ok +versions .*^ok +page /ms);
  await next("browser", "stop");
});

test("on a desktop, a running one takes a further page as the person's tab", async (t) => {
  const [socket, config] = ["bus", "bus.conf"].map((name) => path.join(rig.dir, name));
  const policy = `<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>`;
  await writeFile(
    config,
    `<busconfig><listen>unix:path=${socket}</listen><policy context="default">${policy}</policy></busconfig>`,
  );
  const bus = spawn("dbus-daemon", [`--config-file=${config}`], { env: rig.env });
  t.after(() => end(bus));
  await until(() => existsSync(socket), { what: "the session bus" });
  await rig.useDisplay();
  const desktop = bsk.with({
    env: { DISPLAY: rig.display.name, DBUS_SESSION_BUS_ADDRESS: `unix:path=${socket}` },
  });
  for (const status of ["launched", "running"]) {
    const launched = await desktop.json(
      "browser",
      "launch",
      "--firefox",
      server.page(`<script>report("${status}")</script>`),
    );
    endAtExit(launched);
    assert.deepEqual([launched.status, launched.mode], [status, "headed"]);
    await server.reported(status);
  }
  await desktop("browser", "stop");
});

test("a Firefox that wants a signature is named as the cause, and is not left running", async () => {
  const release = quietFirefox(rig, { "xpinstall.signatures.required": true });
  const { message, hint } = await bsk.fails(
    "launch_failed",
    ...LAUNCH,
    "--executable",
    release,
    "--profile",
    "new",
  );
  assert.match(`${message} ${hint}`, /unsigned.*ESR/);
  assert.equal((await bsk.json("browser", "stop", "--profile", "new")).status, "not_running");
});
