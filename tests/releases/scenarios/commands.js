// Runs each command that works in a browser, to its result and to its errors. Add steps; never change one.

import { writeFile } from "node:fs/promises";
import path from "node:path";
import { attachment } from "../../support/files.js";
import { freePort, until } from "../../support/index.js";
import { inPopup } from "../../support/person/panel.js";
import { startRecording } from "../../support/person/recording.js";

const SHOP = `<title>Shop</title><link rel="icon" href="data:,"><main><h1>Shop</h1>
  <label>Crop <input id="crop"></label> <input id="upper" aria-label="Code" oninput="value = value.toUpperCase()">
  <select id="size" aria-label="Size"><option>Small<option>Large</select>
  <input id="wrap" type="checkbox" aria-label="Wrap"> <input id="file" type="file" aria-label="Plan">
  <button id="sow" onclick="document.querySelector('output').textContent = 'Planted'">Sow</button> <output></output>
  <button id="ask" onclick="prompt('How many?', '2')">Ask</button>
  <button id="off" disabled>Off</button> <button id="ghost" hidden>Ghost</button>
  <form><input aria-label="Bed" required><button id="send">Send</button></form>
  <a id="next" href="/next">Next</a> <a id="blank" href="/next" target="_blank">Aside</a> <a id="seeds" href="/seeds">Seeds</a>
  <table><tr><th>Crop<th>Rows<tr><td>Kale<td>2</table>
  ${"<p>A line about the allotment.</p>".repeat(60)}<p id="end">End</p></main>
  <script>(function greet() { console.error("hello") })(); fetch("/next")</script>`;

/** Serves the pages, and opens the one that the person will lend. */
export async function prepare({ server, person }) {
  server.page(SHOP, { path: "/shop" });
  server.page("<title>Next</title><h1>Next</h1>", { path: "/next" });
  server.route("/seeds", (_, response) => response.writeHead(200, attachment("seeds.csv")).end("kale"));
  return person.openTab(server.url("/next"));
}

async function reading(step, agent, url) {
  await step("navigate", agent, "navigate", url("/shop"));
  await step("observe", agent, "observe");
  await step("observe with a limit", agent, "observe", "--max-tokens", 200);
  await step("snapshot", agent, "snapshot");
  await step("find", agent, "find", "Sow");
  await step("read", agent, "read");
  await step("read a table", agent, "read", "table", "--table");
  await step("inspect a link", agent, "inspect", "#next");
  await step("inspect a field", agent, "inspect", "#size");
  await step("get-html", agent, "get-html", "h1");
  await step("get-html to a file", agent, "get-html", "--out", "shop.html");
  await step("screenshot", agent, "screenshot", "--out", "shop.png", "--annotate");
  await step("wait", agent, "wait", "#sow", "--response", "GET /next 2xx");
  await step("wait-ms", agent, "wait-ms", "1ms");
  await step("console", agent, "console", "--include-stack");
  await step("network", agent, "network");
  await step("timings", agent, "timings");
  await step("evaluate", agent, "evaluate", "({ rows: 2 })");
  await step("evaluate what throws", agent, "evaluate", "throw new Error('no')");
}

async function acting(step, agent) {
  await step("fill", agent, "fill", "#crop", "--value", "kale");
  await step("fill that the page reformats", agent, "fill", "#upper", "--value", "abc");
  await step("type", agent, "type", "#crop", "--value", "s");
  await step("press", agent, "press", "Shift+ArrowLeft", "#crop");
  await step("select", agent, "select", "#size", "--value", "Large");
  await step("check", agent, "check", "#wrap");
  await step("uncheck", agent, "uncheck", "#wrap");
  await step("focus", agent, "focus", "#crop");
  await step("blur", agent, "blur", "#crop");
  await step("hover", agent, "hover", "#sow");
  const { matches } = await agent.json("find", "Sow");
  const click = [
    "click",
    matches[0].ref,
    "--require",
    "text=Shop",
    "--expect",
    "text=Planted",
    "--once",
    "sow",
  ];
  await step("click", agent, ...click, "--note", "Sowing");
  await step("click again", agent, ...click);
  await step("click into a dialog", agent, "click", "#ask", "--dialog", "accept", "--dialog-text", "3");
  await step("click an invalid form", agent, "click", "#send");
  await step("drag", agent, "drag", "h1", "--delta-x", 20);
  await step("scroll-to", agent, "scroll-to", "#end");
  await step("wheel", agent, "wheel", "--delta-y", -40);
  await step("scroll", agent, "scroll", "--direction", "top");
  await step("upload", agent, "upload", "#file", "--file", "plan.txt");
  await step("download", agent, "download", "#seeds", "--out", "seeds.csv");
  await step("batch", agent, "batch", "--step", "fill '#crop' --value leek");
  await step("emulate", agent, "emulate", "--device", "pixel-7", "--accept-language", "de");
  await step("emulate off", agent, "emulate", "--off");
}

