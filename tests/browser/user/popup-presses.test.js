// Which presses count in the popup: when it opens by itself, and when what it shows changes under the hand.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { eventually, findColour, isFirefox, startRig, until } from "../../support/index.js";
import { reads } from "../../support/person/panel.js";

const rig = await startRig();
const { person, server, witness } = rig;

const ALLOW_BUTTON = "#5b3fd9";

/** Where Allow is, once it has come alive. */
function allowButton() {
  const file = path.join(rig.dir, "screen.png");
  return until(() => person.screenshot(file).then(() => findColour(file, ALLOW_BUTTON, 3000)));
}

async function scene(html = "<title>Payroll</title>") {
  const tab = await person.openTab(server.page(html));
  const agent = await rig.session(server.page("<input autofocus oninput=\"report('input', value)\">"));
  await person.focus();
  return { tab, agent };
}

/** Asks an idle person, and waits until the popup has opened by itself and would take Allow. */
async function askWhenIdle(agent, ...args) {
  await person.goIdle();
  const call = agent.start(...args);
  await until(() => person.seesPopup());
  return { call, allowAt: await allowButton() };
}

test("in a popup that opened by itself, typing closes it and answers nothing", async () => {
  const { tab, agent } = await scene(`<textarea autofocus oninput="report('text', value)"></textarea>`);
  const { call } = await askWhenIdle(agent, "tab", "borrow", tab.id, "--scripts");
  // One burst, so that some of it arrives before the popup has gone.
  await person.type("\t \t \t \t \t\n\t \n", { delayMs: 0 });
  await eventually(() => person.seesPopup(), false);
  await eventually(() => person.focusedWindow(), person.windowId);
  assert.ok(call.running);
  await person.allow(call);
  const { read_only, scripts } = (await call.json()).terms;
  assert.deepEqual([read_only, scripts], [false, false]);
});

test("there, the Alt shortcuts and the pointer work", async () => {
  const { tab, agent } = await scene();
  const { call, allowAt } = await askWhenIdle(agent, "tab", "borrow", tab.id);
  await person.press("alt+v");
  await until(async () => !call.running || void (await person.click(...allowAt)), { every: 600 });
  assert.equal((await call.json()).terms.read_only, true);
});

test("help brings its window forward for an idle person, and takes no key until they click", async () => {
  const { agent } = await scene();
  const { call } = await askWhenIdle(agent, "request-help", "--prompt", "Please sign in");
  await person.press("x");
  await eventually(() => person.seesPopup(), false);
  await eventually(() => person.focusedWindow(), agent.windowId);
  await person.type("stray");
  const { left, top, height } = await witness.windows.get(agent.windowId);
  await person.click(left + 200, top + height - 100);
  await person.press("Tab");
  await person.type("meant");
  await server.reported("input", "meant");
  await person.allow(call);
  assert.equal((await call.json()).outcome, "continued");
});

test("a popup that the person opened is answered by Tab and Space", async () => {
  const { tab, agent } = await scene();
  const call = agent.start("tab", "borrow", tab.id);
  await person.review();
  await allowButton();
  // Read only, and then past scripts, always, live (where there is that) and Deny.
  await person.press("Tab", "space", ...Array(isFirefox ? 4 : 5).fill("Tab"), "space");
  assert.equal((await call.json()).terms.read_only, true);
});

for (const way of ["click", "key"]) {
  test(`a second ${way} does not answer the request that replaces the first`, async () => {
    const { tab, agent } = await scene();
    // Chrome closes the popup when the tab in front leaves, so that is the second.
    const other = await person.openTab(server.page("<title>Bank</title>"));
    const rival = await rig.session();
    const first = agent.start("tab", "borrow", tab.id);
    await person.review();
    const second = rival.start("tab", "borrow", other.id);
    await reads(person, "1 more waiting");
    const allowAt = await allowButton();
    const press = way === "key" ? ["key", "alt+y"] : ["mousemove", ...allowAt, "click", 1];
    await until(
      async () =>
        !first.running || void (await rig.display.run("xdotool", ...press, "sleep", 0.25, ...press)),
      {
        every: 1500,
      },
    );
    assert.equal((await first.json()).tab_id, tab.id);
    await reads(person, "Bank");
    await person.deny(second);
    await second.fails("user_denied");
  });
}

test("a request that arrives while the person types in the popup leaves them the field", async () => {
  const { tab, agent } = await scene();
  await person.openPopup();
  await reads(person, agent.id);
  // The profile's label is the only control that takes a letter.
  const currentLabel = async () => (await rig.bsk.json("browsers"))[0].label;
  await until(async () => (await currentLabel()) || void (await person.press("Tab", "x")), { every: 700 });
  await person.press("ctrl+a");
  const call = agent.start("tab", "borrow", tab.id, "--timeout", "6s");
  const label = "Lee at 12 High Street y y y";
  await person.type(label, { delayMs: 250 });
  await call.fails("confirmation_timeout");
  await eventually(currentLabel, label);
});
