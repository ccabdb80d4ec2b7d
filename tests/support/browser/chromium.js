// Chromium, as the tests start it and as the person sees it.

import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

/** Fixed by the `key` in the extension's manifest. */
export const EXTENSION_ID = "decoekhbnohkchddhdpohbcahokboihl";
export const EXTENSION_URL = `chrome-extension://${EXTENSION_ID}`;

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

/** Installs Lendtab in a profile, and gives the command that starts Chromium on it. */
export async function prepare(rig, profile, witnessDir, options) {
  const { preferences, userScripts, extras = ["contextMenus", "tabCapture"], flags = [] } = options;
  const { install = (folder) => rig.bsk.json("install", "--user-data-dir", folder) } = options;
  // These stand for the person's switches.
  const granted = { active_permissions: { api: extras }, granted_permissions: { api: extras } };
  const settings = { [EXTENSION_ID]: { ...granted, user_scripts_enabled: userScripts } };
  const { extension_dir: extensionDir } = await install(profile);
  await mkdir(path.join(profile, "Default"), { recursive: true });
  await writeFile(
    path.join(profile, "Default/Preferences"),
    JSON.stringify({ ...PREFERENCES, ...preferences, extensions: { settings, ...preferences?.extensions } }),
  );
  const args = [
    ...quietFlags(rig.server.port),
    ...flags,
    // Chromium will not start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `--user-data-dir=${profile}`,
    `--load-extension=${extensionDir},${witnessDir}`,
    // A URL on the command line sometimes never loads.
    "about:blank",
  ];
  return { extensionDir, program: CHROMIUM, args, desktop: desktopOf(rig.display, profile) };
}

/** How its popup, notifications and menus look to X. */
function desktopOf(display, profile) {
  const windows = () => display.run("xwininfo", "-root", "-children");
  return {
    extensionUrl: EXTENSION_URL,
    /**
     * The popup is drawn inside a browser window and takes the keyboard from it,
     * so X then names an active browser window while Chrome names none.
     */
    async hasPopup(person) {
      const unfocused = async () => (await person.focusedWindow()) === undefined;
      return (await unfocused()) && (await person.activeClass()).includes(profile) && unfocused();
    },
    async notifications() {
      return [...(await windows()).matchAll(/\(has no name\): \(\) +360x(\d+)\+(\d+)\+(\d+)/g)].map(
        (match) => {
          const [height, left, top] = match.slice(1).map(Number);
          return { left, bottom: top + height };
        },
      );
    },
    /** Where to click on a notification, from its bottom left corner. */
    notificationParts: { review: [52, -27], deny: [139, -27], body: [150, -80] },
    /** Ours is the only item that starts with this letter. */
    ourMenuKeys: ["l"],
    /** The window manager's frames have no name either. */
    async hasMenu() {
      const nameless = (await windows()).match(/0x\w+(?= \(has no name\): \(\) +\d{3}x\d{3}\+)/g) ?? [];
      const describe = (id) => display.run("xwininfo", "-stats", "-wm", "-id", id).catch(() => "");
      return (await Promise.all(nameless.map(describe))).some((it) =>
        /IsViewable.*Window type:\s+Menu/s.test(it),
      );
    },
  };
}
