// Runs the tests that `trace --format playwright` writes, in the system's Chromium.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { CHROMIUM, quietFlags } from "../../support/browser/browser.js";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

const PACKAGES = path.join(import.meta.dirname, "../developing/packages/node_modules");
const project = path.join(rig.dir, "project");
await mkdir(project);
await symlink(PACKAGES, path.join(project, "node_modules"));
const executablePath = execFileSync("which", [CHROMIUM], { encoding: "utf8" }).trim();
const args = quietFlags(server.port).filter((flag) => !flag.startsWith("--disable-features"));
const config = {
  workers: 1,
  expect: { timeout: 3000 },
  use: { actionTimeout: 5000, launchOptions: { executablePath, args } },
};
await writeFile(path.join(project, "playwright.config.mjs"), `export default ${JSON.stringify(config)};`);

/** Gives the message of each test's failure, or "passed". */
async function playwright(file, env = {}) {
  const command = [path.join(PACKAGES, "@playwright/test/cli.js"), "test", file, "--reporter=json"];
  const options = { cwd: project, env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env } };
  const stdout = await new Promise((resolve) => execFile("node", command, options, (_, out) => resolve(out)));
  const { suites, errors } = JSON.parse(stdout);
  assert.deepEqual(errors, []);
  const [{ status, error }] = suites[0].specs[0].tests[0].results;
  return error ? `${error.message}\n${error.snippet}` : status;
}

const exported = (agent, file) =>
  agent.json("trace", "--format", "playwright", "--out", path.join(project, file));

const AWKWARD = `"); process.exit(7); // \`\${1}\` \\ */ </script> ü`;
const PASSWORD = "tr0ub4dor-and-3";
let isBroken = false;
server.mount("/packages/", PACKAGES);
server.route("/api/plants", (_, response) => response.writeHead(isBroken ? 500 : 201).end());
const frame = server.otherSite(
  server.page(`<label>Coupon <input onchange="report('did', 'coupon ' + this.value)"></label>`),
);
const help = server.page(`<title>Help</title><button onclick="report('did', 'thanked')">Thanks</button>`);
const garden = server.page(
  `<title>Garden</title><script src="/packages/@mcp-b/webmcp-polyfill/dist/index.iife.js"></script>
  <form><label>Plant <input name=plant></label><label>Password <input type=password name=secret></label>
  <label>Bed <select name=bed><option>North<option>South</select></label><label><input type=checkbox name=hardy> Hardy</label>
  <span>Remark</span><input oninput="report('did', 'remark ' + this.value)"><button>Add</button></form><p role=status></p>
  <table>${["Red kale", "Kale", "Leek"].map((it) => `<tr><td>${it}<td><button onclick="if (confirm('Sure?')) { report('did', 'dug ${it}'); this.closest('tr').remove() }">Dig</button>`).join("")}</table>
  <div style="cursor:pointer" ondblclick="report('did', 'opened')">Shed door</div><a href="${help}" target=_blank>Help</a>
  <div contenteditable aria-label=Diary role=textbox onkeydown="if (event.key === 'b' && event.ctrlKey) report('did', 'bold ' + this.textContent)"></div>
  <label>Photo <input type=file onchange="report('did', 'file ' + this.files[0].name)"></label><iframe src="${frame}"></iframe>
  <script>
  document.modelContext.registerTool({ name: "water", description: "Waters a bed", execute: ({ bed }) => report("did", "watered " + bed) });
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    report("did", JSON.stringify([...new FormData(event.target)]));
    const said = await fetch("/api/plants", { method: "POST" }).then((it) => (it.ok ? "Added" : "Refused with " + it.status), () => "No connection");
    const dark = matchMedia("(prefers-color-scheme: dark)").matches;
    document.querySelector("[role=status]").textContent = [said, event.target.plant.value, innerWidth + "px", dark && "dark", /iPhone/.exec(navigator.userAgent)].join(" ");
  };</script>`,
  // The polyfill asks for this, which is Chrome's default.
  { headers: { "origin-agent-cluster": "?1" } },
);

