// Conditions: `assert`, and the same language before and after an action.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server, person } = rig;

let status;
server.route("/orders", (_, response) => response.writeHead(status).end());

const SHOP = `<title>Seed shop</title><h1>Basket</h1><ul><li>Kale<li>Leek<li hidden>Okra</ul><p id=total>Total 12
  <label>Name <input value=Ann></label> <label>Password <input type=password value=hunter2-hunter3></label>
  <label><input type=checkbox checked> Gift</label> <button disabled>Undo</button>
  <button id=order onclick="order()">Order</button> <button id=boom onclick="missing()">Boom</button>
  <p id=said>Your password is hunter2-hunter3
  <script>
    async function order() {
      report("ordered");
      const { ok } = await fetch("/orders", { method: "POST" });
      setTimeout(() => (said.textContent = ok ? "Order saved" : "Order refused"), 600);
    }
  </script>`;

/** Passes only if the contract does, and gives `assert` the time that a slow machine needs. */
const holds = (agent, ...flags) => agent("assert", ...flags, "--timeout", "20s");

/** The facts that fail a contract. On a slow machine the page may not be read at the first try. */
async function failures(agent, ...flags) {
  for (let timeout = 400; ; timeout *= 3) {
    const error = await agent.fails("assertion_failed", "assert", ...flags, "--timeout", timeout);
    assert.equal(error.exit_code, 6);
    if (!error.data.actual.includes("was not read within"))
      return error.data.checks.map(({ verdict, actual }) => `${verdict}: ${actual}`.replace(/@e\d+ /, ""));
  }
}

const contract = (json) => ["--contract", JSON.stringify(json)];

test("assert checks the page, and sets what it expected beside what it found", async () => {
  const agent = await rig.session(server.page(SHOP, { path: "/basket" }));
  const flags = ["li", "--count", 2, "--text", "total 12", "--no-text", "Okra", "--url", "/bas*"];
  assert.match(
    await holds(agent, ...flags, "--title", "Seed", "--no-console-errors"),
    /^assert ok tab=\d+ waited_ms=\d+\npassed: the count of li is 2\n(passed: .*\n?){5}/,
  );
  const passing = [
    { label: "Name", value: "Ann", state: "enabled" },
    { label: "Gift", state: "checked" },
    { role: "button", name: "Undo", state: "disabled" },
    { target: "#total", contains: "12" },
    { any: ["text=Nothing", { not: { target: "#none" } }] },
  ];
  await holds(agent, ...contract({ all: passing }));
  assert.match((await agent.json("wait", "#order", ...contract(passing))).found, /^@e\d+ button "Order"/);
  await agent.fails("wait_timeout", "wait", "li", "--count", 3, "--timeout", "1s");
  const criteria = JSON.stringify({ all: passing, any: [{ url_contains: "/basket" }], stable_for_ms: 0 });
  const helped = await agent.json("request-help", "--prompt", "Check it", "--completion-criteria", criteria);
  assert.equal(helped.outcome, "completed");

  const failing = [
    { target: "li", count: ">2" },
    { label: "Name", value: "Bob" },
    { label: "Gift", state: "unchecked" },
    "text=Total 13",
    "title=Till",
    "text=Basket",
    { not: { target: "#none", state: "checked" } },
    { not: { target: "li", value: "Okra" } },
  ];
  assert.deepEqual(await failures(agent, ...contract(failing)), [
    "failed: the count is 2",
    'failed: it is "Ann"',
    'failed: checkbox "Gift" [checked]',
    'failed: it does not show; the nearest is "Total 12 Name Password Gift Undo Order Boom"',
    'failed: the title is "Seed shop"',
    "unknown: nothing matches",
    "unknown: 2 elements match; name one",
  ]);
  const { stderr } = await agent.run("assert", "--url", "/done", "--timeout", "1s");
  assert.match(
    stderr,
    /^error: .* in 1s\n {2}expected: the URL has "\/done"\n {2}actual: +the URL is ".*\/basket"\n/,
  );
  await agent.fails("ref_not_found", "assert", "e999", "--gone");
  await agent.fails("invalid_selector", "assert", "[[");
});

test("a right guess at a secret fares as a wrong one does", async () => {
  const agent = await rig.session(server.page(SHOP));
  const guesses = (start) => [
    `text=password is ${start}`,
    `by_text=password is ${start}`,
    { label: "Password", contains: start },
    { target: "#said", contains: start },
    `target=input[value^=${start}]`,
  ];
  const right = await failures(agent, ...contract(guesses("hun")));
  assert.equal(right.length, 5);
  assert.deepEqual(right, await failures(agent, ...contract(guesses("xyz"))));
  assert.match((await failures(agent, "--no-text", "hunter2-hunter3"))[0], /^unknown: that is a secret/);
});

