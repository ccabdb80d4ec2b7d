// An agent's own steps, exported and replayed.

import assert from "node:assert/strict";
import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server, bsk } = rig;
const inScratch = (name) => path.join(rig.dir, name);
const PASSWORD = "marrow-trellis-91";

/** The same shop with other ids, wrappers and order on each `edition`, and a slow form on later ones. */
function shop(edition, plants) {
  const frame = server.otherSite(server.page(`<button onclick="report('framed')">Agree</button>`));
  const popup = server.page(`<button onclick="report('popup'); window.close()">Done</button>`);
  const rows = plants.map(
    (plant) => `<tr><td>${plant}<td><button onclick="report('dug', '${plant}')">Dig</button>`,
  );
  const fields = [
    `<label for=n${edition}>Name</label><input id=n${edition} name=n>`,
    `<label>Password <input type=password name=p></label>`,
    `<label>Bed <select name=b><option value=${edition}1>North<option value=${edition}2>South</select></label>`,
    `<label><input type=checkbox name=w> Water</label>`,
  ];
  const form = `<form>${(edition ? fields.reverse() : fields).join(edition ? "<p>" : "")}<button>Save</button></form>`;
  return `<main></main><p id=said></p><table>${rows.join("")}</table><iframe src="${frame}"></iframe>
    <button onclick="window.open('${popup}', '', 'width=300,height=200')">More</button>
    <script>
      setTimeout(() => { document.querySelector("main").innerHTML = ${JSON.stringify(form)} }, ${edition * 300});
      onsubmit = (event) => {
        event.preventDefault();
        const { n, p, b, w } = event.target;
        if (!confirm("Sure?")) return;
        report("saved", [n.value, p.value, b.selectedOptions[0].label, w.checked]);
        said.textContent = "Planted " + n.value;
      };
    </script>`;
}

const stopsAt = async (agent, ...args) => {
  const { code, stdout } = await agent.run("--json", "replay", ...args);
  assert.notEqual(code, 0, stdout);
  return JSON.parse(stdout).failed;
};

test("a session's steps replay with other values on a page that has changed, and never by a guess", async () => {
  await rig.stopTyping();
  const serve = (edition, plants) => server.page(shop(edition, plants), { path: "/shop" });
  const agent = await rig.session(serve(0, ["Kale"]));
  await agent("fill", "#n0", "--value", "Chard");
  await agent("fill", "--label", "Password", "--value", PASSWORD);
  await agent("select", "--label", "Bed", "--value", "02");
  const water = await agent.ref("checkbox", "Water");
  await agent("check", water);
  await agent.fails("ref_not_found", "click", "e999");
  await agent(
    "click",
    await agent.ref("button", "Save"),
    "--dialog",
    "accept",
    "--expect",
    "text=Planted Chard",
  );
  await agent("click", await agent.ref("button", "Dig"));
  await agent("click", await agent.ref("button", "Agree"));
  const { new_tabs } = await agent.json("click", await agent.ref("button", "More"));
  await agent("click", "--tab-id", new_tabs[0].tab_id, "--role", "button", "--name", "Done");
  await agent.fails("assertion_failed", "assert", "--text", "Never", "--timeout", "200ms");
  await agent("assert", water, "--state", "checked");
  assert.match(await agent("trace", "--out", "shop.json"), /steps=13\n.*name, bed\n.*must --set: password$/);

  const text = await readFile(inScratch("shop.json"), "utf8");
  const journals = path.join(rig.env.BSK_HOME, "journals");
  for (const file of [
    inScratch("shop.json"),
    ...(await readdir(journals)).map((it) => path.join(journals, it)),
  ]) {
    assert.ok(!(await readFile(file, "utf8")).includes(PASSWORD), file);
    assert.equal((await stat(file)).mode & 0o777, 0o600);
  }
  assert.doesNotMatch(text, /"@?e\d+"/);
  const { steps } = JSON.parse(text);
  assert.deepEqual([steps[2].value, steps[2].redacted, steps[7].target.ctx], ["***", true, "Kale"]);
  assert.deepEqual(
    steps.filter(({ op }) => op === "assert").map(({ passed }) => passed),
    [true, false, true],
  );

  const fresh = (await rig.session()).with({ env: { SECRET: "other-secret-7" } });
  const refused = await fresh.fails("invalid_argument", "replay", "shop.json");
  assert.deepEqual([refused.data.names, refused.data.effect_state], [["password"], "none"]);
  assert.match(
    (await fresh.fails("invalid_argument", "replay", "shop.json", "--set", "nmae=x")).hint,
    /name, password, bed/,
  );
  assert.equal((await fresh.json("tab", "list", "--scope", "agent")).tabs[0].url, "about:blank");

  serve(1, ["Leek", "Kale", "Pea"]);
  const values = ["--set-env", "password=SECRET", "--set", "name=Sorrel"];
  const said = await fresh("replay", "shop.json", ...values);
  assert.match(said, /^7: assert .*Planted Sorrel.* ok$.*^12: assert .* skipped$.*^replay ok steps=13/ms);
  await server.reported("saved", ["Sorrel", "other-secret-7", "South", true]);
  await until(() => server.reports("popup").length === 2);
  assert.deepEqual([server.reports("dug"), server.reports("framed").length], [["Kale", "Kale"], 2]);

  serve(0, ["Leek"]);
  const missing = await stopsAt(fresh, "shop.json", ...values, "--timeout", "2s");
  assert.deepEqual([missing.id, missing.reason, missing.effect_state], [8, "target_not_found", "none"]);
  assert.match(missing.message, /nothing matches button "Dig" \[ctx: Kale\].*\n@e\d+ button "Dig"/);
  await fresh("navigate", serve(0, ["Kale", "Kale"]));
  const ambiguous = await stopsAt(fresh, "shop.json", "--from", 8);
  assert.deepEqual(
    [ambiguous.id, ambiguous.reason, ambiguous.data.matches.length],
    [8, "ambiguous_target", 2],
  );
  assert.equal(server.reports("dug").length, 2);
  const unmet = await stopsAt(fresh, "shop.json", "--from", 13, "--timeout", "1s");
  assert.deepEqual([unmet.id, unmet.reason], [13, "assertion_failed"]);
});

