// The guards that Firefox keeps in another way than Chromium.

import assert from "node:assert/strict";
import { appendFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { reloadExtension, SettingsPage, startRig, until } from "../../support/index.js";

const rig = await startRig({ kind: "firefox" });
const { bsk, server } = rig;

test("a content script can neither read the settings nor change them", async () => {
  await new SettingsPage(rig.person).addRule("block", "bank.example");
  // Only the rig's copy of the probe is changed. It stands for a page's process that has been taken over.
  const forged = { version: 1, borrow_confirmation: false, always_lent: {}, human_help: true, scripts: true };
  const intruder = `(async () => {
    const seen = { ...(await chrome.storage.local.get()), ...(await chrome.storage.session?.get()) };
    await chrome.storage.local.set({ settings: ${JSON.stringify({ ...forged, label: "", site_rules: {} })} });
    const port = chrome.runtime.connect({ name: "panel" });
    port.postMessage({ Change: { BorrowConfirmation: false } });
    await fetch("${server.url("/report")}", { method: "POST", body: JSON.stringify({ name: "seen", value: seen }) });
  })(); undefined`;
  await appendFile(path.join(rig.browser.extensionDir, "probe.js"), `if (location.port) ${intruder}`);
  await reloadExtension(rig);
  await until(() => rig.session(server.page("Hello")));
  assert.deepEqual(await server.reported("seen"), {});
  await bsk.run("crash-worker");
  const { interaction } = await until(() => bsk.json("session", "start"));
  assert.equal(interaction.borrow_confirmation, "always");
  await (await rig.session()).fails("site_blocked", "navigate", "http://bank.example/");
});

test("a private window's tabs are not listed, and cannot be borrowed", async () => {
  const { person } = rig;
  const last = await person.openTab(server.page("<title>Open</title>"));
  await person.openPrivateWindow(server.page("<title>Private</title>"));
  const agent = await rig.session();
  assert.doesNotMatch(await agent("tab", "list", "--scope", "all"), /Private/);
  const own = await agent.currentTab();
  // Firefox counts its tabs, so the private one's id is easy to guess.
  for (const id of [last.id + 1, last.id + 2].filter((it) => it !== own))
    await agent.fails("tab_not_found", "tab", "borrow", id);
});

test("keeping a tab live is refused with the next step", async () => {
  const agent = await rig.session(server.page("Video"));
  const { hint } = await agent.fails(
    "not_in_this_browser",
    "request-help",
    "--keep-live",
    "--prompt",
    "To play it",
  );
  assert.match(hint, /--foreground/);
});
