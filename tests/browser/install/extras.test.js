// Chrome's optional permissions: a new install works without them, and an older one keeps them.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { eventually, needs, startRig, until } from "../../support/index.js";
import { reads } from "../../support/person/panel.js";
import { SettingsPage } from "../../support/person/settings.js";

const rig = await startRig({ extras: [], preferences: { extensions: { ui: { developer_mode: true } } } });
const { server } = rig;

const CAPTURE = needs("tab capture");
const ALLOW = [1124, 396];
const isLive = async (agent) => (await agent.json("evaluate", "0")).liveness === "live";

/** While Chrome asks for a permission it dims the Agent Window, whose page is white here. */
const isAsking = async () =>
  !(
    await rig.display.run("import", "-window", "root", "-crop", "1x1+600+800", "-depth", 8, "txt:-")
  ).includes("#FFFFFF");

async function lendByMenu(person, agent) {
  const tab = await person.openTab(server.page("<p>Salaries"));
  await person.openContextMenu(200, 200);
  const inbox = agent.start("inbox", "--wait", "--timeout", "30s");
  await person.chooseInMenu();
  assert.equal((await inbox.json()).from_person[0].tab_id, tab.id);
}

test("the right-click menu is there as soon as the person turns it on", CAPTURE, async () => {
  const agent = await rig.session();
  await new SettingsPage(rig.person).flip("menu");
  await lendByMenu(rig.person, agent);
});

test("Keep live is turned on where it is asked for, and turning it off ends it", CAPTURE, async () => {
  const { person } = rig;
  const agent = await rig.session(server.page("<h1>Sales</h1>"));
  const call = agent.start("request-help", "--keep-live", "--prompt", "Watch the video");
  await person.clickNotification("review");
  await reads(person, "asks to keep a tab live", "Turn on Keep live");
  await until(() => person.press("alt+k").then(() => until(isAsking, { timeout: 4000 }).catch(() => false)));
  // Chrome ignores a press within half a second of the dialog, or of the last press.
  await until(async () => !(await isAsking()) || person.click(...ALLOW).then(() => false), { every: 1000 });
  await person.openPopup();
  await until(async () => !(await person.copyAll()).includes("Chrome requires it"));
  await person.allow(call);
  assert.equal((await call.json()).outcome, "continued");
  assert.ok(await isLive(agent));

  await new SettingsPage(person).press("keep live");
  await eventually(() => isLive(agent), false);
});

test("an install from when they were required keeps them through an update", CAPTURE, async () => {
  await rig.restartBrowser({
    extras: [],
    preferences: { extensions: { ui: { developer_mode: true } } },
    async editExtension(folder) {
      const file = path.join(folder, "manifest.json");
      const { optional_permissions, ...older } = JSON.parse(await readFile(file, "utf8"));
      older.permissions.push(...optional_permissions);
      await writeFile(file, JSON.stringify({ ...older, version_name: "older" }));
    },
  });
  const { person } = rig;
  await rig.bsk("doctor", "--fix");
  const settings = new SettingsPage(person);
  await settings.open();
  await settings.shows("Items in the right-click menu");

  const agent = await rig.session();
  await lendByMenu(person, agent);
  await agent("navigate", server.page("<h1>Sales</h1>"));
  await person.focus(agent.windowId);
  await person.openPopup();
  assert.doesNotMatch(await reads(person, "Keep live"), /Turn on|To keep it live/);
});
