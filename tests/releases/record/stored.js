// Has the release write each kind of file that outlives it.

import { cp, mkdir, readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { httpClient, httpServer } from "../../support/agent/mcp.js";
import { extensionStorage, SettingsPage, startRig, until } from "../../support/index.js";
import { control, inPopup } from "../../support/person/panel.js";
import { recording } from "../pins.js";
import { inFixedHome, SITE, servePlot } from "../scenarios/stored.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;
const release = recording();
servePlot(server);
await mkdir(release.path("files"), { recursive: true });

test("the home, a trace, the exports and evidence", async (t) => {
  const agent = await rig.session(`${SITE}/plot`, "--name", "sow", "--agent", "Robin");
  await agent("fill", "--label", "Crop", "--value", "grünkohl", "--note", "Choosing a crop");
  await agent("fill", "--label", "Password", "--value", "turnip-trowel");
  await agent("select", "--label", "Size", "--value", "Large");
  await agent("check", "--label", "Wrap");
  await agent("press", "Shift+Tab");
  await agent("click", "button", "--dialog", "accept", "--expect", "text=Planted");
  await agent("tab", "create", "--url", `${SITE}/shed`, "--note", "Tidying up");
  await agent("assert", "--title", "Shed");
  await agent("trace", "--out", release.path("files/trace.json"));
  await agent("session", "export", "--out", release.path("files/session-export.json"));
  await agent("evidence", "--out", "proof");
  for (const name of ["manifest.json", "assertions.json"]) {
    await cp(path.join(rig.dir, "proof", name), release.path(`files/evidence-${name}`));
  }
  await agent("memory", "save", "sow");
  await agent("session", "stop");
  await (await rig.session(undefined, "--name", "again"))("replay", "sow", "--set", "password=turnip-trowel");
  await bsk("memory", "export", "--out", release.path("files/memory-export.json"));

  const served = await httpServer(rig, t);
  const tenant = await httpClient({ ...served, token: await bsk("mcp", "token", "add", "robin") });
  await tenant.text("session", { action: "start", name: "tidy" });
  await tenant.text("navigate", { session: "tidy", url: `${SITE}/shed` });
  await tenant.text("wait", { action: "assert", session: "tidy", title: "Shed" });
  await tenant.text("flow", { action: "memory_save", session: "tidy", name: "tidy" });
  await tenant.text("session", { action: "stop", session: "tidy" });

  const readings = {};
  for (const line of [
    "memory list",
    "memory show sow",
    "mcp token list",
    "mcp token show",
    "mcp token show robin",
  ]) {
    readings[line] = await bsk.json(...line.split(" "));
  }
  release.writeJson("files/readings.json", readings);
  const filter = (file) => !/\/(run|logs|lock|again@.*)$/.test(file);
  await cp(rig.env.BSK_HOME, release.path("files/home"), { recursive: true, filter });
});

test("the records of an install", async () => {
  const folder = path.join(rig.dir, "srv");
  const user = inFixedHome(rig, folder);
  const more = ["--extension-id", "a".repeat(32), "--update-url", "/srv/release.json"];
  await user("install", "--user-data-dir", "user/profile", "--prefix", "user/tools", ...more);
  await user("install-skill", "--harness", "claude-code");
  await user("install-mcp", "--client", "cursor");
  await user("install-mcp", "--client", "codex", "--http");
  await user("install-mcp", "--client", "hermes");
  await user.otherHome("install", "--user-data-dir", "user/other-profile");
  const files = {};
  for (const name of (await readdir(path.join(folder, "user"), { recursive: true })).sort()) {
    const file = path.join(folder, "user", name);
    const isProgram = /^tools\/|\/extension\/|\/bsk$/.test(name);
    if (!isProgram && (await stat(file)).isFile()) files[name] = await readFile(file, "utf8");
  }
  release.writeJson("files/install.json", files);
});

test("the extension's storage", async () => {
  const settings = new SettingsPage(person);
  const lent = await person.openTab(`${SITE}/shed`);
  const ownGroup = await witness.tabs.group({ tabIds: lent.id });
  await witness.tabGroups.update(ownGroup, { title: "Garden", color: "green" });
  const agent = await rig.session(`${SITE}/plot`, "--name", "paused", "--agent", "Robin");
  const ownTab = await agent.currentTab();
  await agent("emulate", "--width", 600, "--height", 500, "--ua", "Trowel/1");
  const call = agent.start("tab", "borrow", lent.id);
  await person.review(call);
  await until(async () => (await person.copyAll()).includes("Always for this site"));
  await person.press("alt+v", "alt+w");
  await person.allow(call);
  await call.json();

  for (const name of ["borrowing", "help", "scripts", "risky", "sharing"]) await settings.press(name);
  await settings.enter("label", "Work");
  await settings.addRule("block", "localhost");
  await settings.addRule("ask first", "bank.example:8443");
  await inPopup(person, "Robin · paused", ...control(3));
  await until(async () => (await agent.json("inbox")).paused);
  await person.closePopup();

  const { windowId, groupId } = await witness.tabs.get(lent.id);
  const ids = {
    lentTab: lent.id,
    ownTab,
    homeWindow: person.windowId,
    homeGroup: ownGroup,
    agentWindow: windowId,
    agentGroup: groupId,
  };
  release.writeJson("files/extension-storage.json", { ids, local: await extensionStorage(rig) });
});
