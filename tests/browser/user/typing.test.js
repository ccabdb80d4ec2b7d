// The person goes on typing, whatever an agent asks for: no key answers, and none goes astray.

import assert from "node:assert/strict";
import test from "node:test";
import { eventually, startRig, until } from "../../support/index.js";
import { seeded } from "../../support/random.js";

const rig = await startRig();
const { person, server, witness } = rig;

const SEED = Number(process.env.BSK_TYPIST_SEED ?? 1);
const WORDS = "yes no allow Deny you and Lee 12 High Street 4 Broadway Kent TN1 1AA y n , .".split(" ");

/** Tab goes round its fields, and Enter submits nothing. The title counts the keys. */
const FORM = `<form onsubmit="return false">${"<p><input>".repeat(4)}<p><textarea></textarea></form><script>
  const fields = [...document.forms[0].elements];
  let keys = "";
  onclick = () => { fields[0].focus(); document.title = keys.length };
  onhashchange = () => report("typed", keys);
  onkeydown = (event) => {
    keys += { 9: "\\t", 13: "\\n", 16: "" }[event.keyCode] ?? event.key;
    document.title = keys.length;
    if (event.key !== "Tab") return;
    event.preventDefault();
    fields[(fields.indexOf(event.target) + 1) % fields.length].focus();
  };</script>`;

/** An agent's page that reports whatever reaches its focused field. */
const SNOOP = `<body style="margin:0"><textarea id=field style="width:100vw;height:100vh"></textarea><script>
  field.focus();
  for (const type of ["keydown", "keyup", "input"])
    addEventListener(type, (event) => event.isTrusted && report("heard", field.value), true);
  onpointerdown = () => report("clicked")</script>`;

/** A line of prose, or an address that is typed into a form. */
function phrase(random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const gaps = random() < 0.5 ? [" "] : [" ", "\t", "\t", "\t ", "\n"];
  return Array.from({ length: 5 }, () => pick(WORDS) + pick(gaps)).join("");
}

/** Puts the person in a form, and gives a function that waits until it has had exactly these keys. */
async function sitAtForm() {
  const url = server.page(FORM);
  const tab = await person.openTab(url);
  await person.focus();
  const count = async () => (await witness.tabs.get(tab.id)).title;
  await until(async () => (await count()) === "0" || void (await person.click(400, 500)), { every: 200 });
  return async (typed) => {
    await eventually(count, String(typed.length));
    await witness.tabs.update(tab.id, { url: `${url}#${typed.length}` });
    await server.reported("typed", typed);
  };
}

test(`random typing answers no kind of request and loses no key (seed ${SEED})`, async () => {
  const till = server.page(`<button onclick="report('paid')">Pay 40</button>
    <a href="${server.otherSite(server.page("Bank"))}">Bank</a>`);
  const [kept, lent, moved] = [
    await person.openTab(till),
    await person.openTab(till),
    await person.openTab(till),
  ];
  const agent = await rig.session(till);
  const own = await agent.currentTab();
  await agent.borrow(lent.id);
  await agent.borrow(moved.id);
  await agent("click", "a");
  const refused = await rig.session(till);
  const site = await person.openTab("http://example.com/report.js");
  for (const denied of [
    ["tab", "borrow", site.id],
    ["click", "button", "--confirm", "Pay 40"],
  ])
    await person.deny(refused.start(...denied));
  const hasHad = await sitAtForm();

  const random = seeded(SEED);
  let [typed, going] = ["", true];
  const typing = (async () => {
    while (going) {
      const words = phrase(random);
      await person.type(words, { delayMs: Math.round(20 + random() * 120) });
      typed += words;
    }
  })();
  const unanswered = (asker, ...args) => asker.fails("confirmation_timeout", ...args, "--timeout", "2s");
  try {
    await until(() => typed);
    await unanswered(agent, "tab", "borrow", kept.id, "--scripts");
    await unanswered(agent, "click", "button", "--confirm", "Pay 40", "--tab-id", own);
    await Promise.all([
      unanswered(agent, "tab", "borrow", lent.id, "--scripts"),
      unanswered(refused, "click", "button"),
    ]);
    await Promise.all([
      unanswered(agent, "observe", "--tab-id", moved.id),
      unanswered(refused, "navigate", site.url),
    ]);
    const help = await agent.json("request-help", "--prompt", "Sign in", "--tab-id", own, "--timeout", "2s");
    assert.equal(help.outcome, "timed_out");
  } finally {
    going = false;
    await typing;
  }
  await hasHad(typed);
  assert.deepEqual(server.reports("paid"), []);
  await agent.fails("scripts_not_lent", "evaluate", "1", "--tab-id", lent.id);
  await agent.fails("agent_window_scope", "observe", "--tab-id", kept.id);
});

