// Site memory, and a session's context.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { httpClient, httpServer, stdioClient } from "../../support/agent/mcp.js";
import { SettingsPage, startRig } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server } = rig;

let button = "Sow";
const plot = server.route("/plot", (_, response) => {
  response.writeHead(200, { "content-type": "text/html", "set-cookie": "sid=8f14e45fceea167a5a36" });
  response.end(`<script src=/report.js></script><title>Plot</title><label>Crop <input id=crop></label>
    <button onclick="report('sown', crop.value); this.after('Planted')">${button}</button>`);
});
const SOW = ["click", "--role", "button", "--name", "Sow"];
const KNOWN = /flows known here: sow \(/;

test("a proven flow is kept, named on arrival, and counted at each replay", async () => {
  const first = await rig.session(server.otherSite(plot), "--agent", "Gardener");
  await first("navigate", plot);
  await first("fill", "--label", "Crop", "--value", "kale");
  await first.fails("flow_unproven", "memory", "save", "sow");
  await first.fails("assertion_failed", "assert", "--text", "Planted", "--timeout", "200ms");
  await first.fails("flow_unproven", "memory", "save", "sow");
  await first(...SOW, "--expect", "text=Planted");
  assert.match(await first("memory", "save", "sow", "--from", 2), /^saved sow steps=5 .* variables=crop/);
  await first.fails("flow_exists", "memory", "save", "sow");

  const agent = await rig.session();
  assert.doesNotMatch(await agent("navigate", server.otherSite(plot)), KNOWN);
  assert.match(await agent("navigate", plot), KNOWN);
  assert.doesNotMatch(await agent("tab", "create", "--url", plot), KNOWN);
  assert.match(await (await rig.session())("tab", "create", "--url", plot), KNOWN);
  const lent = await (await rig.session()).borrow((await person.openTab(plot)).id);
  assert.match(lent.notes.join(), KNOWN);
  assert.deepEqual(server.reports("sown"), ["kale"]);

  assert.match(await agent("replay", "sow", "--set", "crop=leek"), /flow sow: 1 ok, 0 failed/);
  await server.reported("sown", "leek");
  button = "Dig";
  assert.equal((await agent.run("replay", "sow", "--timeout", "500ms")).code, 1);
  button = "Sow";
  await agent.fails("invalid_argument", "replay", "sow", "--set", "unknown=1");
  await agent.fails("flow_not_found", "replay", "reap");
  const { successes, failures, targets, provenance, sites } = await bsk.json("memory", "show", "sow");
  assert.deepEqual([successes, failures, sites], [1, 1, [new URL(plot).origin]]);
  assert.deepEqual(targets, [
    { step: 2, found: 2, missed: 0, confidence: 0.78 },
    { step: 4, found: 1, missed: 1, confidence: 0.45 },
  ]);
  assert.deepEqual([provenance.session, provenance.agent], [first.id, "Gardener"]);
  await bsk("memory", "forget", "sow");
});

test("MCP has the same memory, and each HTTP tenant has its own", async (t) => {
  const http = await httpServer(rig, t);
  const stranger = await httpClient({ ...http, token: await bsk("mcp", "token", "add", "other") });
  const [local, tenant] = [await stdioClient(rig, t), await httpClient(http)];
  const names = async (mcp) =>
    (await mcp.text("status", { action: "memory_list" })).match(/^[a-z]+(?= +http)/gm);
  for (const [mcp, name] of [
    [local, "sow"],
    [tenant, "theirs"],
  ]) {
    const session = (await mcp.text("session", { action: "start" })).split("\n")[0];
    assert.doesNotMatch(await mcp.text("navigate", { session, url: plot }), /flows known/);
    await mcp.text("wait", { action: "assert", session, title: "Plot" });
    await mcp.text("flow", { action: "memory_save", session, name });
    assert.match(await mcp.text("flow", { action: "replay", session, trace: name }), /1 ok, 0 failed/);
    if (mcp === local) continue;
    await mcp.fails("flow_not_found", "flow", { action: "replay", session, trace: "sow" });
    await mcp.fails("not_for_tenants", "navigate", { session, url: plot, evidence: "out" });
    for (const step of [
      "memory export --out x",
      "memory import x",
      "evidence --out x",
      "reload --evidence x",
    ]) {
      await mcp.fails("not_for_tenants", "batch", { session, steps: [step] });
    }
    await mcp.fails("flow_not_found", "batch", { session, steps: ["memory forget sow"] });
  }
  assert.deepEqual(
    [await names(local), await names(tenant), await names(stranger)],
    [["sow"], ["theirs"], null],
  );
  await local.text("flow", { action: "memory_export", out: "flows.json" });
  await local.text("flow", { action: "memory_forget", name: "sow" });
  await local.text("flow", { action: "memory_import", file: "flows.json" });
  assert.match(
    await local.text("status", { action: "memory_show", name: "sow" }),
    /imported: .* "flows.json"/,
  );
});

test("a session's tabs, notes and trace move to another, under the site rules and without cookies", async (t) => {
  const first = await rig.session(`${plot}?bed=2&token=3f9a1c77be20d4e5`);
  const current = await first.currentTab();
  await first(...SOW, "--expect", "text=Planted", "--note", "Bed 2 is done");
  await first("tab", "create", "--url", server.page("<title>Shed</title>", { path: "/shed" }));
  await first("tab", "create", "--url", server.otherSite(plot));
  await first("tab", "select", current);
  await first("observe", "--note", "Water it next");
  assert.match(await first("session", "export", "--out", "context.json"), /tabs=3 notes=2 steps=5/);
  await first.fails("file_exists", "session", "export", "--out", "context.json");
  const file = path.join(rig.dir, "context.json");
  const exported = readFileSync(file, "utf8");
  assert.doesNotMatch(exported, /8f14e45f|3f9a1c77/);
  const context = JSON.parse(exported);
  context.tabs.push({ url: "javascript:report('ran')" });
  writeFileSync(file, `\ufeff${JSON.stringify(context)}`, "utf16le");

  await new SettingsPage(person).addRule("block", `localhost:${server.port}`);
  const agent = await rig.session();
  const { code, stdout } = await agent.run("--json", "session", "import", "context.json");
  const { failed, session_notes } = JSON.parse(stdout);
  assert.deepEqual([code, ...failed.map(({ reason }) => reason)], [1, "site_blocked", "invalid_url"]);
  assert.deepEqual(session_notes, ["Bed 2 is done", "Water it next"]);
  const { tabs } = await agent.json("tab", "list", "--scope", "agent");
  const places = tabs.map((tab) => `${tab.url} ${tab.current ?? false}`);
  assert.deepEqual(places, [`${plot}?bed=2 true`, `${server.url("/shed")} false`]);
  const { steps } = (await agent.json("trace")).trace;
  assert.deepEqual([steps[1].op, steps[1].imported, server.reports("sown").length], ["click", true, 1]);

  const mcp = await stdioClient(rig, t);
  const again = { session: agent.id, out: "again.json" };
  assert.match(await mcp.text("flow", { action: "session_export", ...again }), /tabs=2 notes=2/);
  const session = (await rig.session()).id;
  const imported = await mcp.text("flow", { action: "session_import", session, file: again.out });
  assert.match(imported, /imported tabs=2.*earlier note: "Water it next"/s);
});
