// The doctor's links that need a browser, and agents in a sandbox. cli/tests breaks the other links.

import assert from "node:assert/strict";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { BSK } from "../../support/bsk.js";
import { EXTENSION_ID, eventually, needs, startRig, until } from "../../support/index.js";
import { submitForm } from "../../support/system/user.js";

// As a new user has it: Firefox opens no window while the person is active.
const rig = await startRig({ guests: true, preferences: { extensions: { ui: { developer_mode: true } } } });
const { person, server, witness } = rig;
const bsk = rig.bsk.with({ env: { PATH: `${path.dirname(BSK)}:/usr/bin:/bin` } });

/** The exit code, and the status of each link by its name. */
async function examine(runner = bsk, ...flags) {
  const { code, stdout, stderr } = await runner.run("doctor", "--json", ...flags);
  const findings = JSON.parse(stdout);
  return { code, text: stdout + stderr, ...Object.fromEntries(findings.map((it) => [it.name, it.status])) };
}

/** Each command gets a new PID namespace and TMPDIR, no network, no HOME, and of our folders only BSK_HOME. */
const sandboxed = rig.bsk.with({
  command: [
    ..."bwrap --unshare-pid --unshare-net --die-with-parent --ro-bind / / --proc /proc --dev /dev".split(" "),
    ...["--tmpfs", rig.dir, "--bind", rig.env.BSK_HOME, rig.env.BSK_HOME, "--dir", `${rig.dir}/own-tmp`],
    ...["--setenv", "TMPDIR", `${rig.dir}/own-tmp`, "--setenv", "BSK_AUTO_START", "0", "--unsetenv", "HOME"],
    ...["--unsetenv", "XDG_RUNTIME_DIR", BSK],
  ],
});

test("a healthy install passes, with a warning for what is optional, and the person notices nothing", async () => {
  const tab = await person.openTab(server.page(`<input autofocus onblur="report('blurred')">`));
  const before = await witness.tabs.query({});
  const found = await examine();
  assert.equal(found.code, 0, found.text);
  for (const link of ["binary", "manifest", "policy", "socket", "versions", "extension", "page", "path"]) {
    assert.equal(found[link], "ok", `${link}: ${found.text}`);
  }
  assert.equal(found["user-scripts"], "warn");
  await eventually(async () => (await witness.tabs.query({})).length, before.length);
  assert.equal(await person.focusedWindow(), tab.windowId);
  assert.deepEqual([server.reports("blurred"), await bsk.json("session", "list")], [[], []]);
});

test("no agent can raise the person's own browser without a reason, or reload it at will", async () => {
  await bsk.fails("foreground_reason_required", "focus-browser");
  const { pid } = await bsk.json("status");
  assert.equal((await bsk.json("reload-extension")).outdated, false);
  assert.equal((await bsk.json("status")).pid, pid);
});

test("a policy that blocks the host is named", async () => {
  const policies = path.join(rig.dir, "etc/policies/managed");
  await mkdir(policies, { recursive: true });
  await writeFile(path.join(policies, "it.json"), JSON.stringify({ NativeMessagingBlocklist: ["*"] }));
  const managed = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"];
  const command = [...managed, "--bind", path.join(rig.dir, "etc"), "/etc/chromium", BSK];
  const env = { BSK_HOME: path.join(rig.dir, "unconnected"), BSK_DOCTOR_BROWSER_WAIT_MS: "0" };
  const found = await examine(bsk.with({ command, env }));
  assert.equal(found.policy, "fail", found.text);
  assert.match(found.text, /add dev.lendtab.host to NativeMessagingAllowlist/);
});

test("a policy of Firefox's that blocks the extension is named", async () => {
  const folder = path.join(rig.dir, "etc-firefox/policies");
  await mkdir(folder, { recursive: true });
  const policies = { ExtensionSettings: { "*": { installation_mode: "blocked" } } };
  await writeFile(path.join(folder, "policies.json"), JSON.stringify({ policies }));
  const managed = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"];
  const command = [...managed, "--bind", path.dirname(folder), "/etc/firefox", BSK];
  const env = { BSK_HOME: path.join(rig.dir, "unconnected"), BSK_DOCTOR_BROWSER_WAIT_MS: "0" };
  const found = await examine(bsk.with({ command, env }));
  assert.equal(found.policy, "fail", found.text);
  assert.match(found.text, /allow lendtab@lendtab.dev/);
});

test("a session outlives the sandbox of each command, and a restart of the host", async () => {
  await sandboxed("daemon", "start");
  await submitForm(sandboxed, server);
  const agent = sandboxed.with({ env: { BSK_SESSION: await sandboxed("session", "start") } });
  await agent("navigate", server.page("<h1>Still here</h1>"));
  const { pid } = await bsk.json("status");
  const { stderr } = await sandboxed.run("daemon", "restart", "--port", 52800);
  assert.match(stderr, /--port changes nothing/);
  assert.notEqual((await bsk.json("status")).pid, pid);
  assert.match(await agent("observe"), /Still here/);
  const found = await examine(sandboxed.with({ env: { PATH: "/usr/bin:/bin" } }));
  assert.deepEqual([found.code, found.socket, found.binary, found.page], [0, "ok", "na", "na"], found.text);
});

test("daemon stop ends the sessions and a daemon start --foreground in another sandbox", async () => {
  await rig.session();
  const foreground = sandboxed.start("daemon", "start", "--foreground", "--daemon-idle", "1h");
  await until(() => foreground.printed().includes("host_pids"));
  assert.ok(foreground.running);
  await sandboxed("daemon", "stop");
  await foreground.json();
  assert.deepEqual(await bsk.json("session", "list"), []);
});

test(
  "an extension that cannot read pages, or is not the installed build, is named, and --fix reloads it",
  needs("reloading from disk"),
  async () => {
    const { extensionDir } = rig.browser;
    await rm(path.join(extensionDir, "probe.js"));
    const manifest = path.join(extensionDir, "manifest.json");
    await writeFile(manifest, (await readFile(manifest, "utf8")).replace(/\(\w{8}\)/, "(another)"));
    const broken = await examine();
    assert.deepEqual([broken.code, broken.page, broken.versions], [1, "fail", "fail"], broken.text);

    // Now the browser runs the damaged build, so the fix has to write the files and then reload them.
    await bsk.run("reload-extension");
    await until(async () => (await witness.management.get(EXTENSION_ID)).versionName.includes("another"));
    const fixed = await examine(bsk, "--fix");
    assert.deepEqual([fixed.code, fixed.page, fixed.versions], [0, "ok", "ok"], fixed.text);
    assert.doesNotMatch((await witness.management.get(EXTENSION_ID)).versionName, /another/);
  },
);
