// The settings page, and how its changes reach sessions that are already running.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, extensionStorage, SettingsPage, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server } = rig;
const settings = new SettingsPage(person);

const label = async () => (await bsk.json("browsers"))[0].label;
const interaction = async () => (await bsk.json("session", "start")).interaction;
const restartWorker = async () => {
  await bsk.run("crash-worker");
  await until(() => bsk("session", "start"));
};

/** Stands for a damaged disk or another release: writes `entries`, and returns all that is stored. */
const storage = (entries) => extensionStorage(rig, entries);

test("scripts are on at first, and the switch reaches a running session both ways", async () => {
  const agent = await rig.session(server.page("<p>Hello"));
  assert.equal(await agent("evaluate", "1 + 1"), "2");
  await settings.press("scripts");
  const refusal = await until(() => agent.fails("scripts_disabled", "evaluate", "1 + 1"));
  assert.equal(refusal.data.effect_state, "none");
  await person.press("space");
  assert.equal(await until(() => agent("evaluate", "1 + 1")), "2");
});

test("switching confirmation off answers a waiting borrow, and new sessions are told", async () => {
  assert.deepEqual(await interaction(), { borrow_confirmation: "always", request_help: "enabled" });
  const tab = await person.openTab(server.page("<p>Mine"));
  const agent = await rig.session();
  const call = agent.start("tab", "borrow", tab.id);
  await person.review();
  await person.closePopup();
  await settings.press("borrowing");
  assert.deepEqual((await call.json()).terms, {
    site: new URL(tab.url).origin,
    read_only: false,
    scripts: false,
  });
  await settings.press("help");
  await eventually(interaction, { borrow_confirmation: "never", request_help: "disabled" });
  await settings.press("borrowing");
  await eventually(async () => (await interaction()).borrow_confirmation, "always");
});

test("the label names the browser, and outlives the worker", async () => {
  await settings.enter("label", "Work <b>");
  await eventually(label, "Work <b>");
  assert.equal((await bsk.json("session", "start", "--browser", "Work <b>")).browser_label, "Work <b>");
  await restartWorker();
  assert.match(await bsk("browsers"), /Work <b>/);
  await bsk("session", "start", "--browser", "Work <b>");
});

test("the popup sets the label too", async () => {
  await person.openPopup();
  await until(async () => (await person.copyAll()).includes("connected and ready"));
  // First run has two controls before it.
  await person.press("Tab", "Tab", "Tab", "ctrl+a");
  await person.type("Home");
  await eventually(label, "Home");
});

test("a rule that names no host is refused, and a pasted URL becomes its host", async () => {
  await settings.addRule("block", "two words", "Enter a host");
  await settings.addRule("ask first", "https://Bank.example/login?x=1", "bank.example\n");
  await settings.press("first remove");
  await settings.shows("No rules yet");
});

test("a newer release's settings grant nothing, and survive until and beyond a reset", async () => {
  const newer = {
    version: 2,
    borrow_confirmation: false,
    label: "Next",
    site_rules: { localhost: "weekdays" },
  };
  await storage({ settings: newer });
  await restartWorker();
  assert.deepEqual(await interaction(), { borrow_confirmation: "always", request_help: "disabled" });
  const agent = await rig.session();
  const url = server.page("<p>Hello");
  await agent.fails("site_blocked", "navigate", server.otherSite(url));
  const call = agent.start("navigate", url);
  await person.allow(call);
  await call.json();
  await agent.fails("scripts_disabled", "evaluate", "1");
  assert.deepEqual((await storage()).settings, newer);

  assert.match(await settings.open(), /Your settings cannot be read/);
  await person.press("Tab", "space");
  assert.equal(await until(() => agent("evaluate", "1")), "1");
  const stored = await storage();
  assert.deepEqual([stored.settings.label, stored.settings.site_rules], ["Next", { localhost: "blocked" }]);
  assert.deepEqual(
    Object.values(stored).filter((value) => value.version === 2 && value.label),
    [newer],
  );
});
