// Asking the person for help. Only they, the criteria or the clock can end it.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { eventually, hasColour, isFirefox, startRig, until } from "../../support/index.js";
import { reads } from "../../support/person/panel.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

/** The ring's halo on a white page. */
const RING = "#d1c7ff";
const SIGN_IN = `<title>Sign in</title><body style="padding:200px 60px"><input id="code" aria-label="Code">
  <button onclick="report('clicked')">Go</button>`;
const ask = (agent, ...flags) => agent.start("request-help", "--prompt", "Enter the <b>code</b>", ...flags);
const notificationCount = async () => (await person.notifications()).length;

async function seesRing() {
  const file = path.join(rig.dir, "screen.png");
  await person.screenshot(file);
  return hasColour(file, RING);
}

async function asked(...flags) {
  await eventually(notificationCount, 0);
  const agent = await rig.session(server.page(SIGN_IN), "--agent", "Robin");
  const call = ask(agent, ...flags);
  await person.clickNotification("review");
  await until(() => person.seesPopup());
  return { agent, call };
}

test("Done returns the note and the targets, and focus goes back", async () => {
  const { agent, call } = await asked(
    "--title",
    "Two-step",
    "--target",
    "#code",
    "--target",
    "#none",
    "--target",
    "e99",
  );
  await reads(person, "Robin asks for your help", "Two-step", "Enter the <b>code</b>", "Sign in");
  // Firefox closes a notification that has been clicked.
  await eventually(notificationCount, isFirefox ? 0 : 1);
  // Neither typing nor Enter answers, and the note survives the popup's closing.
  await person.press("y", "space", "Return", "Tab", "Tab");
  await person.type("used the app");
  await person.closePopup();
  assert.equal(await person.focusedWindow(), agent.windowId);
  await person.openPopup();
  await person.allow(call);
  const tab_id = await agent.currentTab();
  assert.deepEqual(await call.json(), {
    outcome: "continued",
    tab_id,
    // Firefox gives the page the popup's shortcut first.
    ...(isFirefox && { from_person: [{ kind: "took_over", tab_id }] }),
    note: "used the app",
    resolved_targets: [
      { matched: true, selector: "#code" },
      { matched: false, selector: "#none" },
      { matched: false, ref: "e99" },
    ],
    ...agent.browserFields,
  });
  await eventually(() => person.focusedWindow(), person.windowId);
});

test("Cancel and silence are outcomes, not errors", async () => {
  const { agent, call } = await asked();
  await person.deny(call);
  assert.equal((await call.json()).outcome, "cancelled");
  const silence = await agent("request-help", "--prompt", "Anyone?", "--timeout", "1s");
  assert.equal(silence, `tab=${await agent.currentTab()} outcome=timed_out`);
  assert.equal((await bsk.json("session", "start")).interaction.request_help, "enabled");
});

test("a ring shows to the person only, outlasts a reload, and goes with a killed client", async () => {
  const { agent, call } = await asked("--target", "#code");
  await person.closePopup();
  await until(seesRing);
  assert.equal(await hasColour(await agent("screenshot"), RING), false);
  const seen = async () => [await agent("get-html"), (await agent("snapshot")).replace(/@e\d+/g, "")];
  const during = await seen();
  await agent("reload");
  await until(seesRing);
  assert.ok(call.running);
  await call.kill();
  await eventually(notificationCount, 0);
  await person.focus(agent.windowId);
  await eventually(seesRing, false);
  assert.deepEqual(await seen(), during);
  await agent("click", "button");
  await server.reported("clicked");
});

test("a page cannot answer, and redirects end nothing until the criteria hold", async () => {
  const home = server.page("<h1>Welcome back</h1>", { path: "/home/7" });
  const hop = server.route("/hop", (_, response) => response.writeHead(302, { location: home }).end());
  const criteria = {
    any: [{ url_matches: "/home/\\d+$", text_exists: "Welcome" }],
    all: [{ selector_missing: "#code" }],
  };
  const { agent, call } = await asked("--completion-criteria", JSON.stringify(criteria));
  const tab = await agent.currentTab();
  const forger = server.page(`<h1>Welcome</h1><script>
    for (const key of "yn") dispatchEvent(new KeyboardEvent("keydown", { key, altKey: true }));
    setTimeout(report, 2000, "tried");</script>`);
  await person.goTo(tab, server.otherSite(forger));
  await server.reported("tried");
  assert.ok(call.running);
  await witness.tabs.update(tab, { url: hop });
  const { outcome, completed_by } = await call.json();
  assert.deepEqual([outcome, completed_by], ["completed", "system"]);
  await eventually(() => person.seesPopup(), false);
});

test("a request does not hold up stop", async () => {
  const { agent, call } = await asked("--target", "#code");
  await agent("session", "stop");
  await call.fails("session_stopped");
  await eventually(notificationCount, 0);
});

test("bad input is refused before the person is disturbed", async () => {
  const agent = await rig.session(server.page(SIGN_IN));
  for (const criteria of ["{", `{"any":[{"link":"a"}]}`, `{"all":[{"url_matches":"(a{999}){999}"}]}`]) {
    await ask(agent, "--completion-criteria", criteria).fails("invalid_argument");
  }
  await ask(agent, "--completion-criteria", `{"any":[{"selector_exists":"[["}]}`).fails("invalid_selector");
  await ask(agent, "--target", "[[").fails("invalid_selector");
  await agent.fails("invalid_argument", "request-help", "--prompt", " ");
  await ask(agent, "--tab-id", person.firstTabId).fails("agent_window_scope");
  assert.equal(await person.focusedWindow(), person.windowId);
});
