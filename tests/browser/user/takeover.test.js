// The person steps in: by using the Agent Window, or by pausing.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, startRig, until } from "../../support/index.js";
import { control, inPopup, reads, resumeAll } from "../../support/person/panel.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

const FORM = `<textarea style="width:100%;height:80vh" oninput="report('text', value)"></textarea>
  <button onclick="report('saved', Date.now())">Save</button>
  <script>addEventListener("keydown", (event) => event.isTrusted && report("key", Date.now()))</script>`;

const SLOW_KEYS =
  "<script>onkeyup = () => { for (const end = Date.now() + 30; Date.now() < end; ); }</script>";

async function clickInto(agent) {
  await person.focus(agent.windowId);
  const { left, top, width, height } = await witness.windows.get(agent.windowId);
  await person.click(left + width / 2, top + height / 2);
}

test("the agent's own input is not taken for the person's", async () => {
  const agent = await rig.session(server.page(FORM));
  await agent("fill", "textarea", "--value", "kale");
  for (const step of [["type", "textarea", "--value", "s"], ["click", "button"], ["inbox"]]) {
    assert.equal((await agent.json(...step)).from_person, undefined);
  }
});

test("writes hold off while the person types, reads go on, and the results say so", async () => {
  const agent = await rig.session(server.page(FORM));
  const tab_id = await agent.currentTab();
  await clickInto(agent);
  let typing = true;
  const typist = until(() => person.type("xxxx", { delayMs: 100 }).then(() => !typing), { timeout: 90_000 });
  await server.reported("text");
  assert.match(await agent("observe"), new RegExp(`^@person used mouse or keyboard in tab ${tab_id}`, "m"));
  const held = agent.start("click", "button");
  const error = await agent.fails("person_active", "tab", "create", "--timeout", "2s");
  assert.deepEqual([error.exit_code, error.data.effect_state], [4, "none"]);
  assert.equal(server.reports("saved").length, 0);
  typing = false;
  await typist;
  assert.match((await held.json()).notes.join(), /held off/);
  await server.reported("saved", (at) => at > server.reports("key").at(-1) + 1000);
});

test("the wheel counts too", async () => {
  const agent = await rig.session(server.page(`<body style="height:300vh" onwheel="report('wheel')">`));
  await person.focus(agent.windowId);
  const { left, top } = await witness.windows.get(agent.windowId);
  await until(() => person.wheel(left + 300, top + 300).then(() => server.reports("wheel").length > 0));
  assert.equal((await agent.json("observe")).from_person[0].kind, "took_over");
});

test("Pause cuts short what is running, and says what it may have done", async (t) => {
  t.after(() => resumeAll(rig));
  const slow = server.held("<p>Late");
  const [typist, loader] = [
    await rig.session(server.page(FORM + SLOW_KEYS)),
    await rig.session(server.page(FORM)),
  ];
  await inPopup(person, loader.id);
  const loading = loader.start("navigate", slow.url);
  const typing = typist.start("type", "textarea", "--value", "k".repeat(1000), "--timeout", "2m");
  await slow.requested();
  await server.reported("text");
  const queued = typist.start("click", "button");
  await person.press("alt+p");
  for (const call of [loading, typing])
    assert.notEqual((await call.fails("paused")).data.effect_state, "none");
  assert.equal((await queued.fails("paused")).data.effect_state, "none");
  slow.release();
  await resumeAll(rig);
  const length = async () => (await typist.json("inspect", "textarea")).value.length;
  const typed = await length();
  await typist("click", "button");
  await server.reported("saved");
  assert.deepEqual([await length(), server.reports("saved").length], [typed, 1]);
  assert.ok(server.reports("text").at(-1).length < 1000);
});

test("a pause cannot be retried, restarted or killed past, and leaves the ways out", async (t) => {
  t.after(() => resumeAll(rig));
  const tab = await person.openTab(server.page(FORM));
  const agent = await rig.session(server.page(FORM), "--agent", "Robin");
  const other = await rig.session(server.page(FORM));
  await agent.borrow(tab.id);
  await eventually(() => person.seesPopup(), false);
  // Pause turns into Resume, which a second Enter must not press.
  await inPopup(person, agent.id, ...control(3));
  await reads(person, "Resume all");
  await person.press("Return");

  const refused = async (...args) => {
    const error = await agent.fails("paused", ...args);
    assert.deepEqual([error.code, error.exit_code], ["user_aborted", 2]);
  };
  for (const args of [["observe"], ["click", "button"], ["tab", "list"], ["session", "start"]])
    await refused(...args);
  await other("observe");
  const { pid } = await bsk.json("status");
  process.kill(pid, "SIGKILL");
  await until(async () => (await bsk.json("status")).pid !== pid);
  await refused("observe");
  await bsk.fails("worker_panicked", "crash-worker");
  await refused("observe");

  assert.equal(await agent("inbox"), "inbox count=0 paused=true");
  await agent("tab", "return", tab.id);
  await agent("session", "stop");
  await refused("session", "start");
  assert.equal(server.reports("saved").length, 0);
});

test("inbox --wait ends when the person resumes", async () => {
  const agent = await rig.session(server.page(FORM));
  await inPopup(person, agent.id, "alt+p");
  await until(() => agent.fails("paused", "observe"));
  const inbox = agent.start("inbox", "--wait");
  await resumeAll(rig);
  const { count, paused, from_person } = await inbox.json();
  assert.deepEqual([count, paused, from_person], [1, false, [{ kind: "resumed" }]]);
  await agent("observe");
});
