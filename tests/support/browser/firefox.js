// Firefox, as the tests start it and as the person sees it. No remote protocol is on.

import { X509Certificate } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { output } from "../system/processes.js";
import { startSocks } from "./socks.js";

export const EXTENSION_ID = "lendtab@lendtab.dev";
/** Firefox draws this at random for each profile, unless a preference gives it. */
const UUID = "6c656e64-7461-4200-8000-000000000001";
export const EXTENSION_URL = `moz-extension://${UUID}`;

const SHA_256 = "OID.2.16.840.1.101.3.4.2.1";

export const FIREFOX = process.env.BSK_FIREFOX ?? "firefox-esr";

// Nothing here stops Firefox from throttling a hidden page, or from blocking a popup.
const PREFS = {
  "xpinstall.signatures.required": false,
  "extensions.autoDisableScopes": 0,
  "extensions.webextensions.uuids": JSON.stringify({ [EXTENSION_ID]: UUID }),

  // Pages and bubbles that would otherwise appear over a test's pages.
  "browser.aboutwelcome.enabled": false,
  "browser.preonboarding.enabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "browser.startup.page": 0,
  "browser.download.alwaysOpenPanel": false,
  "browser.download.panel.shown": true,
  "browser.newtabpage.enabled": false,
  "browser.newtab.preload": false,
  "browser.sessionstore.resume_from_crash": false,
  "browser.translations.enable": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "extensions.formautofill.addresses.enabled": false,
  "extensions.formautofill.creditCards.enabled": false,
  "security.sandbox.warn_unprivileged_namespaces": false,
  "signon.rememberSignons": false,
  "termsofuse.bypassNotification": true,
  "toolkit.startup.max_resumed_crashes": -1,

  // Firefox drops input in a page's first moments, and the tests' person is quicker than a real one.
  "dom.input_events.security.minNumTicks": 0,
  "dom.input_events.security.minTimeElapsedInMS": 0,

  // With no session bus, it draws notifications itself, on the rig's display.
  "alerts.useSystemBackend": false,

  // Work that costs more than most tests.
  "app.normandy.enabled": false,
  "browser.ml.enable": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "dom.ipc.keepProcessesAlive.web": 1,
  "dom.ipc.processPrelaunch.fission.number": 1,
  "dom.ipc.processReuse.unusedGraceMs": 20_000,
  "gfx.webrender.software": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "ui.prefersReducedMotion": 0,

  // All but loopback goes to the rig's proxy.
  "network.proxy.type": 1,
  "network.proxy.socks": "127.0.0.1",
  "network.proxy.socks5_remote_dns": true,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.trr.mode": 5,
  "dom.security.https_first": false,
};

/** Installs Lendtab in a profile, and gives the command that starts Firefox on it. */
export async function prepare(rig, profile, witnessDir, { userScripts, prefs, certificates = {} }) {
  const { firefox_xpi } = await rig.bsk.json("install", "--firefox");
  // Unpacked, so that a test can change its files. A file that is named after an extension points to its folder.
  const extensionDir = `${profile}-extension`;
  await output("python3", ["-m", "zipfile", "--extract", firefox_xpi, extensionDir]);
  await mkdir(path.join(profile, "extensions"), { recursive: true });
  await writeFile(path.join(profile, "extensions", EXTENSION_ID), extensionDir);
  await writeFile(path.join(profile, "extensions/witness@lendtab.dev"), witnessDir);

  const trusted = Object.entries(certificates).map(
    ([host, pem]) => `${host}:\t${SHA_256}\t${new X509Certificate(pem).fingerprint256}\t\n`,
  );
  await writeFile(path.join(profile, "cert_override.txt"), trusted.join(""));

  if (userScripts) {
    const granted = { [EXTENSION_ID]: { permissions: ["userScripts"], origins: ["<all_urls>"] } };
    await writeFile(path.join(profile, "extension-preferences.json"), JSON.stringify(granted));
  }

  const proxy = await startSocks(rig.server.port);
  const all = Object.entries({ ...PREFS, "network.proxy.socks_port": proxy.port, ...prefs });
  const lines = all.map((pref) => `user_pref(${JSON.stringify(pref).slice(1, -1)});\n`);
  await writeFile(path.join(profile, "user.js"), lines.join(""));
  const args = ["--new-instance", "--profile", profile];
  return { extensionDir, program: FIREFOX, args, desktop: desktopOf(rig.display) };
}

/** How its popup, notifications and menus look to X. Each is a window of its own. */
function desktopOf(display) {
  const shown = async (instance) => {
    const search = ["search", "--onlyvisible", "--classname", `^${instance}$`, "getwindowgeometry", "%@"];
    const found = await display.run("xdotool", ...search).catch(() => "");
    return [...found.matchAll(/Position: (-?\d+),(-?\d+).*\n.*Geometry: (\d+)x(\d+)/g)].map((match) => {
      const [left, top, width, height] = match.slice(1).map(Number);
      return { left, top, width, height, bottom: top + height };
    });
  };
  const panels = () => shown("Firefox");
  return {
    extensionUrl: EXTENSION_URL,
    hasPopup: async () => (await panels()).some(({ width, height }) => width > 300 && height > 80),
    notifications: () => shown("Alert"),
    /** Where to click on a notification, from its bottom left corner. It has no buttons, and its body reviews. */
    notificationParts: { review: [150, -30], body: [150, -30] },
    closesClickedNotification: true,
    /** Extensions come last in a menu. */
    ourMenuKeys: ["End", "Return"],
    hasMenu: async () => (await panels()).some(({ height }) => height > 100),
  };
}
