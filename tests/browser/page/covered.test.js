import assert from "node:assert/strict";
import test from "node:test";
import { eventually, keepTyping, startRig, until, untilHidden } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person, witness } = rig;

const hiddenSession = async (html) => {
  const agent = await rig.session(server.page(html));
  await untilHidden(rig, agent);
  return agent;
};
const show = (text) => `document.body.append('${text}')`;

test("frames and short timers run, and the result says how", async () => {
  const agent = await hiddenSession(`
    <button onclick="requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => ${show("Drawn")}, 30)))">Go</button>
    <script>requestAnimationFrame(() => ${show("Mounted")})</script>`);
  await agent("wait", "--text", "Mounted");
  const { changes, rung, liveness } = await agent.json("click", "button");
  assert.match(changes, /Drawn/);
  assert.deepEqual([rung, liveness], [2, "simulated"]);
  assert.match(await rig.bsk("status"), /rung 2: simulated/);
});

test("a chain of timers is not held to one a second", async () => {
  const agent = await hiddenSession(
    `<button onclick="let left = 100; (function next() { left-- ? setTimeout(next, 1) : ${show("Finished")} })()">Go</button>`,
  );
  await agent("click", "button");
  await agent("wait", "--text", "Finished");
});

test("a lazy list loads on intersection, and scroll and resize are heard", async () => {
  const agent = await hiddenSession(`
    <div id="box" style="width: 50px"></div><button onclick="box.style.width = '90px'">Widen</button>
    <div style="height: 3000px"></div><div id="end" style="height: 10px"></div>
    <script>
      new IntersectionObserver(([entry]) => entry.isIntersecting && ${show("More rows")}).observe(end);
      new ResizeObserver(([entry]) => report("width", entry.contentRect.width)).observe(box);
      onscroll = () => report("scrolled", scrollY > 0);
    </script>`);
  await agent("click", "button");
  await server.reported("width", 90);
  assert.doesNotMatch(await agent("observe"), /More rows/);
  assert.match(await agent("scroll", "--direction", "bottom"), /More rows/);
  await server.reported("scrolled", true);
});

test("a transition ends, once", async () => {
  const agent = await hiddenSession(`
    <button onclick="panel.style.opacity = 0">Close</button>
    <p id="panel" style="transition: opacity 150ms" >Panel</p>
    <script>panel.addEventListener("transitionend", () => { report("ended"); ${show("Closed")} })</script>`);
  assert.match(await agent("click", "button"), /Closed/);
  await agent("screenshot", "--foreground", "to see the page drawn");
  await server.reported("ended");
  assert.equal(server.reports("ended").length, 1);
});