test("nothing passes on what could not be seen", async () => {
  const tab = await person.openTab(server.page("<h1>Mine</h1>"));
  const agent = await rig.session();
  await agent.borrow(tab.id);
  assert.match((await failures(agent, "--no-console-errors"))[0], /^unknown: .* before its log began/);
  await agent("reload");
  await holds(agent, "--no-console-errors");

  const broken = server.route("/broken", (request) => request.socket.destroy());
  await agent("navigate", server.page(`<h1>Outer</h1><iframe src="${broken}"></iframe>`));
  assert.match((await failures(agent, "--no-text", "Error"))[0], /^unknown: 1 frame did not answer/);
  await holds(agent, "--text", "Outer");
  assert.match(await agent("wait", "--no-text", "Error"), /note: 1 frame did not answer/);
});

test("--require stops an action, and --expect judges only what followed it", async () => {
  const agent = await rig.session(server.page(SHOP));
  const file = path.join(rig.dir, "saved.json");
  const saved = '\ufeff{\r\n"text": "Order saved",\r\n"response": "POST /orders 201"\r\n}\r\n';
  await writeFile(file, saved, "utf16le");

  const unmet = await agent.fails("assertion_failed", "click", "#order", "--require", "text=Total 99");
  assert.equal(unmet.data.effect_state, "none");
  const typo = await agent.fails("invalid_selector", "click", "#order", "--expect", "target=[[");
  assert.equal(typo.data.effect_state, "none");
  assert.deepEqual(server.reports("ordered"), []);

  assert.match(await agent("click", "#boom"), /^click ok/);
  status = 201;
  const clean = ["--expect", "no_console_errors", "--require", "text=Total 12"];
  assert.match(
    await agent("click", "#order", "--expect", file, ...clean),
    /\nas expected: .*"Order saved" shows/,
  );
  await holds(agent.with({ input: saved }), "--contract", "-");
  assert.match((await failures(agent, "--no-console-errors"))[0], /^failed: 1 error.*missing is not defined/);

  status = 500;
  const { message, data } = await agent.fails("assertion_failed", "click", "#order", "--expect", file);
  assert.match(message, /^click was done, but .*\nactual: +500 POST http.*"Order refused"/s);
  assert.deepEqual([data.effect_state, data.result.action], ["committed", "click"]);
  assert.equal(server.reports("ordered").length, 2);
});

test("MCP has the same conditions", async (t) => {
  const mcp = await stdioClient(rig, t);
  const { id: session } = await rig.session(server.page(SHOP));
  status = 201;
  const click = { session, action: "click", target: "#order" };
  await mcp.fails("invalid_argument", "pointer", { ...click, require: "Total" });
  assert.match(await mcp.text("pointer", { ...click, expect: { text: "Order saved" } }), /as expected/);
  const claim = { session, action: "assert", target: "li", count: 2, contract: { not: { text: "Okra" } } };
  assert.match(await mcp.text("wait", claim), /^assert ok/);
  const text = await mcp.fails("assertion_failed", "wait", { ...claim, count: 3, timeout: "1s" });
  assert.match(text, /expected: the count of li is 3/);
});

test("an accent matches however it is written, so its absence cannot be asserted wrongly", async () => {
  for (const [shown, typed] of [
    ["NFD", "NFC"],
    ["NFC", "NFD"],
  ]) {
    const html = `<p>Échec du dépôt</p><button onclick="report('again')">Réessayer</button>
      <select aria-label=Pays><option value=1>Chili<option value=2>Pérou</select>`;
    const agent = await rig.session(server.page(html.normalize(shown)));
    const [failure, button, country] = ["échec du dépôt", "Réessayer", "Pérou"].map((it) =>
      it.normalize(typed),
    );
    await holds(agent, "--text", failure);
    await agent.fails("assertion_failed", "assert", "--no-text", failure, "--timeout", "2s");
    assert.match((await agent("find", failure)).normalize(), /Échec du dépôt/);
    await agent("select", "--label", "Pays", "--value", country);
    await agent("click", "--name", button);
    await agent("click", "--by-text", button);
  }
  await until(() => server.reports("again").length === 4);
});