async function failing(step, agent) {
  const soon = ["--timeout", "1s"];
  await step("click !missing_target", agent, "click");
  await step("click !ref_not_found", agent, "click", "e9999");
  await step("click !invalid_selector", agent, "click", "a[");
  await step("click !ambiguous_target", agent, "click", "button");
  await step("fill !target_not_fillable", agent, "fill", "h1", "--value", "x");
  await step("select !option_not_found", agent, "select", "#size", "--value", "Huge");
  await step("select !target_not_select", agent, "select", "h1", "--value", "x");
  await step("check !target_not_checkable", agent, "check", "h1");
  await step("press !invalid_key", agent, "press", "NoSuchKey");
  await step("wait !wait_timeout", agent, "wait", "--text", "Harvested", ...soon);
  await step(
    "assert !assertion_failed",
    agent,
    "assert",
    "--text",
    "Harvested",
    ...soon,
    "--evidence",
    "failure",
  );
  await step("batch !ref_not_found", agent, "batch", "--step", "observe", "--step", "click e9999");
  await step("download !file_exists", agent, "download", "#seeds", "--out", "plan.txt");
  await step("upload !local_failure", agent, "upload", "#file", "--file", "absent.txt");
  await step("navigate !missing_url", agent, "navigate");
  await step("navigate !restricted_url", agent, "navigate", "chrome://version");
  await step("observe !tab_not_found", agent, "observe", "--tab-id", 7);
  await step("observe !session_not_found", agent, "observe", "--session", "absent");
  await step("observe !session_owned_by_another_thread", agent, "observe", "--owner", "another");
  await step("window raise !foreground_reason_required", agent, "window", "raise");
}

async function moving(step, agent) {
  await step("click a link", agent, "click", "#next");
  await step("wait-for-navigation", agent, "wait-for-navigation");
  await step("navigate-back", agent, "navigate-back");
  await step("navigate-forward", agent, "navigate-forward");
  await step("navigate-forward !no_history_entry", agent, "navigate-forward");
  await step("reload", agent, "reload");
  await step("window resize", agent, "window", "resize", "--width", 900, "--height", 700);
  await step("window move", agent, "window", "move", "--x", 300, "--y", 100);
  await step("window alert", agent, "window", "alert");
  await step("window raise", agent, "window", "raise", "--foreground", "To show the person");
  await step("window lower", agent, "window", "lower");
}

async function tabs({ step, add }, agent, { person, server }, lent) {
  const first = await agent.currentTab();
  const { tab_id } = await step("tab create", agent, "tab", "create", "--url", server.url("/next"));
  await step("tab select", agent, "tab", "select", first);
  await step("tab close", agent, "tab", "close", tab_id);
  await step("observe !agent_window_scope", agent, "observe", "--tab-id", lent.id);
  const answered = (name, call) => person.allow(call).then(() => add(name, call));
  await answered("tab borrow", agent.start("tab", "borrow", lent.id, "--reason", "To read it"));
  await step("tab list", agent, "tab", "list");
  await step("tab close !tab_is_borrowed", agent, "tab", "close", lent.id);
  await step("tab return", agent, "tab", "return", lent.id);
  await step("tab select after a loan", agent, "tab", "select", first);
  await answered("request-help", agent.start("request-help", "--prompt", "Have a look", "--target", "h1"));
  await step("inbox", agent, "inbox");
  await step("session receipt", agent, "session", "receipt");
  await step("tab keep", agent, "tab", "keep");
}

async function flows(step, bsk, url) {
  const agent = bsk.with({ env: { BSK_SESSION: await bsk("session", "start", "--name", "flows") } });
  await agent("navigate", url("/shop"));
  await agent("fill", "#crop", "--value", "kale", "--note", "Sowing");
  await agent("select", "#size", "--value", "Large");
  await step("memory save !flow_unproven", agent, "memory", "save", "sow");
  await agent("click", "#sow");
  await step("assert", agent, "assert", "--text", "Planted");
  await step("trace", agent, "trace");
  await step("trace to a file", agent, "trace", "--out", "sow.json");
  await step("evidence", agent, "evidence", "--out", "proof");
  await step("session export", agent, "session", "export", "--out", "context.json");
  await step("memory save", agent, "memory", "save", "sow");
  await step("replay", agent, "replay", "sow", "--set", "crop=leek");
  await step("memory list", agent, "memory", "list");
  await step("memory show", agent, "memory", "show", "sow");
  await step("memory export", agent, "memory", "export", "--out", "flows.json");
  await step("memory forget", agent, "memory", "forget", "sow");
  await step("memory show !flow_not_found", agent, "memory", "show", "sow");
  await step("memory import", agent, "memory", "import", "flows.json");
  await agent("navigate", url("/next"));
  await step("replay !target_not_found", agent, "replay", "sow.json", "--from", 2, "--timeout", "1s");
  await step("session import", agent, "session", "import", "context.json");
  await step("session import !local_failure", agent, "session", "import", "absent.json");
  await agent("memory", "forget", "sow");
  await agent("session", "stop");
}

