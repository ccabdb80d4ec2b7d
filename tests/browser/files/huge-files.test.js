// Transfers at the size limit.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { BSK } from "../../support/bsk.js";
import { attachment, SEND_FILES, takeUploads } from "../../support/files.js";
import { startRig, until } from "../../support/index.js";
import { end, launch } from "../../support/system/processes.js";

const rig = await startRig();
const { server } = rig;
takeUploads(server);

const MIB = 2 ** 20;
const huge = path.join(rig.dir, "huge.csv");
await writeFile(huge, Array(512).fill(randomBytes(MIB)));
const INPUT = `${SEND_FILES}<input type=file onchange="send('files', files)">`;

async function hashOf(file) {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}

/** Runs `bsk` on a terminal, and gives all that it drew there. */
async function onTerminal(agent, line) {
  const env = { ...rig.env, BSK_SESSION: agent.id, TERM: "xterm" };
  const run = promisify(execFile)("script", ["-qec", `'${BSK}' ${line}`, "/dev/null"], { env, cwd: rig.dir });
  return (await run).stdout;
}

test("512 MiB go up and come down whole, with progress on a terminal and the host under 64 MiB", async (t) => {
  const url = server.route("/huge", (_, response) => {
    response.writeHead(200, { ...attachment("huge.csv"), "content-length": 512 * MIB });
    createReadStream(huge).pipe(response);
  });
  const agent = await rig.session(server.page(INPUT));
  const sha256 = await hashOf(huge);
  assert.match(
    await onTerminal(agent, "upload input --file huge.csv --timeout 10m"),
    /uploading.*512.00 MiB/,
  );
  await server.reported("files", [{ name: "huge.csv", type: "text/csv", sha256 }]);
  assert.match(
    await onTerminal(agent, `download --url ${url} --out back.csv --timeout 10m`),
    /saving.*512.00 MiB/,
  );
  assert.equal(await hashOf(path.join(rig.dir, "back.csv")), sha256);

  const { pid } = await rig.bsk.json("status");
  const peakKib = Number((await readFile(`/proc/${pid}/status`, "utf8")).match(/VmHWM:\s*(\d+)/)[1]);
  t.diagnostic(`the host's peak: ${peakKib} KiB`);
  assert.ok(peakKib < 64 * 1024);
});

test("an upload that is killed halfway gives the page nothing, and frees the tab", async () => {
  const agent = await rig.session(server.page(INPUT));
  const env = { ...rig.env, BSK_SESSION: agent.id };
  const child = launch(BSK, ["-v", "upload", "input", "--file", huge], { env, stdio: "pipe" });
  let said = "";
  child.stderr.on("data", (chunk) => {
    said += chunk;
  });
  await until(() => said.includes("transfer push"));
  await end(child, "SIGKILL");
  await writeFile(path.join(rig.dir, "small.txt"), "small");
  const { stderr, code } = await agent.run("upload", "input", "--file", "small.txt");
  assert.deepEqual([code, stderr], [0, ""], "no progress is drawn off a terminal");
  await server.reported("files");
  assert.deepEqual(
    server
      .reports("files")
      .flat()
      .map((file) => file.name),
    ["small.txt"],
  );
});
