import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtemp, readdir } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import test from "node:test";
import { BSK, ROOT } from "../../support/bsk.js";
import { startRig, until } from "../../support/index.js";
import { launch } from "../../support/system/processes.js";

const rig = await startRig({ browser: false });

/** Runs the demo to its end, calling `meanwhile` over and over, and returns what it printed. */
async function runDemo(meanwhile = () => {}) {
  const env = { ...rig.env, BSK_BIN: BSK, HOME: await mkdtemp(path.join(rig.dir, "home-")) };
  const demo = launch(path.join(ROOT, "installers/demo"), [], { env, stdio: ["ignore", "pipe", "pipe"] });
  const ended = Promise.all([text(demo.stdout), text(demo.stderr), once(demo, "exit")]);
  await until(() => Promise.resolve(meanwhile()).then(() => demo.exitCode !== null), {
    timeout: 180_000,
    every: 300,
  });
  const [stdout, stderr, [code]] = await ended;
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /Rainbow chard is reserved for you/);
  assert.deepEqual(await readdir(env.HOME), [], "the demo wrote to the person's home");
  return stdout;
}

const commands = (printed) => printed.match(/(?<=^\$ bsk )(?:tab |session )?\w+/gm).join(", ");

test("with no display, the demo works in the agent's own tab and says that it skipped the borrow", async () => {
  const printed = await runDemo();
  assert.match(printed, /borrow is skipped/);
  assert.equal(commands(printed), "session start, navigate, fill, click, session stop");
});

test("on a display, the demo borrows the person's tab and returns it", async () => {
  await rig.useDisplay();
  const printed = await runDemo(() => rig.display.run("xdotool", "key", "alt+shift+l", "alt+y"));
  assert.equal(
    commands(printed),
    "session start, tab list, tab borrow, fill, click, tab return, session stop",
  );
});