/** The steps whose calls come one after another, so that their frames can be sent again. */
export async function runCommands(rig, log, lent) {
  const { bsk, server } = rig;
  const { step } = log;
  const url = (pathname) => server.url(pathname);
  await writeFile(path.join(rig.dir, "plan.txt"), "beds");
  const owned = bsk.with({ env: { BSK_OWNER: "robin" } });
  await step("session start", owned, "session", "start", "--name", "pins", "--agent", "Robin");
  const agent = owned.with({ env: { BSK_SESSION: "pins" } });
  agent.currentTab = async () => (await agent.json("tab", "list")).tabs.find((tab) => tab.current).tab_id;
  await reading(step, agent, url);
  await acting(step, agent);
  await step("status", bsk, "status");
  await step("browsers", bsk, "browsers");
  await step("session list", bsk, "session", "list");
  await step("logs", bsk, "logs");
  await step("describe", bsk, "describe");
  await step("self-check", bsk, "self-check");
  await failing(step, agent);
  await moving(step, agent);
  await tabs(log, agent, rig, lent);
  await step("session stop", agent, "session", "stop");
  await step("observe !session_required", bsk, "observe");
  await flows(step, bsk, url);
}

/**
 * Each command that takes a session, with the least that it needs. `upload` and `download` are left out: they make
 * two calls at once, and their error is that of whichever fails first.
 */
const IN_A_SESSION = `session stop, session receipt, session export --out none.json, trace, replay sow.json,
  memory save none, batch --step observe, tab list, tab create, tab select 7, tab close 7, tab keep, tab borrow 7,
  tab return 7, inbox, window resize --width 900 --height 700, window move --x 0 --y 0, window lower, window alert,
  navigate about:blank, navigate-back, navigate-forward, reload, wait-for-navigation, wait a, assert a,
  request-help --prompt Look, snapshot, find a, read, inspect a, get-html, screenshot, console, network, timings,
  evaluate 1, emulate --off, click a, hover a, drag a b, wheel --delta-y 1, scroll, scroll-to a, fill a --value a,
  select a --value a, press a, type --value a, check a, uncheck a, focus a, blur a,
  evidence --out none, session import context.json`;

/** Fields that a result has only now and then. */
async function occasionalFields({ step, add }, agent, { person, server }) {
  await step("network with bodies", agent, "network", "--bodies");
  const closed = `http://127.0.0.1:${await freePort()}/`;
  const requests = `fetch("/next", { method: "POST", body: "kale" }).then((it) => it.text()).then(() => fetch("${closed}")).catch(() => 1)`;
  await agent("evaluate", requests);
  await until(async () => /"error_text"/.test(await agent("network", "--json")));
  await step("network with a body and a failure", agent, "network", "--bodies");
  await step("evaluate with a limit", agent, "evaluate", "'kale '.repeat(99)", "--max-chars", 100);
  await step("screenshot of the whole page", agent, "screenshot", "--full-page", "--out", "whole.jpg");
  await step("click that downloads", agent, "click", "#seeds");
  await step("click into a new tab", agent, "click", "#blank");
  await step("navigate !connection_refused", agent, "navigate", closed);
  await step("observe !page_not_scriptable", agent, "observe");

  await person.openTab(server.url("/next"));
  // Firefox has opened its list of downloads, and shows no popup beside that.
  await person.press("Escape");
  const inbox = agent.start("inbox", "--wait", "--timeout", "60s");
  await inPopup(person, agent.id, "alt+o");
  await add("inbox with an offer", inbox);
  await person.closePopup();
}

/** The other steps: those with calls side by side, or that depend on a port of this run. */
export async function runOtherCommands(rig, { step, add }) {
  const { bsk, server } = rig;
  const agent = await rig.session(server.url("/shop"));
  await occasionalFields({ step, add }, agent, rig);
  await agent("session", "stop");
  await step("evidence with parts missing", agent, "evidence", "--out", "late");
  const absent = bsk.with({ env: { BSK_SESSION: "absent" } });
  for (const line of IN_A_SESSION.split(/,\s+/))
    await step(`${line} !session_not_found`, absent, ...line.split(" "));

  const { call, click } = await startRecording(rig, ["--url", server.url("/shop"), "--purpose", "Sowing"]);
  await click("#sow");
  await until(async () => (await bsk("trace", "--session", "recording")).includes('"click"'));
  await step("record stop", bsk, "record", "stop");
  await add("record start", call);
  await step("crash-worker !worker_panicked", bsk, "crash-worker");
  await until(() => bsk("status"));
}
