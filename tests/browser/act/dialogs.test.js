import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, startRig, until } from "../../support/index.js";
import { descendantsNamed } from "../../support/system/processes.js";

const rig = await startRig();
const { server, person, witness } = rig;

const ASKING = `
  <button onclick="report('alert', alert('Saved') ?? 'went on')">Alert</button>
  <button onclick="report('confirm', confirm('Delete it?'))">Confirm</button>
  <button onclick="report('prompt', prompt('Name?', 'Ann'))">Prompt</button>`;
const GUARDED = `
  <a href="/elsewhere">Leave</a> <p style="height: 400px">Draft</p>
  <script>
    addEventListener("beforeunload", (event) => event.preventDefault());
    addEventListener("click", (event) => event.isTrusted && report("touched"));
  </script>`;

const summary = ({ dialogs }) => dialogs.map(({ type, message, handled }) => `${type} ${message} ${handled}`);
const urlOf = async (tabId) => (await witness.tabs.get(tabId)).url;

test("dialogs are reported and dismissed", async () => {
  const agent = await rig.session(server.page(ASKING));
  assert.deepEqual(summary(await agent.json("click", "--name", "Alert")), ["alert Saved dismissed"]);
  assert.match(
    await agent("click", "--name", "Confirm"),
    /^dialog: confirm "Delete it\?" dismissed .*--dialog accept/m,
  );
  await agent("click", "--name", "Prompt");
  await server.reported("alert", "went on");
  await server.reported("confirm", false);
  await server.reported("prompt", null);
});

test("a dismissed dialog, or a script's own validity check, sends the agent nowhere else", async () => {
  const agent = await rig.session(
    server.page(`<input required id="q"><button onclick="q.checkValidity(); confirm('Sure?')">Go</button>`),
  );
  assert.doesNotMatch(await agent("click", "button"), /request-help|invalid:/);
});

test("--dialog accept holds for one command only", async () => {
  const agent = await rig.session(server.page(ASKING));
  await agent("click", "--name", "Prompt", "--dialog", "accept");
  await server.reported("prompt", "Ann");
  await agent("click", "--name", "Prompt", "--dialog", "accept", "--dialog-text", "Zoë");
  await server.reported("prompt", "Zoë");
  assert.deepEqual(summary(await agent.json("click", "--name", "Confirm")), ["confirm Delete it? dismissed"]);
  await server.reported("confirm", false);
});

test("a dialog during load blocks nothing, in a frame too", async () => {
  const frame = server.otherSite(server.page(`<script>report("inner", confirm("Inner?"))</script>`));
  const url = server.page(`<script>report("load", prompt("Who?"))</script><iframe src="${frame}"></iframe>`);
  const agent = await rig.session();
  assert.deepEqual(summary(await agent.json("navigate", url)), [
    "prompt Who? dismissed",
    "confirm Inner? dismissed",
  ]);
  await server.reported("load", null);
  await server.reported("inner", false);
  await agent("reload", "--dialog", "accept", "--dialog-text", 'é; "x"');
  await server.reported("load", 'é; "x"');
  await server.reported("inner", true);
});

test("a page whose body comes long after its headers is still hooked from its first script", async () => {
  let sendBody;
  const url = server.route("/late-body", (_request, response) => {
    response.writeHead(200, { "content-type": "text/html" }).flushHeaders();
    // Firefox shows no new page until it has some of its body.
    if (isFirefox) response.write(" ".repeat(2048));
    sendBody = () =>
      response.end(`<script src="/report.js"></script><script>report("load", confirm("Sure?"))</script>`);
  });
  const agent = await rig.session();
  const tabId = await agent.currentTab();
  const navigation = agent.start("navigate", url, "--dialog", "accept");
  await until(async () => (await urlOf(tabId)) === url);
  sendBody();
  assert.deepEqual(summary(await navigation.json()), ["confirm Sure? accepted"]);
  await server.reported("load", true);
});

test("a leave-page guard is an error until it is accepted", async () => {
  const url = server.page(GUARDED);
  const agent = await rig.session(url);
  const { tab_id } = await agent.json("observe");
  assert.equal(
    (await agent.fails("leave_page_guard", "navigate", server.page("Next"))).data.effect_state,
    "none",
  );
  await agent.fails("leave_page_guard", "click", "--name", "Leave");
  await agent.fails("leave_page_guard", "tab", "close", String(tab_id));
  assert.equal(await urlOf(tab_id), url);
  assert.match(
    (await agent.json("click", "--name", "Leave", "--dialog", "accept")).navigated_to,
    /elsewhere/,
  );
});

test("the guard of a page that the person has used raises no prompt", async () => {
  const tab = await person.openTab(server.page(GUARDED));
  await until(async () => {
    await person.click(300, 300);
    return server.reports("touched").length > 0;
  });
  const agent = await rig.session();
  await agent.borrow(tab.id);
  const next = server.page("Next");
  await agent.fails("leave_page_guard", "navigate", next);
  const { final_url, dialogs } = await agent.json("navigate", next, "--dialog", "accept");
  assert.deepEqual([final_url, dialogs[0].type, dialogs[0].handled], [next, "beforeunload", "accepted"]);
});

test("a dialog that the person's own click raises is left to them", async () => {
  const agent = await rig.session(
    server.page(
      `<body style="height: 100vh" onclick="report('opening'); report('answer', confirm('Sure?'))">`,
    ),
  );
  await person.focus(agent.windowId);
  const { left, top } = await witness.windows.get(agent.windowId);
  await person.click(left + 600, top + 500);
  await server.reported("opening");
  await agent.fails("dialog_open", "observe");
  await until(async () => {
    await person.press("Return");
    return server.reports("answer").length > 0;
  });
  await server.reported("answer", true);
  await until(async () => (await agent.run("observe")).code === 0);
});

test("a hung page is named within the deadline, and its session still stops", async () => {
  const agent = await rig.session(server.otherSite(server.page(`<button onclick="for (;;);">Spin</button>`)));
  assert.equal(
    (await agent.fails("page_unresponsive", "click", "button", "--timeout", "3s")).data.effect_state,
    "unknown",
  );
  await agent.fails("page_unresponsive", "observe", "--timeout", "500ms");
  assert.deepEqual((await agent.json("session", "stop")).stopped, [agent.id]);
});

test("a crashed page is named, and a reload brings it back", async () => {
  const agent = await rig.session(server.otherSite(server.page("<p>Alive</p>")));
  const { tab_id } = await agent.json("observe");
  await person.focus(agent.windowId);
  if (isFirefox) {
    for (const pid of await descendantsNamed(rig.browser.pid, "Isolated Web Co"))
      process.kill(pid, "SIGKILL");
  } else {
    await person.press("ctrl+l");
    await person.type("chrome://kill\n");
  }
  await until(async () => {
    const { status, title } = await witness.tabs.get(tab_id);
    return status === "unloaded" || (status === "complete" && title === "Tab crash reporter");
  });
  await agent.fails("page_crashed", "observe");
  await agent("reload");
  assert.match(await agent("observe"), /Alive/);
});

test("a discarded tab is woken", async () => {
  const agent = await rig.session(server.page("<p>Sleeper</p>"));
  const first = await agent.json("observe");
  await agent("tab", "create");
  assert.equal((await witness.tabs.get(first.tab_id)).autoDiscardable, false);
  // Only Chrome may give the tab a new id.
  const id = (await witness.tabs.discard(first.tab_id))?.id ?? first.tab_id;
  assert.equal((await witness.tabs.get(id)).discarded, true);
  assert.match(await agent("observe", "--tab-id", String(id)), /Sleeper/);
});
