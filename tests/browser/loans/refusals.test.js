// What a Deny closes, and the list of sites that agents may use unasked.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import test from "node:test";
import { attachment } from "../../support/files.js";
import { isFirefox, SettingsPage, startRig, until } from "../../support/index.js";
import { inPopup, reads } from "../../support/person/panel.js";

const rig = await startRig();
const { bsk, person, server } = rig;

const vault = server.page("<title>Vault</title><p>Gold bars", { path: "/vault" });
const PUBLIC = "http://example.com/vault";
const requestsTo = (host) =>
  server.requests.filter(({ headers, url }) => headers.host === host && url === "/vault");
const isAsked = (agent, ...args) => agent.fails("confirmation_timeout", ...args, "--timeout", "1s");

test("after a Deny, that session's own tabs ask before they use the site", async () => {
  const tab = await person.openTab(PUBLIC);
  const agent = await rig.session(PUBLIC, "--agent", "Robin");
  const already = await agent.currentTab();
  const denied = agent.start("tab", "borrow", tab.id);
  await person.deny(denied);
  assert.match((await denied.fails("user_denied")).hint, /own tabs, which now ask/);
  await bsk.run("crash-worker");
  await until(() => agent("tab", "create", "--url", vault));
  server.reset();

  await isAsked(agent, "observe", "--tab-id", already);
  await isAsked(agent, "navigate", PUBLIC);
  await isAsked(agent, "download", "--url", PUBLIC, "--out", "vault.html");
  await agent("navigate", server.page(`<a href="${PUBLIC}">Go</a><iframe src="${PUBLIC}"></iframe>`));
  assert.doesNotMatch((await agent("observe")) + (await agent("click", "a")), /Gold/);
  assert.deepEqual(requestsTo("example.com"), []);
  assert.match(await (await rig.session(PUBLIC))("observe"), /Gold bars/);

  const call = agent.start("navigate", PUBLIC);
  await person.review();
  await reads(person, "Robin asks to use a site", "You denied it a request on this site");
  await person.allow(call);
  await call.json();
  assert.match(await agent("observe"), /Gold bars/);
});

test("a later loan opens the site to that tab and its downloads, and to no other tab", async () => {
  const file = server.route("/bars", (_, response) => response.writeHead(200, attachment("a.csv")).end("12"));
  const tab = await person.openTab(server.page(`<a href="${file}">Export</a>`));
  const agent = await rig.session();
  await person.deny(agent.start("tab", "borrow", tab.id));
  await agent.borrow(tab.id);
  assert.equal(
    await readFile(await agent("download", "a", "--out", "bars.csv", "--timeout", "20s"), "utf8"),
    "12",
  );
  await isAsked(agent, "tab", "create", "--url", vault);
});

test("a denied press asks again without --confirm", async () => {
  const buttons = `<button id=go onclick="report('went')">Launch</button><button id=save onclick="report('saved')">Save</button>`;
  const agent = await rig.session(server.page(buttons));
  const call = agent.start("click", "#go", "--confirm", "Launch it");
  await person.deny(call);
  await call.fails("user_denied");
  await agent("reload");
  await isAsked(agent, "click", "#go");
  await isAsked(agent, "press", "Enter", "#go");
  await agent("click", "#save");
  await server.reported("saved");
  assert.deepEqual(server.reports("went"), []);
});

test("the popup shows a loan's terms, and what is granted for good", async () => {
  const tab = await person.openTab(vault);
  const agent = await rig.session();
  const call = agent.start("tab", "borrow", tab.id, "--reason", "Count the bars");
  await person.review();
  await reads(person, "Count the bars");
  await person.press("alt+v", "alt+w");
  await person.allow(call);
  await person.closePopup();
  await inPopup(person, agent.id);
  await reads(
    person,
    /Borrowed\s*Read only/,
    /Allowed without asking\s+http:\/\/127.0.0.1:\d+\s+Lent: Read only/,
  );
});

test("first run advises pinning and offers the allowed list, which exempts loopback", async () => {
  const agent = await rig.session(PUBLIC);
  await inPopup(person, agent.id);
  // Firefox pins it by itself.
  const advice = await reads(person, "Ask before agents use a new site");
  assert.equal(advice.includes("Pin Lendtab to the toolbar"), !isFirefox);
  await person.press("alt+u", "alt+g");
  await until(async () => !(await person.copyAll()).includes("Before you start"));
  await person.closePopup();
  server.reset();

  await isAsked(agent, "observe");
  for (const local of [vault, server.otherSite(vault)]) await agent("navigate", local);
  await isAsked(agent, "navigate", PUBLIC);
  const redirect = server.route("/away", (_, response) =>
    response.writeHead(302, { location: PUBLIC }).end(),
  );
  await isAsked(agent, "navigate", redirect);
  assert.deepEqual(requestsTo("example.com"), []);

  const call = agent.start("navigate", PUBLIC);
  await person.review();
  await reads(person, "not on your allowed list");
  await person.press("alt+w");
  await person.allow(call);
  await call.json();
  await rig.restartBrowser();
  assert.match(await (await rig.session(PUBLIC))("observe"), /Gold bars/);
  await (await rig.session()).fails(
    "confirmation_timeout",
    "navigate",
    "http://other.test/",
    "--timeout",
    "1s",
  );
  assert.match(await new SettingsPage(rig.person).open(), /Allowed sites.*example\.com\s+Allowed/s);
});
