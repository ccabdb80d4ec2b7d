// The rarer steps of traces and recordings, and the ways to them other than a local shell.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { httpClient, httpServer, stdioClient } from "../../support/agent/mcp.js";
import { startDjango } from "../../support/apps/django.js";
import { BSK } from "../../support/bsk.js";
import { attachment } from "../../support/files.js";
import { needs, startRig, until } from "../../support/index.js";
import { startRecording } from "../../support/person/recording.js";
import { isRunning } from "../../support/system/processes.js";

const rig = await startRig();
const { server, person, bsk } = rig;
const inScratch = (name) => path.join(rig.dir, name);
const summary = ({ op, target, value, key }) => [op, target?.name, value ?? key].filter(Boolean).join(" ");

const DRAGGING = `<button draggable=true>Seedling</button>
  <button ondragover="return false" ondrop="report('dropped')">Pot</button>`;

test("files, tabs, drags and scripts replay, on another site too", async () => {
  const file = server.route("/list", (_, response) =>
    response.writeHead(200, attachment("a.csv")).end("kale"),
  );
  const second = server.page(`<button onclick="report('second', location.hostname)">Go</button>`);
  const agent = await rig.session(
    server.page(`${DRAGGING}<input type=file name=photo hidden onchange="report('file', files[0].name)">
      <a href="${new URL(file).pathname}">List</a> <button onclick="this.remove()">Once</button><div style="height:3000px"></div>`),
  );
  await Promise.all(["one.txt", "two.txt"].map((name) => writeFile(inScratch(name), name)));
  await agent("upload", "input", "--file", "one.txt");
  await agent("download", "a", "--out", "first.csv");
  await agent("drag", await agent.ref("button", "Seedling"), await agent.ref("button", "Pot"));
  const once = await agent.ref("button", "Once");
  await agent("click", once, "--require", "text=Once");
  await agent("wait", once, "--gone");
  await agent("scroll", "--direction", "bottom");
  await agent("evaluate", "report('scrolled', scrollY > 0)");
  const { tab_id } = await agent.json("tab", "create", "--url", second);
  await agent("click", "button");
  await agent("tab", "close", tab_id);
  await agent("reload");
  await agent("trace", "--out", "many.json");
  assert.ok(!(await readFile(inScratch("many.json"), "utf8")).includes("one.txt"));

  const fresh = await rig.session();
  assert.deepEqual((await fresh.fails("invalid_argument", "replay", "many.json")).data.names, [
    "file",
    "out",
  ]);
  const site = new URL(server.otherSite("/")).origin;
  await fresh(
    "replay",
    "many.json",
    "--set",
    "file=two.txt",
    "--set",
    "out=again.csv",
    "--set",
    `base_url=${site}`,
  );
  await server.reported("second", "localhost");
  assert.equal(await readFile(inScratch("again.csv"), "utf8"), "kale");
  assert.deepEqual(server.reports("file"), ["one.txt", "two.txt"]);
  assert.deepEqual([server.reports("scrolled"), server.reports("dropped").length], [[true, true], 2]);
  assert.equal((await fresh.json("tab", "list", "--scope", "agent")).tabs.length, 1);
});

test("a step that asked the person asks again", async () => {
  const agent = await rig.session(server.page(`<button onclick="report('felled')">Fell</button>`));
  const asked = agent.start("click", "button", "--confirm", "Fell the oak?");
  await person.allow(asked);
  await asked.json();
  const trace = await agent("trace");
  assert.deepEqual(
    JSON.parse(trace).steps.map(({ id }) => id),
    [1, 2],
  );
  const again = agent.start("replay", trace);
  await person.deny(again);
  assert.equal(JSON.parse((await again.done).stdout).failed.reason, "user_denied");
  assert.equal(server.reports("felled").length, 1);
});