test("the test does what the session did, and fails once the application is broken", async (t) => {
  await writeFile(path.join(project, "kale.png"), "kale");
  const agent = await rig.session(garden.replace("http://", ""));
  const dig = [...(await agent("observe")).matchAll(/@(e\d+) button "Dig"/g)][1][1];
  for (const step of [
    ["fill", "--label", "Plant", "--value", AWKWARD, "--note", "One\nthrow 1 \u2028 throw 2"],
    ["fill", "--label", "Password", "--value", PASSWORD],
    ["select", "--label", "Bed", "--option", "South"],
    ["check", "--label", "Hardy"],
    ["fill", "--label", "Remark", "--value", "thirsty"],
    ["click", "--role", "button", "--name", "Add", "--expect", "response=POST /api/plants 2xx"],
    ["assert", "--text", `Added ${AWKWARD}`, "--title", "garden", "--url", "/page-*", "--no-console-errors"],
    ["assert", "--label", "Bed", "--value", "South"],
    [
      "assert",
      "--contract",
      '{"any":[{"text":"Nope"},{"label":"Hardy","state":"checked"}],"no_text":"Refused"}',
    ],
    ["click", dig, "--dialog", "accept"],
    ["assert", "--role", "button", "--name", "Dig", "--count", "2"],
    ["click", "--by-text", "Shed door", "--count", "2"],
    ["fill", "--label", "Diary", "--value", "Rain"],
    ["press", "Ctrl+B"],
    ["upload", "input[type=file]", "--file", path.join(project, "kale.png")],
    ["fill", "--label", "Coupon", "--value", "SEED"],
    ["press", "Tab"],
    ["page-tool", "call", "water", "--input", '{"bed":"South"}'],
    ["storage", "clear"],
  ])
    await agent(...step);
  await agent(
    "tab",
    "select",
    (await agent.json("click", "--role", "link", "--name", "Help")).new_tabs[0].tab_id,
  );
  await agent("click", "--role", "button", "--name", "Thanks", "--expect", "title=Help");
  await server.reported("did", "thanked");
  const recorded = server.reports("did");

  const { test: written } = await exported(agent, "garden.spec.ts");
  assert.deepEqual(
    [written.variables, written.untranslated, written.warnings],
    [["FLOW_PASSWORD", "FLOW_FILE"], [], []],
  );
  const code = await readFile(path.join(project, "garden.spec.ts"), "utf8");
  assert.ok(code.includes('await page.getByRole("button", { name: "Add", exact: true }).click();'));
  assert.ok(!code.includes(PASSWORD));

  server.reset();
  const env = { FLOW_PASSWORD: PASSWORD, FLOW_FILE: "kale.png" };
  assert.equal(await playwright("garden", env), "passed");
  assert.deepEqual(server.reports("did"), recorded);
  t.after(() => {
    isBroken = false;
  });
  isBroken = true;
  assert.match(await playwright("garden", env), /hasResponse/);
});

test("mocks and emulation come along, into the test and into a replay", async () => {
  const agent = await rig.session();
  const add = (text) => ["click", "--role", "button", "--name", "Add", "--expect", `text=${text}`];
  for (const step of [
    ["mock", "add", "/api/plants", "--method", "POST", "--status", "503", "--body", AWKWARD, "--times", "1"],
    ["navigate", garden],
    add("Refused with 503"),
    ["emulate", "--device", "iphone-se", "--color-scheme", "dark"],
    add("Added 375px dark iPhone"),
    ["emulate", "--offline"],
    add("No connection"),
    ["emulate", "--off"],
    ["mock", "add", "/api/plants", "--status", "409"],
    add("Refused with 409"),
    ["mock", "clear", "/api/plants"],
    add("Added"),
  ])
    await agent(...step);
  const posts = () => server.requests.filter(({ url }) => url === "/api/plants").length;
  await exported(agent, "mocked.spec.js");
  assert.deepEqual([await playwright("mocked"), posts()], ["passed", 4]);

  await agent("trace", "--out", "mocked.json");
  const replayed = await (await rig.session())("replay", "mocked.json");
  assert.match(replayed, /^1: mock_add \/api\/plants ok[\s\S]*checked against mocks[\s\S]*replay ok/);
  assert.equal(posts(), 6);
});

test("a step that has no translation is named, and fails the test", async () => {
  const agent = await rig.session(garden);
  await agent("fill", "--label", "Diary", "--value", "Rain today");
  await agent("select-text", "--text", "today");
  await agent.fails("assertion_failed", "assert", "--text", "Sun", "--timeout", "200ms");
  const said = await agent("trace", "--format", "playwright", "--out", path.join(project, "partial.spec.js"));
  assert.match(
    said,
    /\nnot translated: step 3 \(select_text.*\nwarning: step 4 .* commented out\nwarning: the flow has no assertion/,
  );
  assert.match(await playwright("partial"), /Not translated: step 3/);
});
