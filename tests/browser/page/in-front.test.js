// What a covered page is told of its visibility and focus, and that it learns the truth again.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, startRig, until, untilHidden } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person } = rig;

const SHOWN = "visible false true";
const HIDDEN = "hidden true false";
const reporting = (name) => `<script>
  const state = () => [document.visibilityState, document.hidden, document.hasFocus()].join(" ");
  report("${name} at first", state());
  document.addEventListener("visibilitychange", () => report("${name}", state()));
  onfocus = onblur = ({ type }) => report("${name} window", type);
</script>`;
const withFrame = () =>
  server.page(
    `${reporting("page")}<iframe src="${server.otherSite(server.page(reporting("frame")))}"></iframe>`,
  );

/** A tab behind another, so that it is hidden both before the loan and after. */
async function backgroundTab(url) {
  const tab = await person.openTab(url);
  await person.openTab(server.page("Other"));
  await server.reported("page", (state) => state.startsWith("hidden"));
  return tab;
}

test("a session's own page is in front from its first script, whatever its window does", async () => {
  const agent = await rig.session(withFrame());
  await untilHidden(rig, agent);
  await agent("reload");
  await eventually(() => server.reports("frame at first"), [SHOWN, SHOWN]);
  assert.deepEqual(server.reports("page at first"), [SHOWN, SHOWN]);
  // The page that was left has had its chance to save.
  await eventually(() => server.reports("page"), [HIDDEN]);

  assert.equal((await agent.json("observe", "--foreground", "to see the page drawn")).rung, 4);
  await untilHidden(rig, agent);
  assert.deepEqual(server.reports("page"), [HIDDEN]);
  assert.ok(!server.reports("page window").includes("blur"));
});

test("a borrowed page and its frame come to the front, and are hidden again when returned", async () => {
  const tab = await backgroundTab(withFrame());
  const agent = await rig.session(server.page("Own"));
  await untilHidden(rig, agent);
  await agent.borrow(tab.id);
  await untilHidden(rig, agent);
  for (const name of ["page", "frame"]) await server.reported(name, SHOWN);
  await server.reported("page window", "focus");

  await agent("tab", "return", tab.id);
  for (const name of ["page", "frame"]) await server.reported(name, HIDDEN);
  await server.reported("page window", "blur");
});

test("a page lent for reading is never told that it is seen, nor is the next", async () => {
  const tab = await backgroundTab(withFrame());
  const agent = await rig.session();
  await agent.borrow(tab.id, "--read-only");
  await untilHidden(rig, agent);
  await rig.witness.tabs.reload(tab.id);
  await server.reported("frame at first", HIDDEN);
  await untilHidden(rig, agent);
  await server.reported("page at first", HIDDEN);
  assert.ok(![...server.reports("page"), ...server.reports("frame")].includes(SHOWN));
});

test("a page learns the truth when its loan becomes read-only", async () => {
  const tab = await backgroundTab(withFrame());
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await untilHidden(rig, agent);
  server.reset();
  await agent("reload");
  // In Firefox the frame that was left may report last.
  for (const name of ["page", "frame"])
    await until(() => [name, `${name} at first`].some((it) => server.reports(it).includes(SHOWN)));
  server.reset();
  await agent("tab", "borrow", tab.id, "--read-only");
  for (const name of ["page", "frame"]) await server.reported(name, HIDDEN);
});

test("a site that the loan does not cover is told the truth", async () => {
  const elsewhere = server.otherSite(
    server.page(`${reporting("unlent")}<script>setTimeout(() => report("later", state()), 300)</script>`),
  );
  const tab = await backgroundTab(server.page(`${reporting("page")}<a href="${elsewhere}">Away</a>`));
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await untilHidden(rig, agent);
  await agent.run("click", "a");
  await server.reported("unlent at first", HIDDEN);
  await server.reported("later", HIDDEN);
});

test("a page from the back/forward cache is in front again", async () => {
  const agent = await rig.session(server.page(reporting("page")));
  await untilHidden(rig, agent);
  await agent("navigate", server.page("Next"));
  await server.reported("page", HIDDEN);
  await agent("navigate-back");
  await eventually(() => agent("evaluate", "state()"), SHOWN);
});