test("a trace comes through a relay, and never to another tenant", async (t) => {
  const url = server.page(`<button onclick="report('sown')">Sow</button>`);
  const served = await httpServer(rig, t);
  const own = await httpClient(served);
  const guest = await httpClient({ ...served, token: await bsk("mcp", "token", "add", "guest") });
  const session = await own.text("session", { action: "start" });
  await own.text("navigate", { session, url });
  await own.text("pointer", { action: "click", session, target: "button" });
  const trace = await own.text("status", { action: "trace", session });
  await own.fails("not_for_tenants", "flow", { action: "replay", session, trace: "many.json" });
  await own.fails("not_for_tenants", "flow", {
    action: "replay",
    session,
    trace,
    set_env: ["base_url=HOME"],
  });
  await own.text("flow", { action: "replay", session, trace });
  await until(() => server.reports("sown").length === 2);
  for (const end of [() => own.text("session", { action: "stop", session }), () => {}]) {
    await guest.fails("session_not_found", "status", { action: "trace", session });
    await bsk.fails("session_not_found", "trace", "--session", session, "--takeover");
    await end();
  }
  assert.match(await own.text("status", { action: "trace", session }), /Sow/);

  const agent = await rig.session(url);
  const env = { BSK_HOME: inScratch("no-home"), BSK_RELAY: `env BSK_HOME=${rig.env.BSK_HOME} ${BSK} relay` };
  assert.equal((await agent.with({ env }).json("trace")).trace.entry.start_url, url);
});

test("a recording of editors, lists and drags outlives the host and the worker", async () => {
  const url = server.page(`${DRAGGING}
    <div contenteditable role=textbox aria-label=Diary oninput="report('diary', innerText)" style="min-height:40px"></div>
    <textarea aria-label=Chat onkeydown="if (event.key === 'Enter') { report('chat', value); value = ''; return false }"></textarea>
    <select aria-label=Bed onchange="report('bed', value)"><option>North<option>South</select>
    <button ondblclick="report('double')">Twice</button>
    <button oncontextmenu="report('menu'); return false">Menu</button>
    <canvas aria-label=Plan width=200 height=100 onclick="report('plan', Math.round(event.offsetX / 10))"></canvas>`);
  const { call, click, fill, pointOf } = await startRecording(rig, ["--url", url]);
  const xdotool = (...args) => rig.display.run("xdotool", ...args);
  await fill("Diary", "rain\nsun");
  process.kill((await bsk.json("status")).pid, "SIGKILL");
  await fill("Chat", "hello\n");
  await server.reported("chat", "hello");
  await bsk.run("crash-worker");
  await person.press("Tab", "Down");
  await xdotool(
    "mousemove",
    ...(await pointOf("--by-text", "Twice")),
    "click",
    "--repeat",
    2,
    "--delay",
    60,
    1,
  );
  await xdotool("mousemove", ...(await pointOf("--by-text", "Menu")), "click", 3);
  await click("canvas");
  const [[x, y], pot] = [await pointOf("--by-text", "Seedling"), await pointOf("--by-text", "Pot")];
  await xdotool("mousemove", x, y, "mousedown", 1, "mousemove", x + 15, y);
  for (let moves = 0; moves < 5; moves++) await xdotool("sleep", 0.1, "mousemove", pot[0] + moves, pot[1]);
  await xdotool("mouseup", 1);
  await server.reported("dropped");
  await bsk("record", "stop");
  assert.deepEqual((await call.json()).trace.steps.map(summary), [
    "navigate",
    "fill Diary rain\nsun",
    "fill Chat hello",
    "press Chat Enter",
    "select Bed",
    "click Twice",
    "click Menu",
    "click Plan",
    "drag Seedling",
  ]);
  await (await rig.session())("replay", "trace.json");
  for (const name of ["chat", "bed", "double", "menu", "plan", "dropped"]) {
    await until(() => server.reports(name).length === 2, { what: name });
    assert.equal(...server.reports(name), name);
  }
});

