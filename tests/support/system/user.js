// Someone who is not root, with a space and an accent in their home, and a browser that keeps off the network.

import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { isFirefox, quietFlags } from "../browser/browser.js";
import { FIREFOX } from "../browser/firefox.js";
import { runner } from "../bsk.js";
import { launch } from "./processes.js";

/** An id with no account. Whoever is not root is ordinary already. */
const IDS = process.getuid() === 0 ? { uid: 54321, gid: 54321 } : {};

/** Writes a program for BSK_CHROMIUM that adds the rig's flags, and gives its path. */
export function quietChromium(rig) {
  const file = path.join(rig.dir, "quiet-chromium");
  const flags = quietFlags(rig.server.port).map((flag) => `'${flag}'`);
  const script = `#!/bin/sh\nexec '${process.env.BSK_CHROMIUM ?? "chromium"}' ${flags.join(" ")} "$@"\n`;
  writeFileSync(file, script, { mode: 0o755 });
  return file;
}

/** The same for BSK_FIREFOX. All but loopback goes to the fixture server as a proxy, unless `prefs` say otherwise. */
export function quietFirefox(rig, prefs = {}) {
  const proxy = { type: 1, failover_direct: false, allow_bypass: false };
  for (const scheme of ["http", "ssl"]) {
    Object.assign(proxy, { [scheme]: "127.0.0.1", [`${scheme}_port`]: rig.server.port });
  }
  const all = [
    ...Object.entries(proxy).map(([name, value]) => [`network.proxy.${name}`, value]),
    ...Object.entries(prefs),
  ];
  const lines = all.map((pref) => `user_pref(${JSON.stringify(pref).slice(1, -1)});`).join("\n");
  const file = path.join(rig.dir, `quiet-firefox-${crypto.randomUUID()}`);
  const script = `#!/bin/sh\n[ "$1" != --profile ] || echo '${lines}' >>"$2/user.js"\nexec '${FIREFOX}' "$@"\n`;
  writeFileSync(file, script, { mode: 0o755 });
  return file;
}

/** The variables by which `bsk browser launch` starts the browser under test. */
export function launchEnv(rig) {
  const program = isFirefox ? quietFirefox(rig) : quietChromium(rig);
  return { BSK_CHROMIUM: program, ...(isFirefox && { BSK_FIREFOX: program }) };
}

/** `bsk browser launch` detaches its browser, so the rig has to be told of it. */
export function endAtExit({ profile_dir, pid }) {
  // Before the rig removes the profile.
  process.prependListener("exit", () => {
    try {
      if (readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(profile_dir)) process.kill(pid, "SIGKILL");
    } catch {
      // It has been stopped.
    }
  });
}

/** `{ home, env, bsk, run }`. `bsk` is whichever is on their PATH, and `run` gives `{ code, output }`. */
export function ordinaryUser(rig, more = {}) {
  chmodSync(rig.dir, 0o755);
  const base = mkdtempSync(path.join(rig.dir, "user-"));
  const [home, temporary] = [path.join(base, "Zoë Day"), path.join(base, "tmp")];
  for (const folder of [base, home, temporary]) {
    mkdirSync(folder, { recursive: true });
    if (IDS.uid) chownSync(folder, IDS.uid, IDS.gid);
  }
  const env = {
    HOME: home,
    TMPDIR: temporary,
    LANG: "C.UTF-8",
    PATH: `${home}/.local/bin:${home}/.cargo/bin:/usr/local/bin:/usr/bin:/bin`,
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    ...launchEnv(rig),
    ...more,
  };
  const options = { env, cwd: home, ...IDS };
  async function run(program, ...args) {
    const child = launch(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const [[code], ...printed] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]);
    return { code, output: printed.join("") };
  }
  return { home, env, ids: IDS, run, bsk: runner({ ...options, command: ["bsk"] }) };
}

/** Fills and sends a form through `bsk`, in a browser that is connected already. */
export async function submitForm(bsk, server) {
  const form = `<input aria-label="Seed"><button onclick="report('sown', document.querySelector('input').value)">Sow</button>`;
  const agent = bsk.with({ env: { BSK_SESSION: await bsk("session", "start") } });
  const seed = `kale ${Math.random()}`.slice(0, 12);
  await agent("navigate", server.page(form));
  await agent("fill", "input", "--value", seed);
  await agent("click", "button");
  await server.reported("sown", seed);
  await agent("session", "stop");
}
