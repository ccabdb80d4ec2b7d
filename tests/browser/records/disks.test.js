// On a full or read-only disk, records say what they lack, and no file is lost.

import assert from "node:assert/strict";
import { linkSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import test, { afterEach } from "node:test";
import { BSK } from "../../support/bsk.js";
import { attachment } from "../../support/files.js";
import { startRig, until } from "../../support/index.js";
import { needsDisk, smallDisk } from "../../support/system/disk.js";
import { output } from "../../support/system/processes.js";

const rig = await startRig({ browser: false, covered: false });
const { bsk, server } = rig;
const disk = await smallDisk(path.join(rig.env.BSK_HOME, "journals"));
rig.env.BSK_HOME = disk.reach(rig.env.BSK_HOME);
await rig.addBrowser();

afterEach(async () => {
  await disk.mend?.();
  await bsk("session", "stop", "--all");
});

const PAGE = server.page(`<h1>Seeds</h1><label>Crop <input></label><p>${"kale ".repeat(4000)}</p>`);
const journalLine = async () =>
  JSON.parse((await bsk.run("doctor", "--json")).stdout).find((it) => it.name === "journal");

async function restartHost() {
  const { pid } = await bsk.json("status");
  process.kill(pid, "SIGKILL");
  await until(async () => (await bsk.json("status")).pid !== pid);
}

/** An assertion that fails, with an entry too long for what is left of a block. */
const failToAssert = (agent) =>
  agent.fails(
    "assertion_failed",
    "assert",
    "--text",
    "Sold",
    "--timeout",
    "100ms",
    "--note",
    "x ".repeat(3000),
  );

let bundles = 0;
async function assertIncomplete(agent, cause) {
  const out = `bundle-${++bundles}`;
  const { verdict, missing } = await agent.json("evidence", "--out", out);
  assert.equal(verdict, "incomplete");
  for (const part of ["assertions", "trace"]) {
    const { reason, message } = missing.find((it) => it.part === part);
    assert.equal(reason, "journal_incomplete");
    assert.match(message, cause);
  }
  for (const file of ["manifest.json", "assertions.json", "trace.json", "report.html"]) {
    assert.match(readFileSync(path.join(rig.dir, out, file), "utf8"), cause, file);
  }
  assert.match(JSON.parse(await agent("trace")).incomplete, cause);
  assert.match((await agent.fails("journal_incomplete", "memory", "save", "short")).message, cause);
}

test(
  "a full disk is named, also once it has room, the host is another and the session is over",
  needsDisk,
  async () => {
    const agent = await rig.session(PAGE);
    await agent("assert", "--text", "Seeds");
    assert.equal((await agent.json("evidence", "--out", "whole")).verdict, "passed");
    disk.fill();
    await failToAssert(agent);
    await assertIncomplete(agent, /No space left/);
    assert.match((await journalLine()).detail, /cannot write in .*journals.*No space left/);

    await disk.mend();
    await restartHost();
    await agent("assert", "--text", "Seeds");
    assert.match(await agent("session", "export", "--out", "s.json"), /^incomplete: .*No space left/m);
    assert.match(await agent("trace", "--out", "t.json"), /^incomplete: .*No space left/m);
    assert.match((await journalLine()).detail, new RegExp(`steps were lost.*${agent.id}.*No space left`));
    await agent("session", "stop");
    await assertIncomplete(agent, /No space left/);

    const next = await rig.session(PAGE);
    await next("assert", "--text", "Seeds");
    await next("memory", "save", "whole");
    assert.match(await next("session", "import", "s.json"), /^note: the record is incomplete/m);
  },
);

test(
  "a session in a read-only folder is neither absent nor the earlier one of its name",
  needsDisk,
  async () => {
    const earlier = await rig.session(PAGE, "--name", "plot");
    await earlier("assert", "--text", "Seeds");
    await earlier("session", "stop");
    assert.equal((await earlier.json("trace")).trace.incomplete, undefined);
    await disk.makeReadOnly();
    const agent = await rig.session(PAGE, "--name", "plot");
    await assertIncomplete(agent, /Read-only/);
    assert.match((await journalLine()).detail, /Read-only/);
    await agent("session", "stop");
    const { steps, incomplete } = (await agent.json("trace")).trace;
    assert.deepEqual([steps, /Read-only/.test(incomplete)], [[], true]);
    await bsk.fails("session_not_found", "trace", "--session", "other");
  },
);

test("a limit on the host's files does not end it", async () => {
  const agent = await rig.session(PAGE);
  await agent("assert", "--text", "Seeds");
  const { pid } = await bsk.json("status");
  await output("prlimit", ["--pid", pid, "--fsize=1:"]);
  await failToAssert(agent);
  assert.match((await agent.json("trace")).trace.incomplete, /too large/);
  await output("prlimit", ["--pid", pid, "--fsize=unlimited:"]);
});

test("entries that are lost without a trace are missed all the same", async () => {
  const agent = await rig.session(PAGE);
  await agent("assert", "--text", "Seeds");
  await agent("trace");
  const file = path.join(
    disk.path,
    readdirSync(disk.path).find((name) => name.startsWith(`${agent.id}@`)),
  );
  const before = readFileSync(file);
  await failToAssert(agent);
  await agent("trace");
  writeFileSync(file, before);
  assert.match((await agent.json("trace")).trace.incomplete, /lacks 1 of its entries/);
  await agent("session", "stop");
  await assertIncomplete(agent, /lacks 1 of its entries/);
});

test("no failed write changes the file that was there, or leaves another", needsDisk, async () => {
  const agent = await rig.session(PAGE);
  await agent("fill", "--label", "Crop", "--value", "leek ".repeat(2000), "--expect", "text=Seeds");
  await agent("memory", "save", "leeks");
  const url = server.route("/big.csv", (_, response) => {
    response.writeHead(200, attachment("big.csv")).end("a,b\n".repeat(5000));
  });
  const small = await smallDisk(path.join(rig.dir, "small"));
  const [old, linked, twin] = ["old", "linked", "twin"].map((name) => path.join(small.path, name));
  for (const file of [old, linked]) writeFileSync(file, "precious");
  linkSync(linked, twin);
  small.fill();
  const names = readdirSync(small.path);
  for (const command of [
    ["screenshot", "--out", old],
    ["screenshot", "--out", path.join(small.path, "new.png")],
    ["get-html", "--out", old],
    ["get-html", "--out", linked],
    ["trace", "--out", old],
    ["download", "--url", url, "--out", old, "--overwrite"],
    ["session", "export", "--out", old, "--overwrite"],
    ["memory", "export", "--out", old, "--overwrite"],
    ["evidence", "--out", path.join(small.path, "bundle")],
  ]) {
    assert.match((await agent.fails("local_failure", ...command)).hint, /disk is full/, command.join(" "));
    assert.deepEqual(
      [old, twin].map((file) => readFileSync(file, "utf8")),
      ["precious", "precious"],
    );
    assert.deepEqual(readdirSync(small.path), names);
  }
});

test("nor does one that passes the limit on a file's size, and a result that cannot be printed fails", async () => {
  const agent = await rig.session(PAGE);
  const [old, twin] = ["old.html", "twin.html"].map((name) => path.join(rig.dir, name));
  const content = "precious".repeat(9000);
  writeFileSync(old, content);
  linkSync(old, twin);
  const limited = agent.with({ command: ["prlimit", "--fsize=1000", BSK] });
  for (const isLinked of [true, false]) {
    if (!isLinked) rmSync(twin);
    assert.match((await limited.fails("local_failure", "get-html", "--out", old)).hint, /ulimit -f/);
    assert.equal(readFileSync(old, "utf8"), content);
  }
  const blocked = agent.with({ command: ["sh", "-c", '"$0" "$@" >/dev/full', BSK], input: "not JSON\n" });
  for (const command of [["observe"], ["observe", "--json"], ["evaluate", "1"], ["--help"], ["mcp"]]) {
    const { code, stderr } = await blocked.run(...command);
    assert.deepEqual(
      [code, /^error: cannot print.*No space left/m.test(stderr)],
      [2, true],
      command.join(" "),
    );
  }
});
