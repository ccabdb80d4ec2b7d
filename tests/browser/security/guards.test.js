// A limit holds whichever command does the deed: a press, a scroll or a fetch.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { isFirefox, SettingsPage, startRig } from "../../support/index.js";

const rig = await startRig();
const { person, server, witness } = rig;
const settings = new SettingsPage(person);

const BLOCKED = `localhost:${server.port}`;
const requestsToBlocked = () =>
  server.requests.filter(({ headers }) => headers.host === BLOCKED).map((it) => it.url);

test("whatever presses a control passes “Ask before paying”", async () => {
  await settings.press("risky");
  await writeFile(path.join(rig.dir, "scan.txt"), "scan");
  const agent = await rig.session(
    server.page(`<body onclick="report('pressed', event.target.id)" onchange="report('pressed', event.target.id)">
      <button id=pay>Pay now</button> <label><input id=box type=checkbox> Delete my account</label>
      <div id=switch role=switch aria-checked=false tabindex=0>Send invoices</div>
      <select id=bulk aria-label=Action><option>Keep<option>Delete selected</select>
      <button id=combo aria-haspopup=listbox>Place order</button>`),
  );
  for (const command of [
    ["upload", "#pay", "--file", "scan.txt"],
    ["download", "#pay", "--out", "bill.txt"],
    ["check", "#box"],
    ["check", "#switch"],
    ["select", "#bulk", "--value", "Delete selected"],
    ["select", "#combo", "--value", "Now"],
    ["press", "ArrowDown", "#bulk"],
    ["type", "#pay", "--value", " "],
  ]) {
    const error = await agent.fails("confirmation_timeout", ...command, "--timeout", "1s");
    assert.equal(error.data.effect_state, "none", command.join(" "));
  }
  const call = agent.start("check", "#box");
  await person.allow(call);
  await call.json();
  await server.reported("pressed", "box");
  assert.deepEqual([...new Set(server.reports("pressed"))], ["box"]);
  await settings.press("risky");
});

test("nothing scrolls under a read-only loan", async () => {
  const rows = Array.from({ length: 80 }, (_, row) => `<p id=row${row} style="height:60px">Mail ${row}`);
  const tab = await person.openTab(
    server.page(`${rows.join("")}<script>onscroll = () => report("scrolled")</script>`),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id, "--read-only");
  if (isFirefox) {
    // It draws what is out of view where that lies.
    const { stdout } = await agent.run("screenshot", "--full-page", "--json");
    assert.ok(JSON.parse(stdout).height > 80 * 60);
    assert.match(stdout, /taken without scrolling/);
    assert.equal((await agent.json("screenshot", "#row70")).height, 60);
  } else {
    for (const subject of ["--full-page", "#row70"])
      await agent.fails("loan_read_only", "screenshot", subject);
  }
  for (const command of [
    ["scroll-to", "#row70"],
    ["hover", "#row70"],
  ])
    await agent.fails("loan_read_only", ...command);
  await agent("screenshot");
  await agent("screenshot", "#row1");
  await agent("evidence", "--out", "report/");
  await agent("request-help", "--prompt", "Look here", "--target", "#row70", "--timeout", "1s");
  assert.match(await agent("find", "Mail 70"), /Mail 70/);
  assert.match(await agent("observe", "--viewport"), /Mail 0\b/);
  assert.deepEqual(server.reports("scrolled"), []);
});

test("a frame of a blocked site stays out of the picture after the back/forward cache", async () => {
  await settings.addRule("block", BLOCKED);
  const framed = `<iframe src="${server.otherSite(server.page("Gold bars"))}"></iframe>`;
  const tab = await person.openTab(
    server.page(`${framed}<script>onpageshow = (event) => report("shown", event.persisted)</script>`),
  );
  const away = server.page("<script>onload = () => setTimeout(() => history.back())</script>");
  await witness.tabs.update(tab.id, { url: away });
  await server.reported("shown", true);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await agent.fails("site_blocked", "screenshot");
  assert.doesNotMatch(await agent("observe"), /Gold/);
});

test("a blocked site gets no request for a style sheet, nor from a page's workers", async () => {
  const sheet = server.otherSite("/theme.css");
  const script = (name, code) =>
    server.route(name, (_, response) =>
      response.writeHead(200, { "content-type": "text/javascript" }).end(code),
    );
  const attempt = `fetch("${server.otherSite("/from-worker")}", { mode: "no-cors" }).then(() => "reached", () => "refused")`;
  script("/shared.js", `onconnect = async ({ ports }) => ports[0].postMessage(await ${attempt})`);
  script("/service.js", `onmessage = async ({ source }) => source.postMessage(await ${attempt})`);
  const agent = await rig.session(
    server.page(`<link rel=stylesheet href="${sheet}"><button onclick="textContent = 'Done'">Go</button><script>
      new SharedWorker("/shared.js").port.onmessage = ({ data }) => report("shared", data);
      navigator.serviceWorker.onmessage = ({ data }) => report("service", data);
      navigator.serviceWorker.register("/service.js", { scope: "/none" }).then((it) => (it.installing ?? it.active).postMessage(0));
    </script>`),
  );
  await agent("hover", "button");
  assert.match(await agent("click", "button"), /Done/);
  await server.reported("shared", "refused");
  await server.reported("service", "refused");
  assert.deepEqual(requestsToBlocked(), []);
});
