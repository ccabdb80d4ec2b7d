// What a loan covers: reading or acting, one site, and scripts only by their own tick.

import assert from "node:assert/strict";
import test from "node:test";
import { SettingsPage, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server } = rig;

const site = new URL(server.url()).origin;
const elsewhere = server.otherSite(
  server.page("<title>Inbox</title><p>Private mail<script>console.log('Private log')</script>", {
    path: "/mailbox",
  }),
);
const child = server.page("<p>Child");
const home = server.page(`<title>Shop</title><button id=buy onclick="report('bought', true)">Buy</button>
  <a id=away href="${elsewhere}?folder=7">Away</a> <a id=blank target=_blank href="${child}">Blank</a>
  <button id=pop onclick="window.open('${elsewhere}')">Pop</button>`);
const assertUnseen = (output) => assert.doesNotMatch(JSON.stringify(output), /Private|Inbox|mailbox|folder/);

/** Answers the request of a background call with these keys and then Allow, once it says `words`. */
async function allowWith(call, words, ...keys) {
  await person.review();
  await until(async () => (await person.copyAll()).includes(words));
  if (keys.length > 0) await person.press(...keys);
  await person.allow(call);
  return call.json();
}

async function lend({ keys = [], flags = [] } = {}) {
  const tab = await person.openTab(home);
  const agent = await rig.session();
  const { terms } = await allowWith(
    agent.start("tab", "borrow", tab.id, ...flags, "--reason", agent.id),
    agent.id,
    ...keys,
  );
  return { agent, tab, terms };
}

test("a read-only loan refuses every write, also after a restart and another borrow", async () => {
  const { agent, tab, terms } = await lend({ keys: ["alt+v"] });
  assert.deepEqual(terms, { site, read_only: true, scripts: false });
  await bsk.run("crash-worker");
  assert.match(await until(() => agent("observe")), /Buy/);
  assert.match(await agent("tab", "borrow", tab.id), /read only/);
  const writes = [
    ["click", "--selector", "#buy"],
    ["press", "Tab"],
    ["select-text", "--text", "Buy"],
    ["paste", "--value", "kale"],
    ["reload"],
    ["navigate", child],
    ["evaluate", "1"],
    ["observe", "--probe-hover"],
  ];
  for (const write of writes) await agent.fails("loan_read_only", ...write);
  assert.deepEqual(server.reports("bought"), []);
  await agent("tab", "return", tab.id);
});

test("the agent may ask for less, and a plain Allow keeps it so", async () => {
  const { agent, terms } = await lend({ flags: ["--read-only"] });
  assert.equal(terms.read_only, true);
  await agent.fails("loan_read_only", "click", "--selector", "#buy");
});

test("scripts need their own tick, in the tab and in those that it opens", async () => {
  const { agent, tab, terms } = await lend({ flags: ["--scripts"] });
  assert.deepEqual(terms, { site, read_only: false, scripts: false });
  await agent.fails("scripts_not_lent", "evaluate", "1");
  const [opened] = (await agent.json("click", "--selector", "#blank")).new_tabs;
  await agent.fails("scripts_not_lent", "evaluate", "1", "--tab-id", opened.tab_id);
  const again = await allowWith(
    agent.start("tab", "borrow", tab.id, "--scripts"),
    "asks to run scripts",
    "alt+s",
  );
  assert.equal(again.terms.scripts, true);
  assert.equal(await agent("evaluate", "document.title"), "Shop");
});

test("off the site that was shown, nothing is read until the person is asked again", async () => {
  const { agent, tab } = await lend();
  const clicked = await agent.json("click", "--selector", "#away");
  assert.equal(clicked.navigated_to, server.otherSite("/"));
  assert.match(clicked.notes.join(), /the loan does not cover/);
  assertUnseen([clicked, await agent("tab", "list")]);
  assertUnseen(await agent.fails("confirmation_timeout", "screenshot", "--timeout", "1s"));
  const denied = agent.start("observe");
  await person.deny(denied);
  await denied.fails("user_denied");

  assertUnseen(await agent("navigate-back"));
  assert.match(await agent("observe"), /Buy/);
  assertUnseen(await agent("console"));
  // The page now comes from the back/forward cache.
  assertUnseen(await agent("navigate-forward"));
  assert.match((await allowWith(agent.start("observe"), "another site")).text, /Private mail/);
  assert.equal((await agent.json("tab", "borrow", tab.id)).terms.site, new URL(elsewhere).origin);
});

test("a popup of a borrowed tab is held to the same site", async () => {
  const { agent } = await lend();
  const [popup] = (await agent.json("click", "--selector", "#pop")).new_tabs;
  await agent.fails("confirmation_timeout", "observe", "--tab-id", popup.tab_id, "--timeout", "2s");
  assertUnseen(await agent("tab", "list"));
});

test("“always for this site” keeps its terms, covers no other site, and can be revoked", async () => {
  const { agent, tab } = await lend({ keys: ["alt+v", "alt+w"] });
  await agent("tab", "return", tab.id);
  assert.equal((await agent.json("tab", "borrow", tab.id)).terms.read_only, true);
  await agent("tab", "return", tab.id);

  const settings = new SettingsPage(person);
  assert.ok((await settings.open()).includes(site));
  const other = await person.openTab(elsewhere);
  await agent.fails("confirmation_timeout", "tab", "borrow", other.id, "--timeout", "1s");
  await settings.press("first remove");
  await settings.shows("None.");
  await agent.fails("confirmation_timeout", "tab", "borrow", tab.id, "--timeout", "1s");
});
