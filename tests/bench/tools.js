// Each tool behind one interface:
//   open(url), read(), click(ref), close()   for the timed rows
//   clickAndLearn(ref)                       the fewest calls that click and then show the result
//   ref(text, role, name)                    finds a target in what the tool printed
//   visit(url), submit(fields, ref, next)    the fewest calls that act and then show the next page
// `tally` counts the calls, and the characters sent and received.

import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { clientOf } from "../support/agent/mcp.js";
import { CHROMIUM, quietFlags } from "../support/browser/browser.js";
import { startDisplay } from "../support/browser/display.js";
import { BSK } from "../support/bsk.js";
import { end, launch } from "../support/system/processes.js";
import { inShell, quoted } from "./shell.js";

const MODULES = path.join(import.meta.dirname, "node_modules");

/** The ref on the first line that has this role and a name that matches. */
function finder(refPattern) {
  return (text, role, name) => {
    const isIt = (line) => {
      const [, found, label] = /(\w+) "([^"]*)"/.exec(line) ?? [];
      return found === role && name.test(label) && refPattern.test(line);
    };
    const line = text.split("\n").find(isIt);
    if (!line) throw new Error(`no ${role} named ${name} in:\n${text}`);
    return refPattern.exec(line)[1];
  };
}

/** Wraps a way of calling a tool, so that its calls are counted. */
function counted(call) {
  const tally = { calls: 0, characters: 0 };
  const counting = async (...words) => {
    const printed = await call(...words);
    const sent = words.map((word) => (typeof word === "string" ? word : JSON.stringify(word))).join(" ");
    tally.calls++;
    tally.characters += sent.length + printed.length;
    return printed;
  };
  return Object.assign(counting, { tally });
}

