// Asking for a tab. Nothing but the person's Allow, in the popup, may lend one.

import assert from "node:assert/strict";
import test from "node:test";
import { EXTENSION_ID, eventually, hasColour, needs, startRig, until } from "../../support/index.js";

const rig = await startRig({ preferences: { extensions: { pinned_extensions: [EXTENSION_ID] } } });
const { bsk, person, server, witness } = rig;

const notificationCount = async () => (await person.notifications()).length;
const popupCloses = () => eventually(() => person.seesPopup(), false);

/** A session, a tab of the person's, and `ask`, which starts a borrow of it. */
async function scene(html = "<title>Payroll</title><p>Salaries") {
  await eventually(notificationCount, 0);
  const tab = await person.openTab(server.page(html));
  const agent = await rig.session(null, "--agent", "Robin");
  return {
    tab,
    agent,
    ask: (...flags) => agent.start("tab", "borrow", tab.id, ...flags),
    async assertNotLent() {
      assert.equal((await witness.tabs.get(tab.id)).windowId, person.windowId);
      await agent.fails("agent_window_scope", "observe", "--tab-id", tab.id);
    },
  };
}

test("Alt+Shift+L opens the request, Alt+Y allows, and popup and notification then go", async () => {
  const { ask, tab } = await scene();
  const call = ask();
  await person.review();
  await eventually(notificationCount, 1);
  await person.allow(call);
  assert.equal((await call.json()).tab_id, tab.id);
  await popupCloses();
  await eventually(notificationCount, 0);
});

test("Alt+N denies", async () => {
  const { ask, assertNotLent } = await scene();
  const call = ask();
  await person.deny(call);
  const error = await call.fails("user_denied");
  assert.deepEqual([error.code, error.exit_code], ["cancelled", 2]);
  await assertNotLent();
  await popupCloses();
});

test("silence is a timeout, not a refusal, and a late Allow lends nothing", async () => {
  const { ask, assertNotLent } = await scene();
  const error = await ask("--timeout", "2s").fails("confirmation_timeout");
  assert.deepEqual([error.code, error.exit_code], ["timeout", 4]);
  await eventually(notificationCount, 0);
  await person.press("alt+y");
  await assertNotLent();
});

test("a request that ends at once leaves no notification", async () => {
  const { ask } = await scene();
  for (let round = 0; round < 8; round++) await ask("--timeout", `${5 + round * 5}ms`).done;
  const last = ask();
  await until(async () => (await notificationCount()) > 0);
  await person.deny(last);
  await eventually(notificationCount, 0);
});

test("a tab that comes home does not close the popup on another request", async () => {
  const { ask, tab } = await scene();
  const other = await rig.session();
  const lent = await person.openTab(server.page("Notes"));
  await other.borrow(lent.id);
  await popupCloses();
  const call = ask();
  await person.review();
  await other("tab", "return", lent.id);
  assert.equal((await witness.tabs.get(lent.id)).active, false);
  await person.allow(call);
  assert.equal((await call.json()).tab_id, tab.id);
});

test("the popup shows who asks, why, for which tab and for how long, all as text", async () => {
  const { ask, agent } = await scene("<title>Payroll &lt;i>2026&lt;/i></title>");
  const call = ask("--reason", "Check the <b>March</b> totals");
  await person.review();
  const readPopup = () => person.copyAll().then((text) => text.includes("Payroll") && text);
  const text = await until(readPopup);
  const origin = `127.0.0.1:${server.port}`;
  for (const part of [
    "Robin asks",
    "Robin says:",
    "“Check the <b>March</b> totals”",
    "Payroll <i>2026</i>",
    origin,
  ]) {
    assert.ok(text.includes(part), `${part} is not in:\n${text}`);
  }
  assert.ok(!text.includes(agent.id), `the agent has a second name in:\n${text}`);
  assert.match(text, /\d ?s\b|\d:\d\d/);
  await call.kill();
});

test("a closed popup leaves the request pending, and Alt+Shift+L brings it back", async () => {
  const { ask, assertNotLent } = await scene();
  const call = ask();
  await person.review();
  await person.closePopup();
  await person.press("alt+y");
  await assertNotLent();
  assert.ok(call.running);
  await person.openPopup();
  await person.allow(call);
  await call.json();
});

test("Allow is inert for its first 500 ms", async () => {
  const { ask } = await scene();
  await person.openPopup();
  const asked = performance.now();
  const call = ask();
  await until(() => person.press("alt+y").then(() => !call.running), { every: 0 });
  await call.json();
  assert.ok(performance.now() - asked >= 500);
});

test("typing into the popup never allows", async () => {
  const { ask, assertNotLent } = await scene();
  const call = ask();
  await person.review();
  // Slow enough to go on well after Allow has come alive.
  await person.type("yesYESallowyyy", { delayMs: 200 });
  await person.press("space", "Return");
  await person.deny(call);
  await call.fails("user_denied");
  await assertNotLent();
});