test("a borrowed page is partial, and is not reloaded", async () => {
  const tab = await person.openTab(
    server.page(
      `<script>report("loaded")</script><button onclick="requestAnimationFrame(() => ${show("Drawn")})">Go</button>`,
    ),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await untilHidden(rig, agent);
  const { notes } = await until(() => agent.json("observe").then((it) => it.liveness === "partial" && it));
  assert.equal(notes, undefined);
  const output = await agent("click", "button");
  assert.match(output, /Drawn/);
  assert.equal(server.reports("loaded").length, 1);
});

test("--foreground needs a reason, logs it, and gives focus back", async () => {
  const home = await person.focusedWindow();
  const agent = await hiddenSession("<p>Chart</p>");
  for (const command of [
    ["observe", "--foreground"],
    ["observe", "--foreground", "why"],
    ["window", "raise"],
  ]) {
    await agent.fails("foreground_reason_required", ...command);
  }
  await rig.bsk.fails("foreground_reason_required", "session", "start", "--foreground", "why");
  const { rung, focus_restored } = await agent.json(
    "screenshot",
    "--foreground",
    "the chart needs a picture",
  );
  assert.deepEqual([rung, focus_restored, await person.focusedWindow()], [4, true, home]);
  assert.match(await rig.bsk("logs"), /took focus: the chart needs a picture/);
});

test("a raised window stays in front until it is lowered", async () => {
  const home = await person.focusedWindow();
  const { session_id, agent_window_id } = await rig.bsk.json(
    "session",
    "start",
    "--foreground",
    "the person asked to watch",
  );
  const agent = rig.bsk.with({ env: { BSK_SESSION: session_id } });
  assert.equal(await person.focusedWindow(), agent_window_id);
  assert.equal((await agent.json("window", "lower")).focus_restored, true);
  assert.equal(await person.focusedWindow(), home);

  await agent("window", "raise", "--foreground", "the person asked to watch");
  const other = await person.openWindow(server.page("Elsewhere"));
  assert.equal((await agent.json("window", "lower")).focus_restored, false);
  assert.equal(await person.focusedWindow(), other.windowId);
});

test("focus cannot go back to another application, and the result says so", async (t) => {
  const agent = await hiddenSession("<p>Chart</p>");
  await person.leaveBrowser(t);
  assert.equal((await agent.json("observe", "--foreground", "to see the page drawn")).focus_restored, false);
});

test("a resize says so if the hidden page keeps its size", async () => {
  const agent = await hiddenSession("<h1>Plots</h1>");
  for (const width of [900, 700]) {
    const said = await agent("window", "resize", "--width", width, "--height", 600);
    const inner = Number(await agent("evaluate", "innerWidth"));
    if (inner <= width && inner > width - 50) assert.doesNotMatch(said, /is still/);
    else assert.match(said, new RegExp(`the hidden page is still ${inner}x`));
  }
});

test("moving and alerting take no focus", async () => {
  const home = await person.focusedWindow();
  const agent = await rig.session();
  await agent("window", "resize", "--width", "700", "--height", "500");
  await agent("window", "move", "--x", "120", "--y", "80");
  await agent("window", "alert");
  await eventually(async () => (await witness.windows.get(agent.windowId)).left, 120);
  assert.equal(await person.focusedWindow(), home);
});

const INSPECTING = `<script>
  const frame = document.documentElement.appendChild(document.createElement("iframe"));
  const sameAsFresh = (name) => String(window[name]) === String(frame.contentWindow[name]);
  report("untouched", ["setTimeout", "fetch", "confirm", "IntersectionObserver"].every(sameAsFresh));
  const isHooked = !dispatchEvent(new Event("lendtab:knock", { cancelable: true }));
  report("marked", isHooked || performance.getEntriesByType("navigation")[0].serverTiming.length > 0);
</script>`;

test("the person's tab on the same site is left untouched", async () => {
  const url = server.page(INSPECTING);
  await rig.session(url);
  await server.reported("marked", true);
  await server.reported("untouched", false);
  await person.openTab(url);
  await server.reported("marked", false);
  await server.reported("untouched", true);
});

test("a returned tab is left with pass-through hooks and no rule", async () => {
  const url = server.page(
    // The frame has the browser's own function. Firefox's may say yes for a tab that has changed windows.
    `${INSPECTING}<script>onhashchange = () => setInterval(() => {
      const { hasFocus } = frame.contentDocument;
      report("own focus", document.hasFocus() !== hasFocus.call(document))
    }, 100)</script>`,
  );
  const tab = await person.openTab(url);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await agent("reload");
  await server.reported("marked", true);
  await agent("tab", "return", String(tab.id));
  await witness.tabs.update(tab.id, { url: `${url}#ask` });
  await server.reported("own focus", false);
  await witness.tabs.reload(tab.id);
  await server.reported("marked", false);
});

test("no keystroke is lost while sessions start, work and stop", async (t) => {
  await rig.waitForIdlePerson(t);
  const stopTyping = await keepTyping(rig);
  const url = server.page(
    `<input><button onclick="report('clicked')">Go</button><a href="/next" target="_blank">Next</a>`,
  );
  for (let round = 0; round < 3; round++) {
    const agent = await rig.session(url);
    await agent.with({ input: "fill input --value x\nclick button\nclick a\ntab create\ntab list" })(
      "batch",
      "-",
    );
    await agent("session", "stop");
  }
  await stopTyping();
  assert.equal(server.reports("clicked").length, 3);
});
