// A call may be cut short at any await. Whatever it held is let go, and the next command works.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { attachment } from "../../support/files.js";
import { eventually, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server, witness } = rig;

const file = server.route("/bill", (_, response) =>
  response.writeHead(200, attachment("bill.csv")).end("12"),
);
const PAGE =
  server.page(`<button id=go onclick="report('clicked')">Go</button><input id=text><input id=box type=checkbox>
  <select id=size><option>S<option>M</select><input id=scan type=file><a id=bill href="${file}">Bill</a>
  <iframe src="${server.otherSite(server.page("<p>Framed"))}"></iframe><p id=end style="margin-top:150vh">End`);
await writeFile(path.join(rig.dir, "scan.txt"), "scan");

/** Runs `attempt` with ever longer timeouts, until one has been enough or they reach `longest`. */
async function sweep(attempt, longest = 400) {
  for (let ms = 1; ms <= longest; ms = Math.ceil(ms * 1.6)) {
    if (await attempt(["--timeout", `${ms}ms`])) return;
  }
}

const succeeds = async (agent, ...args) => (await agent.run(...args)).code === 0;
const windowIds = async () => (await witness.windows.getAll()).map(({ id }) => id).sort();

async function closeWindowOf(agent) {
  const { agent_window_id: window } = (await bsk.json("session", "list")).find(
    (it) => it.session_id === agent.id,
  );
  await witness.windows.remove(window).catch(() => {});
  await eventually(windowIds, [person.windowId]);
}

const COMMANDS = [
  ["navigate", PAGE],
  ["reload"],
  ["observe", "--probe-hover"],
  ["read"],
  ["click", "#go"],
  ["click", "#go", "--confirm", "Go on"],
  ["fill", "#text", "--value", "kale"],
  ["type", "#text", "--value", "kale"],
  ["select", "#size", "--value", "M"],
  ["drag", "#text", "#box"],
  ["scroll", "--direction", "bottom"],
  ["wait", "--text", "End"],
  ["evaluate", "new Promise((resolve) => setTimeout(resolve, 20))"],
  ["network", "--bodies"],
  ["emulate", "--accept-language", "de"],
  ["screenshot", "--full-page"],
  ["screenshot", "--foreground", "To see it drawn"],
  ["upload", "#scan", "--file", "scan.txt"],
  ["download", "#bill", "--out", "bill.csv", "--overwrite"],
  ["download", "--url", file, "--out", "bill.csv", "--overwrite"],
  ["request-help", "--prompt", "Please help", "--target", "#go"],
];

test("a command on a page is cut short at every point, and the next click lands once", async () => {
  const agent = await rig.session(PAGE);
  for (const command of COMMANDS) {
    await sweep(async (timeout) => {
      const { code, stdout } = await agent.run("--json", ...command, ...timeout);
      assert.ok(code === 0 || /timeout|timed out/.test(stdout), `${command.join(" ")}: ${stdout}`);
      await agent("wait", "#go", "--timeout", "10s");
      return code === 0 && command[0] !== "request-help";
    }, 200);
    const before = server.reports("clicked").length;
    await agent("click", "#go");
    await until(() => server.reports("clicked").length > before, {
      what: `a click after ${command.join(" ")}`,
    });
    await until(async () => (await person.focusedWindow()) === person.windowId, {
      what: `the person's window to have focus after ${command.join(" ")}`,
    });
  }
});

test("a window that was opening belongs to its session, and blocks no other", async () => {
  const agent = await rig.session();
  for (const command of [
    ["window", "resize", "--width", 800, "--height", 600],
    ["tab", "create"],
  ]) {
    await sweep(async (timeout) => {
      await closeWindowOf(agent);
      await agent.run(...command, ...timeout);
      await agent("tab", "create");
      assert.equal((await windowIds()).length, 2);
    }, 40);
  }
  await sweep((timeout) => succeeds(bsk, "session", "start", ...timeout));
  await rig.session(PAGE);
  await bsk("session", "stop", "--all");
  await eventually(windowIds, [person.windowId]);
});

test("two tabs that are created at once after the window was closed share a new one", async () => {
  const agent = await rig.session();
  await closeWindowOf(agent);
  const created = await Promise.all([1, 2].map(() => agent.json("tab", "create", "--url", PAGE)));
  const tabs = await Promise.all(created.map(({ tab_id }) => witness.tabs.get(tab_id)));
  assert.notEqual(tabs[0].id, tabs[1].id);
  assert.equal(tabs[0].windowId, tabs[1].windowId);
});

test("a tab that was being closed or kept is either the session's or not, as the list says", async () => {
  const agent = await rig.session(PAGE);
  for (const verb of ["close", "keep"]) {
    await sweep(async (timeout) => {
      const { tab_id } = await agent.json("tab", "create", "--url", server.page("Result"));
      const isDone = await succeeds(agent, "tab", verb, tab_id, ...timeout);
      const isHeld = async () =>
        (await agent.json("tab", "list", "--scope", "agent")).tabs.some((it) => it.tab_id === tab_id);
      await until(async () => !(await isHeld()) || (await succeeds(agent, "tab", verb, tab_id)));
      await eventually(
        () =>
          witness.tabs.get(tab_id).then(
            () => "keep",
            () => "close",
          ),
        verb,
      );
      return isDone;
    });
  }
});

test("a borrow, a return or a stop that is cut short still leaves the tab a way home", async () => {
  const tab = await person.openTab(server.page("Mine"), { pinned: true });
  const placeOf = () =>
    witness.tabs.get(tab.id).then(({ windowId, index, pinned }) => [windowId, index, pinned]);
  const home = await placeOf();
  let agent = await rig.session();
  const call = agent.start("tab", "borrow", tab.id, "--reason", "For good");
  await person.review();
  await until(async () => (await person.copyAll()).includes("For good"));
  await person.press("alt+w");
  await person.allow(call);
  const goesHome = async () => {
    const isHeld = async () => (await agent.json("tab", "list")).tabs.some((it) => it.borrowed);
    await until(async () => !(await isHeld()) || (await succeeds(agent, "tab", "return", tab.id)));
    await eventually(placeOf, home);
  };
  await sweep(async (timeout) => {
    await agent("tab", "borrow", tab.id);
    return succeeds(agent, "tab", "return", tab.id, ...timeout).finally(goesHome);
  });
  await sweep((timeout) => succeeds(agent, "tab", "borrow", tab.id, ...timeout).finally(goesHome));
  await sweep(async (timeout) => {
    await agent("tab", "borrow", tab.id);
    const isDone = await succeeds(agent, "session", "stop", ...timeout);
    await bsk.run("session", "stop", "--all");
    await eventually(placeOf, home);
    await eventually(windowIds, [person.windowId]);
    agent = await rig.session();
    return isDone;
  }, 100);
});
