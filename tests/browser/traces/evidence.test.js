// Evidence bundles: what they hold, what they admit to lacking, and what they leave alone.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { isFirefox, pixel, startRig, untilHidden } from "../../support/index.js";

const rig = await startRig({ covered: false });
const { person, server } = rig;

const at = (...names) => path.join(rig.dir, ...names);
const text = (...names) => readFileSync(at(...names), "utf8");
const json = (...names) => JSON.parse(text(...names));
const SECRET = "turnip-trowel-42";
const MARKUP = `</pre></title><img src=/leak><a href="javascript:1">x</a>`;
const escaped = MARKUP.replaceAll("<", "&lt;");
const shop = server.page(`<title>Shop ${escaped}</title><body style="background:#00ff00">
  <label>Crop <input></label><label>Password <input type=password></label><p>${escaped}</p>
  <button onclick="report('order'); console.error(document.title); fetch('/gone'); this.after('Ordered')">Order</button>`);
const ORDER = ["click", "--role", "button", "--name", "Order"];

test("a bundle has every part under its hash, and its report shows page text as text", async () => {
  const agent = await rig.session(shop);
  await agent("fill", "--label", "Crop", "--value", MARKUP, "--note", "Choosing a crop");
  await agent("fill", "--label", "Password", "--value", SECRET);
  await agent.fails("assertion_failed", "assert", "--text", "Ordered", "--timeout", "300ms");
  await agent(...ORDER, "--expect", "text=Ordered", "--evidence", "unneeded");
  await agent("assert", "--response", "GET /gone 404");
  const saved = await agent.json("evidence", "--out", "proof");
  assert.deepEqual([saved.verdict, saved.missing, existsSync(at("unneeded"))], ["passed", [], false]);

  const { files, version } = json("proof/manifest.json");
  const names = files.map(({ name }) => name);
  assert.deepEqual([version, readdirSync(at("proof")).sort()], [1, [...names, "manifest.json"].sort()]);
  assert.equal(statSync(at("proof")).mode & 0o777, 0o700);
  for (const { name, sha256 } of files) {
    const content = readFileSync(at("proof", name));
    assert.equal(createHash("sha256").update(content).digest("hex"), sha256);
    assert.equal(statSync(at("proof", name)).mode & 0o777, 0o600);
    assert.ok(!content.includes(SECRET), name);
  }
  const { assertions } = json("proof/assertions.json");
  const outcomes = assertions.map(({ passed, checks }) => `${passed} ${checks[0].verdict}`);
  assert.deepEqual(outcomes, ["false failed", "true passed", "true passed"]);
  assert.ok(assertions[0].checks[0].expected.includes("Ordered") && assertions[0].checks[0].actual);
  assert.equal(await pixel(at("proof/screenshot.png"), 300, 300), "#00ff00");
  assert.match(text("proof/snapshot.txt"), /button "Order"/);
  assert.ok(json("proof/console.json").entries.some((entry) => entry.text.includes(MARKUP)));
  assert.ok(json("proof/network.json").entries.some((entry) => entry.status === 404));
  const { timings } = json("proof/timings.json");
  assert.ok(timings.load_ms > 0 && timings.load_ms >= timings.first_byte_ms, JSON.stringify(timings));

  await agent(
    "navigate",
    server.route("/report.html", (_, response) => response.end(text("proof/report.html"))),
  );
  await agent("assert", "--text", MARKUP, "--no-console-errors");
  await agent("assert", "--text", "Choosing a crop");
  await agent("assert", "--role", "heading", "--name", "Passed");
  await agent("assert", "figure img", "--count", 1);
  const markup = await agent("get-html");
  assert.doesNotMatch(markup, /<script|<img src="\/leak|<a href="[^#]/);
  const { box } = await agent.json("inspect", "--role", "link", "--name", "Assertions held");
  assert.ok(box.height > 50, "the CSP lets the report's own style through");
  assert.ok(!server.requests.some(({ url }) => url === "/leak"));

  const before = text("proof/manifest.json");
  await agent.fails("file_exists", "evidence", "--out", "proof");
  assert.equal(text("proof/manifest.json"), before);
});

test("--evidence saves a bundle for each failure, and the failure stays what it was", async (t) => {
  const agent = await rig.session(shop);
  const flags = ["--timeout", "300ms", "--evidence", "failures"];
  writeFileSync(at("taken"), "");
  const refused = await agent.fails("local_failure", ...ORDER, "--evidence", "taken/inside");
  assert.equal(refused.data.effect_state, "none");

  const first = await agent.fails("assertion_failed", "assert", "--text", "Shipped", ...flags);
  assert.equal(first.data.evidence, at("failures"));
  assert.ok(first.message.endsWith(`evidence: ${at("failures/report.html")}`));
  assert.equal(json("failures/manifest.json").failure.reason, "assertion_failed");
  assert.equal(server.reports("order").length, 0);

  assert.equal((await agent.json("session", "receipt")).files.created, 1);

  const steps = [{ op: "click", target: { role: "button", name: "Refund" } }];
  writeFileSync(at("refund.json"), JSON.stringify({ version: 1, steps }));
  const replayed = await agent.run("--json", "replay", "refund.json", ...flags);
  const { reason, data } = JSON.parse(replayed.stdout).failed;
  assert.deepEqual(
    [replayed.code, reason, data.evidence],
    [1, "target_not_found", at("failures/evidence-2")],
  );

  const mcp = await stdioClient(rig, t);
  const asked = { session: agent.id, evidence: "failures" };
  const click = { action: "click", role: "button", name: "Order", expect: "text=Shipped", timeout: "2s" };
  assert.match(
    await mcp.fails("assertion_failed", "pointer", { ...asked, ...click }),
    /evidence-3.*=committed/s,
  );
  const batch = { ...asked, steps: ["assert --text Shipped --timeout 300ms"] };
  assert.match(await mcp.fails("assertion_failed", "batch", batch), /evidence-4/);
  assert.match(
    await mcp.fails("invalid_argument", "wait", { ...asked, action: "assert", text: "x" }),
    /batch/,
  );
});

test("a covered page is redrawn with no change of focus, and what cannot be captured is marked as missing", async (t) => {
  const agent = await rig.session(shop);
  await person.cover();
  await untilHidden(rig, agent);
  const focused = await person.focusedWindow();
  mkdirSync(at("covered"));
  const mcp = await stdioClient(rig, t);
  const said = await mcp.text("flow", { action: "evidence", session: agent.id, out: "covered" });
  assert.match(said, /verdict=unchecked/);
  assert.deepEqual(json("covered/manifest.json").missing, []);
  assert.equal(await pixel(at("covered/screenshot.png"), 300, 300), "#00ff00");
  assert.equal(/<figcaption>[^<]*redrawn/.test(text("covered/report.html")), !isFirefox);
  assert.equal(await person.focusedWindow(), focused);

  await agent("session", "stop");
  const parts = (await agent.json("evidence", "--out", "stopped")).missing.map(({ part }) => part);
  assert.deepEqual(parts, ["screenshot", "snapshot", "console", "network", "timings"]);
  assert.match(text("stopped/report.html"), /The screenshot is missing/);
  await rig.bsk.fails("session_not_found", "evidence", "--session", "none", "--out", "nothing");
  assert.ok(!existsSync(at("nothing")));
});
