// code-server, worked in a covered window and judged by the files on disk.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { startCodeServer } from "../../support/apps/code-server.js";
import { eventually, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { url, folder } = await startCodeServer(rig, { "beds.txt": "leeks 12\n" });
const onDisk = (name) => readFile(path.join(folder, name), "utf8");

test("edit a file, save it, and read what a command makes of it in the terminal", async (t) => {
  const agent = await plainAgent(rig);
  await agent("navigate", url);
  await agent("wait", "--role", "treeitem", "--name", "beds.txt", "--timeout", "90s");
  await agent("click", "--role", "treeitem", "--name", "beds.txt", "--count", "2");
  await agent("wait", "--text", "leeks 12");
  await agent("press", "Ctrl+End");
  await agent("type", "--value", "kale 30\nchard 115\n");
  assert.equal(await onDisk("beds.txt"), "leeks 12\n");
  await agent("press", "Ctrl+S");
  await eventually(() => onDisk("beds.txt"), "leeks 12\nkale 30\nchard 115\n");

  await agent("press", "Ctrl+`");
  await agent("wait", "--text", "shell ready>", "--timeout", "60s");
  await agent("type", "--value", `awk '{ n += $2 } END { print n, "plants" }' beds.txt | tee total.txt`);
  await agent("press", "Enter");
  await agent("wait", "--text", "157 plants");
  assert.match(await agent("observe"), /"157 plants"/);
  assert.equal(await onDisk("total.txt"), "157 plants\n");
  await agent("wait", "--role", "treeitem", "--name", "total.txt");
  await agent.checkPicture(t, "code-server");
});