test("a journal outlives the host, the worker and its session, and stays its owner's", async () => {
  const url = server.page(`<button>Sow</button><button>Reap</button>`);
  const ann = bsk.with({ env: { BSK_SESSION: "plot", BSK_OWNER: "ann" } });
  const names = async () => (await ann.json("trace")).trace.steps.map(({ target, op }) => target?.name ?? op);
  await ann("session", "start", "--name", "plot");
  await ann("navigate", url);
  assert.deepEqual(await names(), ["navigate"]);
  process.kill((await bsk.json("status")).pid, "SIGKILL");
  assert.deepEqual(await names(), ["navigate"]);
  await ann("click", "--by-text", "Sow");
  await bsk.run("crash-worker");
  await ann("click", "--by-text", "Reap");
  await bsk.fails("session_owned_by_another_thread", "trace", "--session", "plot");
  await ann("session", "stop");
  assert.deepEqual(await names(), ["navigate", "Sow", "Reap"]);
  await bsk.fails("session_owned_by_another_thread", "trace", "--session", "plot");
  await bsk.fails("session_not_found", "trace", "--session", "other");
  await ann("session", "start", "--name", "plot");
  assert.deepEqual(await names(), []);
  await ann("session", "stop");
  assert.deepEqual(await names(), []);
});

test("BrowserSkill's trace replays, over MCP too, and only where a command could act", async (t) => {
  const url = server.page(
    `<form onsubmit="report('sent', q.value); return false"><label>Find <input name=q></label></form>`,
  );
  const target = { tag: "input", name_attr: "q" };
  const steps = [
    { op: "fill", id: 1, page: "p1", target, value: "beans" },
    { op: "press", id: 2, page: "p1", key: "Enter" },
  ];
  const theirs = JSON.stringify({
    recorded_at: "",
    entry: { start_url: url },
    pages: [{ id: "p1", url }],
    steps,
  });
  await writeFile(inScratch("theirs.json"), Buffer.from(`\ufeff${theirs}\r\n`, "utf16le"));
  const agent = await rig.session();
  const client = await stdioClient(rig, t);
  assert.match(
    await client.text("flow", { action: "replay", session: agent.id, trace: "theirs.json" }),
    /replay ok/,
  );
  await server.reported("sent", "beans");
  const ours = await client.text("status", { action: "trace", session: agent.id });
  await client.text("flow", { action: "replay", session: agent.id, trace: ours, set: ["find=peas"] });
  await server.reported("sent", "peas");

  const tab = await rig.person.openTab(url);
  const borrowing = agent.start("tab", "borrow", tab.id, "--read-only");
  await rig.person.allow(borrowing);
  await borrowing.json();
  const refused = await stopsAt(agent, "theirs.json");
  assert.deepEqual([refused.id, refused.reason], [1, "loan_read_only"]);
});
