// Transfers at the size limit, and downloads on which the browser asks the person.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { BSK } from "../harness/bsk.js";
import { attachment, SEND_FILES, systemWindows, takeUploads } from "../harness/files.js";
import { startRig, until } from "../harness/index.js";
import { end, launch } from "../harness/processes.js";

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

test("a file that Chrome holds back, as dangerous or as insecure, is reported and not saved", async () => {
  server.route("/held", (request, response) => {
    const headers = { ...attachment(request.url.split("?")[1]), "content-type": "application/octet-stream" };
    response.writeHead(200, headers).end("harmless");
  });
  const links = `<a id=crx href="/held?a.crx">One</a> <a id=plain href="http://example.com/held?a.zip">Two</a>`;
  const agent = await rig.session(server.page(links));
  const { data } = await agent.fails("download_dangerous", "download", "#crx", "--out", "held/");
  assert.equal(data.danger, "file");
  assert.match(
    (await agent.fails("download_dangerous", "download", "#plain", "--out", "held/")).message,
    /insecure/,
  );
  assert.ok(!(await readdir(rig.dir)).includes("held"));
});

test("a Save dialog that the person's settings ask for is named, and their answer is used", async () => {
  const browser = await rig.addBrowser({ preferences: { download: { prompt_for_download: true } } });
  const url = server.route("/asked", (_, response) =>
    response.writeHead(200, attachment("asked.csv")).end("asked"),
  );
  const agent = await rig.session(server.page(`<a href="${url}">Get</a>`), "--browser", browser.id);
  const { data } = await agent.fails("download_needs_person", "download", "a", "--out", "asked.csv");
  await until(async () => (await systemWindows(rig)).length > 0);
  await until(() => browser.person.press("alt+s").then(async () => (await systemWindows(rig)).length === 0));
  await agent("download", "--download-id", data.download_id, "--out", "asked.csv");
  assert.equal(await readFile(path.join(rig.dir, "asked.csv"), "utf8"), "asked");
  assert.equal(await readFile(path.join(rig.env.HOME, "Downloads/asked.csv"), "utf8"), "asked");
});
