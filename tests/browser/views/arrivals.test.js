// The view that ends a navigation, and what it leaves out of a site's later pages.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person } = rig;

const viewOf = (text) => text.slice(text.indexOf("@page")).replace(/@e\d+/g, "@e").split("\n").slice(1);

const SECTIONS = ["Seeds", "Tools", "Sheds", "Ponds", "Bulbs", "Trees"];
const menu = (current) =>
  SECTIONS.map((it) => `<a href=/${it} ${it === current ? "aria-current=page" : ""}>${it}</a>`).join(" ");

/** Serves a page for each section, and gives the first one's address. */
const site = (html) => SECTIONS.map((it) => server.page(html(it), { path: `/${it}` }))[0];

test("each way to a page ends with a view whose refs work, and whose secrets are masked", async () => {
  const url = server.page(`<input type=password aria-label=PIN value=turnip-4711><p>Yours is turnip-4711
    <button onclick="report('dug')">Dig</button>`);
  const agent = await rig.session();
  let clicks = 0;
  const use = async (view) => {
    assert.doesNotMatch(view, /turnip/);
    await agent("click", findRef(view, "button", "Dig"));
    clicks += 1;
    await until(() => server.reports("dug").length === clicks);
  };
  await use(await agent("navigate", url));
  await use(await agent("reload"));
  assert.match(await agent("navigate", server.page("<h1>Away</h1>")), /^tab=\d+ reached=load\nurl=.*\n@page/);
  await use(await agent("navigate", "back"));
  await use(await agent("tab", "create", "--url", url));
  await use((await agent.borrow((await person.openTab(url)).id)).changes);
});

test("the view waits briefly for content, and a page that cannot be read has none", async () => {
  const agent = await rig.session();
  const fetching = (url) =>
    server.page(
      `<p id=news>Loading<script>fetch("${url}").then(async (it) => (news.textContent = await it.text()))</script>`,
    );
  assert.deepEqual(viewOf(await agent("navigate", fetching(server.slow(150, "Frost")))), ['  "Frost"']);
  const never = server.held("Thaw");
  assert.deepEqual(viewOf(await agent("navigate", fetching(never.url))), [
    '  "Loading"',
    "… the page is still fetching",
  ]);
  never.release();
  const events = server.route("/events", (_, response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders(),
  );
  const live = server.page(`<p>Live<script>new EventSource("${events}")</script>`);
  assert.deepEqual(viewOf(await agent("navigate", live)), ['  "Live"']);

  const script = server.held("");
  const unparsed = server.page(`<script src="${script.url}"></script>`);
  assert.equal((await agent.json("navigate", unparsed, "--wait-until", "commit")).changes, undefined);
  script.release();

  const hang = "for (const end = Date.now() + 4500; Date.now() < end; );";
  const hung = await agent("navigate", server.page(`<body onload="setTimeout(() => { ${hang} })">Busy`));
  assert.match(hung, /^tab=\d+ reached=load\n.*\n(note: the page is too large or busy|@page)/);
});

test("a header and a sidebar that were just shown take a line each, and their links keep their refs", async () => {
  const first = site(
    (name) => `<header><a href=/Seeds>Home</a> <a href=/help>Help and advice</a> <a href=/us>About us</a>
      <a href=/basket>${name === "Seeds" ? "No items" : "1 item"}</a> <button onclick="report('out')">Sign out</button></header>
      <nav>${menu(name)}</nav><main><h1>${name}</h1></main>`,
  );
  const agent = await rig.session();
  const start = await agent("navigate", first);
  const next = await agent("click", findRef(start, "link", "Sheds"));
  assert.deepEqual(viewOf(next), [
    '  … banner mostly as before, links keep their refs; now @e button "Sign out"',
    '    @e link "1 item"',
    "  … navigation as before, links keep their refs",
    '    @e link "Sheds" [current]',
    "  main",
    '    heading "Sheds" [h1]',
  ]);
  await agent.fails("ref_not_found", "click", findRef(start, "button", "Sign out"));
  await agent("click", /@(e\d+) button "Sign out"/.exec(next)[1]);
  await server.reported("out");

  const whole = await agent("observe");
  for (const name of SECTIONS) findRef(whole, "link", name);
  for (const [from, name] of [
    [start, "Tools"],
    [whole, "Ponds"],
    ...["Bulbs", "Trees", "Seeds", "Sheds", "Tools"].map((name) => [start, name]),
  ]) {
    assert.ok((await agent("click", findRef(from, "link", name))).includes(`heading "${name}"`));
  }
  const below = server.page(`<main><h1 style="height: 3000px">Long</h1></main><nav>${menu()}</nav>`);
  assert.doesNotMatch(await agent("navigate", below), /as before/);
  assert.match(await agent("click", findRef(start, "link", "Ponds")), /heading "Ponds"/);
  assert.doesNotMatch(await agent("navigate", server.otherSite(first)), /as before/);
});

test("so does a menu with no landmark, and one that has lost an item says so", async () => {
  const agent = await rig.session(site((name) => `<div>${menu()}</div><h1>${name}</h1>`));
  assert.deepEqual(viewOf(await agent("navigate", server.url("/Tools"))), [
    '  … 6 lines from link "Seeds" to link "Trees" as before, links keep their refs',
    '  heading "Tools" [h1]',
  ]);
  await agent("navigate", server.page(`<nav>${menu()}<a href=/admin>Admin</a></nav>Signed in`));
  assert.equal(
    viewOf(await agent("navigate", server.page(`<nav>${menu()}</nav>Signed out`)))[0],
    '  … navigation as before but without link "Admin", links keep their refs',
  );
});

test("a batch prints only its last view, which counts on none that was left out", async () => {
  const first = site((name) => `<nav>${menu()}</nav><h1>${name}</h1>`);
  const agent = await rig.session();
  const steps = (...lines) => agent("batch", ...lines.flatMap((line) => ["--step", line]));
  const printed = await steps(`navigate ${first}`, `navigate ${server.url("/Tools")}`);
  assert.equal(printed.match(/@page/g).length, 1);
  findRef(printed, "link", "Ponds");
  assert.doesNotMatch(await steps("reload", "observe"), /@page/);
});

test("that the page is out of sight is said once, on standard error", async () => {
  const agent = await rig.session();
  const table = server.page("<table><tr><th>Bed<tr><td>1</table>");
  const told = [];
  if (isFirefox) await rig.witness.windows.update(agent.windowId, { state: "minimized" });
  await until(async () => {
    const { stdout, stderr } = await agent.run("navigate", table);
    assert.doesNotMatch(stdout, /rung|sight/);
    return stderr && told.push(stderr);
  });
  assert.deepEqual(told, ["note: the page is out of sight, and Lendtab keeps it running"]);
  assert.deepEqual(await agent.run("read", "--table"), { code: 0, stdout: "Bed\n1", stderr: "" });
  assert.equal((await agent.json("observe")).liveness, "simulated");
});
