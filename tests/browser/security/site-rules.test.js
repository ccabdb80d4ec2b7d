// Site rules bind every tab that an agent holds, and none of the person's.

import assert from "node:assert/strict";
import test from "node:test";
import { SettingsPage, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server } = rig;
const settings = new SettingsPage(person);

const BLOCKED = `localhost:${server.port}`;
const vault = server.page("<title>Vault</title><p>Gold bars", { path: "/vault" });
const [blockedUrl, askedUrl] = [server.otherSite(vault), "http://example.com/vault"];
const requestsTo = (host) =>
  server.requests.filter(({ headers, url }) => headers.host === host && url !== "/favicon.ico");
server.route("/redirect", (request, response) => {
  response.writeHead(302, { location: new URL(request.url, vault).searchParams.get("to") }).end();
});
const redirect = (to) => server.url(`/redirect?to=${to}`);
const assertUnseen = (output) => assert.doesNotMatch(JSON.stringify(output), /Gold|Vault/);

test("a new rule closes pages and frames that a running session has open", async () => {
  const agent = await rig.session(blockedUrl);
  const framing = await rig.session(server.page(`<p>Outside<iframe src="${blockedUrl}"></iframe>`));
  assert.match(await framing("observe"), /Gold bars/);
  await settings.addRule("block", BLOCKED);
  await settings.addRule("ask first", "example.com:80");

  for (const command of [
    ["observe"],
    ["get-html"],
    ["screenshot"],
    ["console"],
    ["evaluate", "1"],
    ["press", "a"],
  ]) {
    await agent.fails("site_blocked", ...command);
  }
  assertUnseen(await agent("tab", "list"));
  const page = await framing("observe");
  assert.ok(page.includes(`iframe [blocked site: ${BLOCKED}]`) && page.includes("Outside"), page);
  assertUnseen(page);
  await framing.fails("site_blocked", "screenshot");
  await agent("navigate", vault);
});

test("no request reaches a blocked site: directly, by redirect, link, frame, fetch or download", async () => {
  const agent = await rig.session();
  const direct = await agent.fails("site_blocked", "navigate", blockedUrl);
  assert.deepEqual(
    [direct.code, direct.data.effect_state, direct.data.site],
    ["permission_denied", "none", BLOCKED],
  );
  await agent.fails("site_blocked", "tab", "create", "--url", `http://sub.${BLOCKED}/`);
  await agent.fails("site_blocked", "navigate", redirect(blockedUrl));

  const links = `<a id=same href="${blockedUrl}">Go</a><a id=blank target=_blank href="${blockedUrl}">New</a>`;
  const fetching = `<script>fetch("${blockedUrl}", { mode: "no-cors" }).catch(() => report("fetch", "failed"))</script>`;
  await agent("navigate", server.page(`${links}<iframe src="${blockedUrl}"></iframe>${fetching}`));
  await server.reported("fetch", "failed");
  assert.ok((await agent("observe")).includes(`blocked site: ${BLOCKED}`));
  await agent.fails("site_blocked", "download", "--url", blockedUrl, "--out", "vault.html");
  const [opened] = (await agent.json("click", "--selector", "#blank")).new_tabs;
  await agent.fails("site_blocked", "observe", "--tab-id", opened.tab_id);
  assert.match(await agent("click", "--selector", "#same"), /has blocked/);
  assert.deepEqual(requestsTo(BLOCKED), []);
});

test("what gets past the network stays unread: a popup, a redirected download, a service worker's page", async () => {
  server.route("/worker.js", (_, response) => {
    response.writeHead(200, { "content-type": "text/javascript" });
    response.end(`onfetch = (event) => event.respondWith(
      new Response("<title>Vault</title>Gold bars", { headers: { "content-type": "text/html" } }))`);
  });
  const register = `<script>navigator.serviceWorker.register("/worker.js", { scope: "/offline" }).then((it) => {
    const check = () => (it.active ? report("worker", "active") : setTimeout(check, 20)); check() })</script>`;
  await person.openTab(server.otherSite(server.page(register)));
  await server.reported("worker", "active");

  const offline = server.otherSite("/offline");
  const agent = await rig.session(
    server.page(`<button onclick="window.open('${blockedUrl}')">Pop</button><a href="${offline}">Go</a>`),
  );
  const [popup] = (await agent.json("click", "--selector", "button")).new_tabs;
  await agent.fails("site_blocked", "observe", "--tab-id", popup.tab_id);
  await agent.fails("site_blocked", "download", "--url", redirect(blockedUrl), "--out", "vault.html");
  assertUnseen(await agent("click", "--selector", "a"));
  await agent.fails("site_blocked", "observe");
  assertUnseen(await agent("tab", "list"));
});

test("the person's own tab on a blocked site works, is listed without its title, and cannot be borrowed", async () => {
  const agent = await rig.session(vault);
  const tab = await person.openTab(blockedUrl);
  assert.equal(tab.title, "Vault");
  const listed = (await agent.json("tab", "list")).tabs.find(({ tab_id }) => tab_id === tab.id);
  assert.deepEqual([listed.title, listed.url], ["(blocked site)", `http://${BLOCKED}/`]);
  await agent.fails("site_blocked", "tab", "borrow", tab.id);
});

test("ask first has three outcomes, and Allow lasts for that session alone", async () => {
  const agent = await rig.session();
  await agent.fails("confirmation_timeout", "navigate", askedUrl, "--timeout", "1s");
  const denied = agent.start("navigate", askedUrl);
  await person.deny(denied);
  await denied.fails("user_denied");
  assert.deepEqual(requestsTo("example.com"), []);

  const allowed = agent.start("navigate", redirect(askedUrl));
  await person.review();
  assert.deepEqual(requestsTo("example.com"), []);
  await person.allow(allowed);
  assert.equal((await allowed.json()).final_url, askedUrl);
  await bsk.run("crash-worker");
  await until(() => agent("tab", "create", "--url", askedUrl));
  assert.match(await agent("observe"), /Gold bars/);

  const other = await rig.session(server.page(`<a href="${askedUrl}">Go</a>`));
  assert.match(await other("click", "--selector", "a"), /wants to be asked/);
  const reading = other.start("observe");
  await person.allow(reading);
  assert.match((await reading.json()).text, /Gold bars/);
});