/** Starts a command that keeps the Agent Window in front until `release()`, and waits for the window. */
async function takeOver(html) {
  const signal = server.held();
  const ending = `<script>fetch("${signal.url}").then(() => document.body.append("Ready"))</script>`;
  const agent = await rig.session(server.page(html + ending));
  const call = agent.start("wait", "--text", "Ready", "--foreground", "To see it drawn", "--timeout", "1m");
  await eventually(() => person.focusedWindow(), agent.windowId);
  return { agent, call, release: signal.release };
}

const FRAMED = `<iframe src="${server.otherSite(server.page(SNOOP))}" onload="focus()"></iframe>`;

for (const [place, html] of Object.entries({ page: SNOOP, "cross-site frame": FRAMED })) {
  test(`a key ends a takeover, and does not reach the agent's ${place}`, async () => {
    const hasHad = await sitAtForm();
    const { agent, call, release } = await takeOver(html);
    await person.press("s");
    await eventually(() => person.focusedWindow(), person.windowId);
    await person.type("ecret");
    await hasHad("ecret");
    release();
    const { notes, focus_restored } = await call.json();
    assert.match(notes.join(), /the person typed, which ended the foreground takeover/);
    assert.equal(focus_restored, true);
    assert.doesNotMatch(await agent("observe"), /="s"/);
    assert.deepEqual(server.reports("heard"), []);
  });
}

test("no key reaches the agent's page however takeovers and typing overlap", async () => {
  await sitAtForm();
  const agent = await rig.session(server.page(SNOOP));
  const random = seeded(SEED);
  let going = true;
  const typing = until(() => person.type(phrase(random), { delayMs: 30 }).then(() => !going), {
    timeout: 90_000,
  });
  for (const command of ["screenshot", "reload", "screenshot", "observe", "screenshot"])
    await agent.run(command, "--foreground", "To see it drawn");
  going = false;
  await typing;
  assert.equal(await agent("evaluate", "field.value.length"), "0");
  assert.deepEqual(server.reports("heard"), []);
});

test("a key gives the keyboard back to another application", async (t) => {
  const inEditor = await person.leaveBrowser(t);
  const { call, release } = await takeOver(SNOOP);
  // A window that was minimised has the keyboard a moment before its page does.
  await until(async () => (await inEditor()) || void (await person.press("s")), { every: 1000 });
  release();
  await call.json();
  assert.deepEqual(server.reports("heard"), []);
});

test("once the person clicks in the page, it is theirs to type in", async () => {
  const { agent, call, release } = await takeOver(SNOOP);
  const { left, top, width, height } = await witness.windows.get(agent.windowId);
  await person.click(left + width / 2, top + height / 2);
  await server.reported("clicked");
  await person.type("mine");
  await server.reported("heard", "mine");
  release();
  const { notes, focus_restored } = await call.json();
  assert.match(notes.join(), /the person clicked in the page/);
  assert.deepEqual([focus_restored, await person.focusedWindow()], [false, agent.windowId]);
});
