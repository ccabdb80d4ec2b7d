// A session's account of its tabs, windows, groups, files and loans.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { attachment } from "../../support/files.js";
import { isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

const file = server.route("/seeds", (_, response) =>
  response.writeHead(200, attachment("seeds.csv")).end("kale"),
);

/** Created, closed, retained and unknown, for each kind. */
function counts(receipt) {
  const row = ({ created, closed, retained, unknown }) => [created, closed, retained, unknown];
  return Object.fromEntries(["tabs", "windows", "groups", "files"].map((kind) => [kind, row(receipt[kind])]));
}

test("the receipt accounts for all that a session made, across a restart of the worker", async () => {
  const [lent, lost] = [await person.openTab(server.page("Lent")), await person.openTab(server.page("Lost"))];
  const agent = await rig.session(
    server.page(`<a id=file href="${file}">File</a>
      <button id=popup onclick="open('${server.page("Popup")}', '', 'width=300,height=200')">Popup</button>`),
  );
  await agent("click", "#file");
  await agent("download", "#file", "--out", "saved.csv");
  await agent("get-html", "--out", "page.html");
  await agent("get-html", "--out", "page.html");
  await agent("screenshot", "--out", "page.png", "--foreground", "To take its picture");
  await agent("trace", "--out", "trace.json");
  await agent("click", "#popup");

  const result = await agent.json("tab", "create", "--url", server.page("<h1>Result</h1>"));
  assert.deepEqual((await agent.json("tab", "keep")).window_id, person.windowId);
  assert.equal((await witness.tabs.get(lost.id)).active, true, "the person's tab stays in front");
  await agent.fails("agent_window_scope", "observe", "--tab-id", result.tab_id);
  await agent.borrow(lent.id);
  await agent.fails("tab_is_borrowed", "tab", "keep", lent.id);
  await agent.borrow(lost.id);
  await witness.tabs.remove(lost.id);
  await bsk.fails("worker_panicked", "crash-worker");

  const midway = await agent.json("session", "receipt");
  assert.deepEqual(midway.tabs, { created: 3, closed: 0, retained: 3, unknown: 0, in_use: 2 });
  assert.deepEqual([midway.borrowed, midway.returned], [2, 0]);

  const [receipt] = (await agent.json("session", "stop")).receipts;
  assert.deepEqual(counts(receipt), {
    tabs: [3, 2, 1, 0],
    // In Firefox a tab stands in for the popup.
    windows: isFirefox ? [1, 1, 0, 0] : [2, 2, 0, 0],
    groups: [1, 1, 0, 0],
    files: [5, 0, 5, 0],
  });
  assert.deepEqual(
    receipt.left.map(({ detail }) => detail),
    [
      ...["saved.csv", "page.html", "page.png", "trace.json"].map((name) => path.join(rig.dir, name)),
      "handed to the person",
      "seeds.csv is in the browser's downloads folder",
    ],
  );
  assert.deepEqual(receipt.loans, [
    { tab_id: lent.id, returned: true, ended: null },
    { tab_id: lost.id, returned: false, ended: "was closed" },
  ]);
  assert.equal(receipt.foreground[0].reason, "To take its picture");
  assert.deepEqual(receipt.unknown_actions, []);
  const { windowId, groupId } = await witness.tabs.get(result.tab_id);
  assert.deepEqual({ windowId, groupId }, { windowId: person.windowId, groupId: -1 });
});

test("over MCP a receipt is a few lines, and tells of a window that the person keeps open", async (t) => {
  const mcp = await stdioClient(rig, t);
  const { id: session, windowId } = await rig.session(server.page("<h1>Result</h1>"));
  await witness.tabs.create({ windowId, url: server.page("Theirs"), active: false });
  const [, tab] = /^kept tab_id=(\d+)/.exec(await mcp.text("tab", { action: "keep", session }));
  await until(async () => (await witness.tabGroups.query({})).length === 0);
  assert.match(await mcp.text("status", { action: "session_receipt", session }), /^receipt .*\(in use: 1\)/s);
  assert.deepEqual((await mcp.text("session", { action: "stop", session })).split("\n"), [
    `stopped ${session}`,
    "  tabs: created=1 closed=0 retained=1 unknown=0",
    "  windows: created=1 closed=0 retained=1 unknown=0",
    "  groups: created=1 closed=1 retained=0 unknown=0",
    `  retained tab ${tab}: handed to the person`,
    `  retained window ${windowId}: it holds tabs that are not the session's`,
  ]);
});
