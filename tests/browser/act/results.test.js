// What a result says of the page's reaction, and waiting for more.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
const open = (html) => rig.session(server.page(html));
const SHOW = `<div id=out></div><script>const show = (name) => { out.innerHTML = "<button>" + name + "</button>" }</script>`;

test("an answer is seen whether it comes at once, after timers, after frames or from the server", async () => {
  const reactions = {
    AtOnce: "show('AtOnce')",
    After50: "setTimeout(show, 50, 'After50')",
    After300: "setTimeout(show, 300, 'After300')",
    Chain: "(function step(n) { n ? setTimeout(step, 60, n - 1) : show('Chain') })(7)",
    Frames: "requestAnimationFrame(() => requestAnimationFrame(() => show('Frames')))",
    Fetched: `fetch('${server.slow(700, "Fetched")}').then((it) => it.text()).then((it) => setTimeout(show, 50, it))`,
    Sent: `const x = new XMLHttpRequest(); x.onload = () => show('Sent'); x.open('GET', '${server.slow(300)}'); x.send()`,
  };
  const buttons = Object.entries(reactions).map(
    ([id, code]) => `<button id=${id} onclick="${code}">Go</button>`,
  );
  const agent = await open(buttons.join("") + SHOW);
  for (const name of Object.keys(reactions)) {
    const { changes, settled } = await agent.json("click", `#${name}`);
    findRef(changes ?? "", "button", name);
    assert.equal(settled, true);
  }
});

test("work that the action did not start is not waited for", async () => {
  const agent =
    await open(`<button id=go onclick="show('Done'); setTimeout(show, 60000, 'Late')">Go</button>${SHOW}
    <script>fetch("${server.held().url}"); setInterval(() => {}, 20);
    (function spin() { requestAnimationFrame(spin) })()</script>`);
  assert.equal((await agent.json("click", "#go")).settled, true);
});

test("a page that never goes quiet gets a result that says so", async () => {
  const agent =
    await open(`<button onclick="let n = 0; setInterval(() => { out.textContent = n++ }, 20)">Go</button>
    <p id=out></p>`);
  assert.match(await agent("click", "button"), /^click ok.*\nstill changing/);
});

test("a button that needs a real person changes nothing, and the result offers help", async () => {
  const agent = await open(`<button onclick="if (event.isTrusted) show('Opened')">Inbox row</button>${SHOW}`);
  assert.match(await agent("click", "button"), /\nnothing changed\nnote: .*bsk request-help/);
});

test("focusing a field or scrolling the page is not taken for a refusal", async () => {
  const agent = await open(`<input><select><option>a</select>
    <button onclick="end.scrollIntoView({ behavior: 'smooth' })">Down</button><p id=end style="margin-top:3000px">End</p>`);
  assert.doesNotMatch(await agent("click", "input"), /nothing changed/);
  assert.match(await agent("click", "select"), /bsk select`$/);
  assert.match(await agent("click", "button"), /^click ok.*\nnote: the page scrolled$/);
});

test("a large change is cut to size", async () => {
  const agent = await open(
    `<button onclick="out.innerHTML = '<p><a href=#>Row</a>'.repeat(3000)">Go</button>${SHOW}`,
  );
  const result = await agent("click", "button");
  assert.ok(result.length < 4000, `${result.length} characters`);
  assert.match(result, /more changed/);
});

test("validation messages are given, from shadow roots too", async () => {
  const form = (name) => `<form><label>${name} <input required></label><button>Send ${name}</button></form>`;
  const agent = await open(
    `${form("Name")}<div><template shadowrootmode=open>${form("Bed")}</template></div>`,
  );
  for (const name of ["Name", "Bed"]) {
    const result = await agent("click", "--name", `Send ${name}`);
    assert.match(result, new RegExp(`invalid: "${name}: Please fill`));
    assert.doesNotMatch(result, /nothing changed|request-help/);
  }
});

test("a navigation is reported with the new page's refs, however it begins", async () => {
  const next = server.page("<title>Next</title><button>Arrived</button>");
  const start = server.page(`<a href="${next}">Link</a><form action="${next}"><input id=q></form>
    <button id=late onclick="setTimeout(() => { location = '${server.otherSite(next)}' }, 200)">Late</button>
    <button id=down onpointerdown="location = '${next}'">Down</button>
    <select onchange="location = '${next}'"><option>a<option>b</select>
    <input id=live oninput="location = '${next}'"><input id=box type=checkbox onchange="location = '${next}'">`);
  const agent = await rig.session();
  for (const command of [
    "click a",
    "press Enter #q",
    "type #q --value=kale\n",
    "click #late",
    "click #down",
    "select select --value=b",
    "fill #live --value=x",
    "check #box",
  ]) {
    await agent("navigate", start);
    const { navigated_to, changes } = await agent.json(...command.split(" "));
    assert.match(navigated_to ?? command, new RegExp(new URL(next).pathname));
    findRef(changes, "button", "Arrived");
  }
});

