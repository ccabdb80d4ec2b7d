// Which PDFs `--url` may fetch, and with whose sign-in.

import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, SettingsPage, startRig, until } from "../../support/index.js";
import { pdf, sendPdf } from "./pdf-files.js";

const rig = await startRig();
const { person, server } = rig;

const home = server.page("<p>Home", { headers: { "set-cookie": "user=ann; SameSite=Strict; HttpOnly" } });
const payslip = server.route("/payslip", (request, response) =>
  request.headers.cookie === "user=ann"
    ? sendPdf(response, pdf("Pay for Ann"))
    : response.writeHead(403).end(),
);
const open = server.route("/open", (_, response) => sendPdf(response, pdf("Open to all")));
server.route("/redirect", (request, response) => {
  response
    .writeHead(302, { location: new URL(request.url, home).searchParams.get("to") ?? request.url })
    .end();
});
const redirect = (to) => server.url(`/redirect?to=${to}`);
const reachedOtherSite = () => server.requests.some(({ headers }) => headers.host.startsWith("localhost"));

test("the request has the sign-in, follows redirects, and gives only a PDF", async () => {
  const agent = await rig.session(home);
  assert.match(await agent("read", "--url", "/payslip"), /Pay for Ann/);
  assert.match(await agent("find", "all", "--url", redirect(server.otherSite(open))), /Open to all/);
  assert.equal(
    (await agent.fails("pdf_not_fetched", "read", "--url", server.otherSite(payslip))).data.status,
    403,
  );
  await agent.fails("pdf_not_fetched", "read", "--url", "/redirect");
  await agent.fails("restricted_url", "read", "--url", "file:///no-such.pdf");
  const quoting = server.page(`<p>Private mail ${pdf("Private").toString("latin1")}`);
  assert.doesNotMatch(JSON.stringify(await agent.fails("not_a_pdf", "read", "--url", quoting)), /Private/);
  await agent("navigate", payslip);
  assert.match(await agent("read"), /Pay for Ann/);
});

test("a loan covers its own site, also after a redirect", async () => {
  const agent = await rig.session();
  await agent.borrow((await person.openTab(home)).id);
  assert.match(await agent("read", "--url", redirect(payslip)), /Pay for Ann/);
  for (const url of [server.otherSite(open), redirect(server.otherSite(open))])
    await agent.fails("loan_left_site", "read", "--url", url);
  assert.ok(!reachedOtherSite());
});

test("a blob that a borrowed tab opens is read", async () => {
  const agent = await rig.session();
  const maker = server.page(`<button onclick="window.open(made)">View</button><script>
    fetch("${open}").then((it) => it.blob()).then((it) => report("made", (made = URL.createObjectURL(it))))</script>`);
  await agent.borrow((await person.openTab(maker)).id);
  const url = await server.reported("made");
  await agent("click", "button");
  const opened = await until(async () => (await agent.json("tab", "list")).tabs.find((it) => it.url === url));
  assert.match(await agent("read", "--tab-id", opened.tab_id), /Open to all/);
});

test("a read-only loan gives the PDF that is shown, and fetches no other", async () => {
  const [agent, tab] = [await rig.session(), await person.openTab(open)];
  const borrowing = agent.start("tab", "borrow", tab.id, "--read-only");
  await person.allow(borrowing);
  await borrowing.json();
  assert.match(await agent("read"), /@warning fetched again[\s\S]*Open to all/);
  await agent.fails("loan_read_only", "read", "--url", payslip);
  assert.ok(!server.requests.some(({ url }) => url === "/payslip"));
});

test("a blocked site gets no request", async () => {
  await new SettingsPage(person).addRule("block", "localhost");
  const agent = await rig.session(home);
  for (const url of [server.otherSite(open), redirect(server.otherSite(open))])
    await agent.fails("site_blocked", "read", "--url", url);
  assert.ok(!reachedOtherSite());
});

if (isFirefox)
  test("a tab in a container never fetches with another's sign-in", async () => {
    const work = { name: "Work", color: "red", icon: "cart" };
    const { cookieStoreId } = await rig.witness.contextualIdentities.create(work);
    const whose = server.route("/whose", ({ headers }, response) =>
      sendPdf(response, pdf(`${headers.cookie}`)),
    );
    await person.openTab(home);
    const url = server.page("<p>Work", { headers: { "set-cookie": "user=bob" } });
    const agent = await rig.session();
    await agent.borrow((await person.openTab(url, { cookieStoreId })).id);
    assert.match(await agent("read", "--url", whose), /^user=bob$/m);
    await agent("navigate", whose);
    assert.match((await agent.fails("pdf_not_fetched", "read")).message, /container/);
    assert.ok(!server.requests.some(({ url, headers }) => url === "/whose" && /ann/.test(headers.cookie)));
  });
