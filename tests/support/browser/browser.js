import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { Person } from "../person/person.js";
import { end, launch } from "../system/processes.js";
import { until } from "../until.js";
import { prepareWitness } from "./witness.js";

/** Fixed by the `key` in the extension's manifest. */
export const EXTENSION_ID = "decoekhbnohkchddhdpohbcahokboihl";

export const CHROMIUM = process.env.BSK_CHROMIUM ?? "chromium";

// Nothing here opens a debugging port or stops Chromium from throttling a hidden page.
const FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--password-store=basic",
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  // Each new window would start a renderer for its toolbar, which costs more than most tests.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,InitialWebUI,PreloadTopChromeWebUI",
];

/** Only loopback resolves. example.com stands for a public name, and leads to the fixture server. */
const resolverRules = (port) =>
  `MAP example.com 127.0.0.1:${port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`;

/** The flags that keep a browser off the network and cheap to run. */
export const quietFlags = (port) => [...FLAGS, `--host-resolver-rules=${resolverRules(port)}`];

// Bubbles that would otherwise appear over a test's pages.
const PREFERENCES = {
  credentials_enable_service: false,
  autofill: { profile_enabled: false, credit_card_enabled: false },
  translate: { enabled: false },
};

/** Installs Lendtab in a new profile, starts Chromium on it and waits until the extension has connected. */
export async function startBrowser(rig, name, { preferences, flags = [] } = {}) {
  const profile = path.join(rig.dir, name);
  const { extension_dir: extensionDir } = await rig.bsk.json("install", "--user-data-dir", profile);
  await mkdir(path.join(profile, "Default"), { recursive: true });
  await writeFile(
    path.join(profile, "Default/Preferences"),
    JSON.stringify({ ...PREFERENCES, ...preferences }),
  );
  const witnessDir = path.join(rig.dir, `witness-${name}`);
  const witness = await prepareWitness(witnessDir, rig.server);

  const connected = async () => {
    const { stdout, code } = await rig.bsk
      .with({ env: { BSK_BROWSER_WAIT_MS: "1" } })
      .run("browsers", "--json");
    return code === 0 ? JSON.parse(stdout).map((browser) => browser.instance_id) : [];
  };
  const others = await connected();
  // A URL on the command line sometimes never loads, so the browser starts on a blank page.
  const args = [
    // Chromium will not start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `--user-data-dir=${profile}`,
    `--load-extension=${extensionDir},${witnessDir}`,
    "about:blank",
  ];
  const child = launch(CHROMIUM, [...quietFlags(rig.server.port), ...flags, ...args], { env: rig.env });
  const id = await until(async () => (await connected()).find((instance) => !others.includes(instance)), {
    what: "the extension to connect",
    timeout: 90_000,
    every: 200,
  });
  const person = await Person.create(rig.display, witness, profile);
  return { id, pid: child.pid, profile, extensionDir, witness, person, stop: (signal) => end(child, signal) };
}
