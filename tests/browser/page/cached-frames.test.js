// The frames of a page that has come back from the back/forward cache.

import assert from "node:assert/strict";
import test from "node:test";
import { SettingsPage, startRig } from "../../support/index.js";

const rig = await startRig();
const { person, server, witness } = rig;

const NAMES = ["Same", "Cross", "Nested", "Shadowed"];
const button = (name) =>
  `<button onclick="console.error('in ${name}'); report('${name}', confirm('Sure?'))">${name}</button>`;
const framed = (url) => `<iframe src="${url}"></iframe>`;

function pageWithFrames() {
  const cross = server.otherSite(server.page(button("Cross") + framed(server.page(button("Nested")))));
  return server.page(`${framed(server.page(button("Same")))}<iframe height=220 width=400 src="${cross}"></iframe>
    <div><template shadowrootmode=open>${framed(server.page(button("Shadowed")))}</template></div>
    <button onclick="document.querySelector('iframe').remove()">Drop</button>
    <script>onpageshow = (event) => report("restored", event.persisted)</script>`);
}

async function leaveAndReturn(agent) {
  await agent("navigate", server.page("Away"));
  await agent("navigate", "back");
  await server.reported("restored", true);
}

test("a frame that has gone into the cache with the pointer in it holds up no click", async () => {
  const agent = await rig.session();
  for (const name of ["First", "Second", "Third"]) {
    await agent("navigate", server.page(framed(server.page(button(name)))));
    await agent("click", "--name", name, "--dialog", "accept");
    await server.reported(name, true);
  }
});

async function usesEveryFrame(agent) {
  for (const name of NAMES) {
    await agent("click", await agent.ref("button", name), "--dialog", "accept");
    await server.reported(name, true);
  }
  const { entries } = await agent.json("console");
  assert.deepEqual(
    entries.map((it) => it.text),
    NAMES.map((name) => `in ${name}`),
  );
}

test("after Back, frames are read and used as before", async () => {
  const agent = await rig.session(pageWithFrames());
  const before = await agent("observe");
  await leaveAndReturn(agent);
  assert.equal(await agent("observe"), before);
  await usesEveryFrame(agent);
  await agent("click", "--by-text", "Drop", "--expect", "no_console_errors", "--expect", "no_text=Same");
});

test("so are those of a tab that came back before it was lent", async () => {
  const tab = await person.openTab(pageWithFrames());
  const away = server.page("<script>onload = () => setTimeout(() => history.back())</script>");
  await witness.tabs.update(tab.id, { url: away });
  await server.reported("restored", true);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await usesEveryFrame(agent);
});

test("a site that is blocked meanwhile closes its frame, and the frame inside that", async () => {
  const agent = await rig.session(pageWithFrames());
  const nested = await agent.ref("button", "Nested");
  await leaveAndReturn(agent);
  await new SettingsPage(person).addRule("block", `localhost:${server.port}`);
  const text = await agent("observe");
  assert.match(text, /"Same"[\s\S]*blocked site: localhost[\s\S]*"Shadowed"/);
  assert.doesNotMatch(text, /Cross|Nested/);
  assert.notEqual((await agent.run("click", nested)).code, 0);
  assert.deepEqual(server.reports("Nested"), []);
});