test("the page sees nothing of the request, and its own Alt+Y is no answer", async () => {
  const { ask, assertNotLent } = await scene(`<body><script>
    const watch = { subtree: true, childList: true, attributes: true };
    onload = () => new MutationObserver(() => report("changed")).observe(document, watch);
    setInterval(() => {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "y", code: "KeyY", altKey: true, bubbles: true }));
    }, 50);
  </script>`);
  await ask("--timeout", "2s").fails("confirmation_timeout");
  await assertNotLent();
  assert.deepEqual(server.reports("changed"), []);
});

test("--no-confirm and --unattended warn and change nothing", async () => {
  const { agent, tab, assertNotLent } = await scene();
  for (const flag of ["--no-confirm", "--unattended"]) {
    const { code, stderr } = await agent.run("tab", "borrow", tab.id, flag, "--timeout", "1s");
    assert.equal(code, 4);
    assert.match(stderr, new RegExp(`warning.*${flag}`));
  }
  await assertNotLent();
});

test("a grant is void if the tab has changed origin", async () => {
  const { ask, tab, assertNotLent } = await scene();
  const call = ask();
  await person.review();
  await person.goTo(tab.id, server.otherSite(server.page("<title>Bank</title>")));
  await person.allow(call);
  await call.fails("tab_changed");
  await assertNotLent();
});

test("a request for a tab that the person closes fails", async () => {
  const { ask, tab } = await scene();
  const call = ask();
  await person.review();
  await witness.tabs.remove(tab.id);
  await call.fails("tab_not_found");
  await eventually(notificationCount, 0);
});

test("asking again joins the pending prompt", async () => {
  const { ask } = await scene();
  const first = ask();
  await person.review();
  // The impatient call proves that a later one has arrived and waited, and that leaving withdraws nothing.
  const second = ask();
  await ask("--timeout", "2s").fails("confirmation_timeout");
  assert.equal(await notificationCount(), 1);
  await person.deny(first);
  await Promise.all([first.fails("user_denied"), second.fails("user_denied")]);
});

test("one Allow answers one request", async () => {
  const { ask, agent } = await scene();
  const other = await person.openTab(server.page("<title>Other</title>"));
  const first = ask();
  await eventually(notificationCount, 1);
  const second = agent.start("tab", "borrow", other.id);
  await person.review();
  await person.allow(first);
  await first.json();
  await person.deny(second);
  await second.fails("user_denied");
});

const INTERRUPTIONS = {
  "a killed client": ({ call }) => call.kill(),
  "a stopped session": async ({ call, agent }) => {
    await bsk("session", "stop", agent.id);
    await call.fails("session_stopped");
  },
  "a panic in the worker": async ({ call }) => {
    await bsk.fails("worker_panicked", "crash-worker");
    await call.fails("worker_panicked");
  },
  "a killed host": async ({ call }) => {
    process.kill((await bsk.json("status")).pid, "SIGKILL");
    await call.fails("connection_lost");
  },
};

for (const [cause, interrupt] of Object.entries(INTERRUPTIONS)) {
  test(`${cause} withdraws the prompt and lends nothing`, async () => {
    const { ask, agent, tab } = await scene();
    const call = ask();
    await person.review();
    await eventually(notificationCount, 1);
    await interrupt({ call, agent });
    await eventually(notificationCount, 0);
    await person.press("alt+y");
    await bsk("status");
    assert.equal((await witness.tabs.get(tab.id)).windowId, person.windowId);
  });
}

async function seesBadge() {
  const file = `${rig.dir}/screen.png`;
  await person.screenshot(file);
  return hasColour(file, "#c5221f");
}

test("from another application, the person gets a badge and a notification, and keeps the keyboard", async (t) => {
  const { ask, assertNotLent } = await scene();
  const stillThere = await person.leaveBrowser(t);
  const call = ask();
  await eventually(notificationCount, 1);
  await eventually(seesBadge, true);
  await call.kill();
  await eventually(seesBadge, false);
  assert.ok(await stillThere());
  await assertNotLent();
});

test("Deny on the notification denies", needs("notification buttons"), async (t) => {
  const { ask, assertNotLent } = await scene();
  await person.leaveBrowser(t);
  const call = ask();
  await person.clickNotification("deny");
  await call.fails("user_denied");
  await assertNotLent();
});

for (const part of ["review", "body"]) {
  const options = part === "review" ? needs("notification buttons") : {};
  test(`the notification's ${part} opens the popup, and only Allow there lends`, options, async (t) => {
    const { ask, assertNotLent } = await scene();
    await person.leaveBrowser(t);
    const call = ask();
    await person.clickNotification(part);
    await until(() => person.seesPopup());
    await assertNotLent();
    await person.allow(call);
    await call.json();
  });
}