test(
  "Django's two-pane picker and its + popup are recorded, and replayed for another user",
  needs("popup grants"),
  async () => {
    const django = await startDjango(rig);
    await django.shell(`
for name in ["Sowers", "Weeders"]: Group.objects.create(name=name)
for name in ["rosa", "basil"]: User.objects.create(username=name)`);
    const agent = await rig.session(django.url("/admin/"));
    await agent("fill", "--label", "Username", "--value", django.admin.username);
    await agent("type", "--label", "Password", "--value", `${django.admin.password}\n`);

    const { click, fill, watcher, windowId } = await startRecording(rig, [
      "--url",
      django.url("/admin/auth/user/"),
    ]);
    await click("#searchbar");
    await person.type("rosa\n");
    await watcher("wait", "--url", "q=rosa");
    await click("--role", "link", "--name", "rosa");
    await watcher("wait", "#id_groups_from");
    const { left, top } = await rig.witness.windows.get(windowId);
    const reach = async (...target) => {
      await until(
        async () => {
          const { y } = (await watcher.json("inspect", ...target)).box;
          if (y < 600) return true;
          await person.wheel(left + 1150, top + 400);
        },
        { every: 400 },
      );
      await click(...target);
    };
    await reach("--label", "Staff status");
    await reach("--role", "option", "--name", "Weeders");
    await reach("--role", "button", "--name", "Choose selected groups");
    await reach("--role", "link", "--name", "Add another group");
    await until(async () => (await person.focusedWindow()) !== windowId);
    await fill("Name", "Pruners\n");
    await watcher("wait", "#id_groups_to option", "--count", 2);
    await person.focus(windowId);
    await reach("--label", "Staff status");
    await person.press("space", "Return");
    await watcher("assert", "--text", "“rosa” was changed", "--timeout", "30s");
    assert.match(await bsk("record", "stop"), /may --set: search, available_groups\w*, name$/);

    await agent(
      "replay",
      "trace.json",
      "--set",
      "search=basil",
      "--set",
      "available_groups_choose_groups=Sowers",
      "--set",
      "name=Diggers",
    );
    const members = `select username, is_staff, name from auth_user u join auth_user_groups on user_id = u.id
    join auth_group g on group_id = g.id order by 1, 3`;
    assert.deepEqual(
      (await django.query(members)).map((row) => Object.values(row).join(" ")),
      ["basil 1 Diggers", "basil 1 Sowers", "rosa 1 Pruners", "rosa 1 Weeders"],
    );
  },
);

test("MCP records, a pause leaves a gap, and the trace outlives the browser", async (t) => {
  const url = server.page(`<button onclick="report('sown')">Sow</button>`);
  const mcp = await stdioClient(rig, t);
  const started = mcp.call("flow", { action: "record_start", url });
  await until(async () =>
    (await rig.witness.tabGroups.query({})).some(({ title }) => /Recording/.test(title)),
  );
  const { call, click, pointOf } = await startRecording(rig, []);
  const sow = await pointOf("button");
  await click("button");
  await server.reported("sown");
  await person.openPopup();
  await until(() =>
    person.press("alt+p").then(() => bsk.fails("paused", "observe", "--session", "recording")),
  );
  await person.closePopup();
  await person.click(...sow);
  await until(() => server.reports("sown").length === 2);
  await person.openPopup();
  await until(() => person.press("alt+r").then(() => bsk("observe", "--session", "recording")));
  await person.closePopup();
  const text = await mcp.text("flow", { action: "record_stop" });
  assert.equal((await started).content[0].text, text);
  const { trace } = await call.json();
  assert.deepEqual(trace.steps.map(summary), ["navigate", "click Sow"]);
  assert.match(
    (await (await rig.session()).fails("invalid_argument", "replay", text)).message,
    /lacks steps.*paused/,
  );

  const { pid } = await bsk.json("status");
  await rig.browser.stop();
  // The host outlives its browser by a moment, and a call that reaches it then is lost.
  await until(() => !isRunning(pid));
  assert.deepEqual(
    (await bsk.with({ env: { BSK_BROWSER_WAIT_MS: "0" } }).json("trace", "--session", "recording")).trace,
    trace,
  );
  await rig.restartBrowser();
});