/** The peers start Chromium with their own flags, and with ours that keep it on loopback. */
function peerBrowser(rig) {
  const flags = quietFlags(rig.server.port).filter((flag) => !flag.startsWith("--disable-features"));
  // Chromium will not start as root with its sandbox.
  const words = [CHROMIUM, ...flags, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const script = path.join(rig.dir, "peer-chromium");
  writeFileSync(script, `#!/bin/sh\nexec ${words.map(quoted).join(" ")} "$@"\n`);
  chmodSync(script, 0o755);
  return script;
}

async function mcpServer(rig, script, args, env) {
  const options = { env: { ...rig.env, ...env }, cwd: rig.dir, stdio: ["pipe", "pipe", "ignore"] };
  const child = launch(process.execPath, [path.join(MODULES, script), ...args], options);
  const client = await clientOf(child);
  return { call: counted(client.text), close: () => end(child, "SIGTERM") };
}

export async function lendtab(rig) {
  const agent = await rig.session();
  const { id } = agent;
  const env = { ...rig.env, BSK_SESSION: id };
  const bsk = counted(inShell(BSK, { env }));
  const batch = (steps) => bsk("batch", ...steps.flatMap((step) => ["--step", step]));
  const enter = ({ ref, value }) => (value === true ? `check ${ref}` : `fill ${ref} --value ${value}`);
  return {
    agent,
    tally: bsk.tally,
    ref: finder(/^[ +~]*@(e\d+)/),
    open: (url) => bsk("navigate", url, "--timeout", "2m"),
    read: () => bsk("snapshot", "--timeout", "2m"),
    click: (ref) => bsk("click", ref),
    clickAndLearn: (ref) => bsk("click", ref),
    fill: (ref, value) => bsk("fill", ref, "--value", value),
    visit: (url) => bsk("navigate", url),
    // A click prints the first screen of a new page, which will do unless the page is longer.
    submit: (fields, ref, { isLong }) =>
      batch([...fields.map(enter), `click ${ref}`, ...(isLong ? ["observe --interactive"] : [])]),
    close: () => bsk("session", "stop"),
  };
}

/** In a browser whose Agent Window is covered, on pages that the person has opened and lent. */
export async function borrowing(rig) {
  const tool = await lendtab(rig);
  let lent = null;
  async function open(url) {
    if (lent) await tool.agent("tab", "return", lent.id).then(() => rig.witness.tabs.remove(lent.id));
    lent = await rig.person.openTab(url);
    await tool.agent.borrow(lent.id);
    await rig.person.cover();
  }
  return { ...tool, open, borrows: true };
}

async function agentBrowser(rig, [width, height]) {
  const program = path.join(MODULES, `agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  chmodSync(program, 0o755);
  const env = { ...rig.env, AGENT_BROWSER_HEADED: "1", AGENT_BROWSER_EXECUTABLE_PATH: peerBrowser(rig) };
  const call = counted(inShell(program, { env, cwd: rig.dir }));
  await call("open");
  await call("set", "viewport", width, height);
  const enter = ({ ref, value }) => (value === true ? `check @${ref}` : `fill @${ref} ${value}`);
  return {
    tally: call.tally,
    ref: finder(/ref=(e\d+)/),
    open: (url) => call("open", url),
    read: () => call("snapshot"),
    click: (ref) => call("click", `@${ref}`),
    clickAndLearn: (ref) => call("batch", `click @${ref}`, "snapshot"),
    visit: (url) => call("batch", `open ${url}`, "snapshot -i"),
    submit: (fields, ref, { sign, isLast }) =>
      // The interactive view leaves out the message that ends the task.
      call(
        "batch",
        ...fields.map(enter),
        `click @${ref}`,
        `wait --text "${sign}"`,
        isLast ? "snapshot -c" : "snapshot -i",
      ),
    close: () => call("close"),
  };
}

async function playwright(rig, [width, height]) {
  const output = path.join(rig.dir, "playwright");
  mkdirSync(output);
  const args = ["--isolated", "--executable-path", peerBrowser(rig), "--output-dir", output];
  const { call, close } = await mcpServer(rig, "@playwright/mcp/cli.js", [
    ...args,
    `--viewport-size=${width}x${height}`,
  ]);
  /** An action leaves its snapshot in a file, and reading that is a call too. */
  const withSnapshot = (printed) => {
    const file = /\[Snapshot\]\((.*)\)/.exec(printed)?.[1];
    if (!file) return printed;
    const snapshot = readFileSync(path.resolve(rig.dir, file), "utf8");
    call.tally.calls++;
    call.tally.characters += file.length + snapshot.length;
    return snapshot;
  };
  const field = ({ ref, role, value }) => ({ target: ref, name: role, type: role, value: String(value) });
  return {
    tally: call.tally,
    ref: finder(/\[ref=(\w+)\]/),
    open: (url) => call("browser_navigate", { url }),
    read: () => call("browser_snapshot", {}),
    click: (target) => call("browser_click", { target }),
    clickAndLearn: async (target) => withSnapshot(await call("browser_click", { target })),
    visit: async (url) => withSnapshot(await call("browser_navigate", { url })),
    async submit(fields, target) {
      if (fields.length) await call("browser_fill_form", { fields: fields.map(field) });
      return withSnapshot(await call("browser_click", { target }));
    },
    close: () => call("browser_close", {}).then(close),
  };
}

async function devtools(rig, [width, height]) {
  const { call, close } = await mcpServer(
    rig,
    "chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js",
    [
      ...["--isolated", "--executablePath", peerBrowser(rig), "--viewport", `${width}x${height}`],
      ...["--no-usage-statistics", "--no-performance-crux"],
    ],
    { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
  );
  const pageId = Number(/^(\d+): /m.exec(await call("list_pages", {}))[1]);
  const open = (url) => call("navigate_page", { pageId, url, timeout: 120_000 });
  const read = () => call("take_snapshot", { pageId });
  return {
    tally: call.tally,
    ref: finder(/uid=(\w+)/),
    open,
    read,
    click: (uid) => call("click", { pageId, uid }),
    clickAndLearn: (uid) => call("click", { pageId, uid, includeSnapshot: true }),
    visit: (url) => call("navigate_page", { pageId, url }).then(read),
    async submit(fields, uid) {
      const elements = fields.map(({ ref, value }) => ({ uid: ref, value: String(value) }));
      if (elements.length) await call("fill_form", { pageId, elements });
      return call("click", { pageId, uid, includeSnapshot: true });
    },
    close,
  };
}

/** All the browsers are open at once, and none may cover another. */
const onOwnDisplay = (start) => async (rig, viewport) => {
  const display = await startDisplay(rig.env);
  const env = { ...rig.env, DISPLAY: display.name };
  const tool = await start({ dir: rig.dir, server: rig.server, env }, viewport);
  return { ...tool, close: () => tool.close().finally(display.stop) };
};

/** By the name of each one's npm package. */
export const PEERS = {
  "agent-browser": onOwnDisplay(agentBrowser),
  "@playwright/mcp": onOwnDisplay(playwright),
  "chrome-devtools-mcp": onOwnDisplay(devtools),
};
