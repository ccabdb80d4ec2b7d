// Reaching into the rig's own copy of the extension, as a damaged disk or the browser's Reload button would.

import { writeFile } from "node:fs/promises";
import path from "node:path";
import { isRunning } from "../system/processes.js";
import { until } from "../until.js";
import { EXTENSION_ID } from "./chromium.js";

/** Opens a page of the extension's origin that runs `script`. */
export async function openScript({ browser, person, witness }, script) {
  await writeFile(path.join(browser.extensionDir, "rig.js"), script);
  await writeFile(
    path.join(browser.extensionDir, "rig.html"),
    '<script type="module" src="rig.js"></script>',
  );
  return witness.tabs.create({
    windowId: person.windowId,
    url: `${person.extensionUrl}/rig.html`,
    active: false,
  });
}

/** Ends the extension and starts it again. Firefox lets no other extension do that. */
export async function reloadExtension(rig) {
  if (rig.browser.kind === "chromium") {
    for (const enabled of [false, true]) await rig.witness.management.setEnabled(EXTENSION_ID, enabled);
    return;
  }
  const { pid } = await rig.bsk.json("status");
  await openScript(rig, "chrome.runtime.reload()");
  await until(() => !isRunning(pid), { what: "the extension to end" });
}

const AREAS = {
  chromium: "const area = chrome.storage.local;",
  firefox: `const settled = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await settled(indexedDB.open("lendtab"));
    const store = () => database.transaction("values", "readwrite").objectStore("values");
    const area = {
      clear: () => settled(store().clear()),
      set: (all) => Promise.all(Object.entries(all).map(([key, value]) => settled(store().put(value, key)))),
      async get() {
        const it = store();
        const [keys, values] = await Promise.all([it.getAllKeys(), it.getAll()].map(settled));
        return Object.fromEntries(keys.map((key, index) => [key, values[index]]));
      },
    };`,
};

/** Writes `entries` to the extension's lasting storage, and gives all that is there. `replace` clears it first. */
export async function extensionStorage(rig, entries = {}, { replace = false } = {}) {
  const { server, witness } = rig;
  const script = `${AREAS[rig.browser.kind]}
    if (${replace}) await area.clear();
    await area.set(${JSON.stringify(entries)});
    const body = JSON.stringify({ name: "stored", value: await area.get() });
    await fetch("${server.url("/report")}", { method: "POST", body });`;
  server.reset();
  const tab = await openScript(rig, script);
  const stored = await server.reported("stored");
  await witness.tabs.remove(tab.id);
  return stored;
}