test("a link that fails, answers with no page or opens a tab is reported as that", async () => {
  const empty = server.route("/no-content", (_, response) => response.writeHead(204).end());
  const broken = server.route("/broken", (request) => request.socket.destroy());
  const next = server.page("<h1>Next</h1>");
  const agent = await open(`<a id=empty href="${empty}">Empty</a> <a id=broken href="${broken}">Broken</a>
    <a id=tab target=_blank href="${next}">Tab</a>`);
  assert.equal((await agent.json("click", "#empty")).navigated_to, undefined);
  const [tab] = (await agent.json("click", "#tab")).new_tabs;
  assert.match(await agent("observe", "--tab-id", tab.tab_id), /Next/);
  assert.match(await agent("click", "#broken"), /error page/);
});

test("an action that closes its tab is a success that says so", async () => {
  const closing = server.page(`<button onclick="report('closing'); window.close()">Close</button>`);
  const agent = await open(`<a target=_blank rel=opener href="${closing}">Open</a>`);
  const [{ tab_id }] = (await agent.json("click", "a")).new_tabs;
  assert.match(await agent("click", "button", "--tab-id", tab_id), /^click ok[\s\S]*tab \d+ has closed/);
});

test("an action that removes or navigates its own frame is a success that shows the change", async () => {
  const next = server.slow(300, "<button>Second step</button>");
  const inner = server.page(`<button onclick="parent.postMessage('', '*')">Remove</button>
    <input aria-label=Code onkeydown="frameElement.remove()"><a href="${next}">Onward</a>`);
  const agent = await rig.session();
  for (const [site, expected, ...command] of [
    [server.otherSite(inner), /^- .*Remove/m, "click", "--name", "Remove"],
    [inner, /^- .*Remove/m, "press", "Enter", "--name", "Code"],
    [server.otherSite(inner), /Second step/, "click", "--name", "Onward"],
  ]) {
    const page = `<iframe id=f src="${site}"></iframe><script>onmessage = () => f.remove()</script>`;
    await agent("navigate", server.page(page));
    assert.match(await agent(...command), expected);
  }
});

test("a frame that an action navigates is awaited until its document is parsed", async () => {
  // No request is open while this script runs.
  const next = server.page(`<script>for (const end = Date.now() + 600; Date.now() < end; );
    parent.postMessage("", "*")</script>`);
  const agent = await open(`<iframe name=f src="${server.otherSite(server.page("First"))}"></iframe>
    <a target=f href="${server.otherSite(next)}">Onward</a><p id=said></p>
    <script>onmessage = () => (said.textContent = "Frame ready")</script>`);
  assert.match(await agent("click", "--name", "Onward"), /Frame ready/);
});

test("a timeout in mid-action leaves the effect unknown", async () => {
  const held = server.held();
  const agent = await open(`<a href="${held.url}">Slow</a>`);
  const holding = await agent.fails("deadline_exceeded", "press", "a", "--hold-ms", "1m", "--timeout", "3s");
  assert.equal(holding.data.effect_state, "unknown");
  const error = await agent.fails("navigation_timeout", "click", "a", "--timeout", "3s");
  assert.equal(error.data.effect_state, "unknown");
  held.release();
});

test("a connection lost in mid-action leaves the effect unknown, and nothing is repeated", async () => {
  const held = server.held();
  const agent = await open(`<a href="${held.url}" onclick="report('clicked')">Slow</a>`);
  const { pid } = await rig.bsk.json("status");
  const click = agent.start("click", "a");
  await held.requested();
  process.kill(pid, "SIGKILL");
  assert.equal((await click.fails("connection_lost")).data.effect_state, "unknown");
  held.release();
  await agent("wait", "--text", "done");
  assert.equal(server.reports("clicked").length, 1);
});

test("wait ends when text, an element, the URL or the network is as asked, and says little", async () => {
  const held = server.held();
  const agent = await open(`<p id=spinner>Loading</p>${SHOW}${"<p><a href=#>Row</a>".repeat(500)}<script>
    onload = () => fetch("${held.url}").then(() => {
      spinner.remove(); show("Saved"); history.pushState(null, "", "/orders/12/done");
    })</script>`);
  await held.requested();
  const waits = [
    ["--text", "Saved"],
    ["--no-text", "Loading"],
    ["#spinner", "--gone"],
    ["--role", "button", "--name", "Saved"],
    ["--url", "/orders/*/done"],
    ["--network-idle"],
  ];
  for (const wait of waits) await agent.fails("wait_timeout", "wait", ...wait, "--timeout", "400ms");
  const waiting = agent.start("wait", ...waits[3]);
  held.release();
  findRef((await waiting.json()).found, "button", "Saved");
  for (const wait of waits) assert.ok((await agent("wait", ...wait)).length < 120);
  await agent.fails("invalid_argument", "wait");
});

test("a choice that is drawn on two lines beside its box is not doubted", async () => {
  const agent = await rig.session(
    server.page(`<div><div id=chosen></div>
    <input role=combobox aria-label=Set aria-expanded=false onclick="sets.hidden = false"></div>
    <div id=sets role=listbox hidden>
      <div role=option onclick="chosen.innerHTML = this.innerHTML; sets.hidden = true">Basic<br>(two labels)</div>
    </div>`),
  );
  assert.doesNotMatch(
    await agent("select", "--label", "Set", "--value", "Basic (two labels)"),
    /does not show/,
  );
});
