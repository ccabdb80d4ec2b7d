// The main path of each feature whose own suite is left to `tests/run --rest`.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { attachment, SEND_FILES, sha256, takeUploads } from "../../support/files.js";
import { measure, startRig, until } from "../../support/index.js";
import { inPopup, resumeAll } from "../../support/person/panel.js";
import { startRecording } from "../../support/person/recording.js";

const rig = await startRig();
const { bsk, person, server } = rig;
const at = (name) => path.join(rig.dir, name);

const PLOT = server.page(`<title>Plot</title><label>Crop <input></label> <output></output>
  <button onclick="report('sown', document.querySelector('input').value); console.log('sowing');
    document.querySelector('output').textContent = 'Planted'">Sow</button>`);

async function sow(crop) {
  const agent = await rig.session(PLOT);
  await agent("fill", "--label", "Crop", "--value", crop);
  await agent("click", "button");
  await agent("assert", "--text", "Planted");
  return agent;
}

test("a file goes up and another comes down", async () => {
  takeUploads(server);
  const url = server.route("/seeds", (_, response) =>
    response.writeHead(200, attachment("a.csv")).end("kale"),
  );
  await writeFile(at("beds.txt"), "beds");
  const agent = await rig.session(
    server.page(`${SEND_FILES}<input type=file onchange="send('sent', files)"><a href="${url}">Seeds</a>`),
  );
  await agent("upload", "input", "--file", "beds.txt");
  await server.reported("sent", ([sent]) => sent.sha256 === sha256("beds"));
  assert.equal(await readFile(await agent("download", "a", "--out", "seeds.csv"), "utf8"), "kale");
  assert.equal((await agent.json("session", "receipt")).files.created, 1);
});

test("a checked flow leaves logs, a picture and evidence", async () => {
  const agent = await sow("kale");
  assert.match(await agent("console"), /sowing/);
  assert.ok((await agent("network")).includes(`200 GET ${PLOT}`));
  assert.match(await agent("timings"), /load/);
  assert.ok(await measure(await agent("screenshot", "--out", "plot.png")));
  assert.equal((await agent.json("evidence", "--out", "proof")).verdict, "passed");
  await agent.fails("assertion_failed", "assert", "--text", "Harvested", "--timeout", "200ms");
});

test("a flow is kept, carried elsewhere and replayed with another value", async () => {
  const first = await sow("kale");
  await first("trace", "--out", "sow.json");
  await first("session", "export", "--out", "context.json");
  await first("memory", "save", "sow");
  await bsk("memory", "export", "--out", "flows.json");
  await bsk("memory", "forget", "sow");
  assert.doesNotMatch(await bsk("memory", "list"), /sow/);
  await bsk("memory", "import", "flows.json");
  assert.match(await bsk("memory", "show", "sow"), /Crop/);

  const second = await rig.session();
  await second("session", "import", "context.json");
  assert.match(await second("tab", "list", "--scope", "agent"), /Plot/);
  for (const [flow, crop] of [
    ["sow", "leek"],
    ["sow.json", "chard"],
  ]) {
    await second("replay", flow, "--set", `crop=${crop}`);
    await server.reported("sown", crop);
  }
});

test("what the person demonstrates is recorded", async () => {
  const { call, click, fill } = await startRecording(rig, ["--url", PLOT]);
  await fill("Crop", "beet");
  await click("button");
  await server.reported("sown", "beet");
  await bsk("record", "stop");
  const deeds = (await call.json()).trace.steps.map(({ op, value }) => [op, value].join(" ").trim());
  assert.deepEqual(deeds.slice(-2), ["fill beet", "click"]);
});

test("the person answers a request for help", async () => {
  const agent = await rig.session(PLOT);
  const call = agent.start("request-help", "--prompt", "Choose a crop");
  await person.allow(call);
  assert.equal((await call.json()).outcome, "continued");
});

test("a pause stops the agent until the person resumes", async () => {
  const agent = await rig.session(PLOT);
  await inPopup(person, agent.id, "alt+p");
  await until(async () => /paused=true/.test(await agent("inbox")));
  await agent.fails("paused", "click", "button");
  await resumeAll(rig);
  assert.deepEqual(server.reports("sown"), []);
  await agent("click", "button");
  await server.reported("sown");
});

test("an emulated tab has another user agent", async () => {
  const agent = await rig.session(PLOT);
  await agent("emulate", "--ua", "Trowel/1");
  await agent("navigate", server.page("<script>report('agent', navigator.userAgent)</script>"));
  await server.reported("agent", "Trowel/1");
});
