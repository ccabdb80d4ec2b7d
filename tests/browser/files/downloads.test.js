// Downloads: every way in which a page gives a file, and whose download is whose.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import test, { beforeEach } from "node:test";
import { attachment, personsDownloads, sha256 } from "../../support/files.js";
import { eventually, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server, person } = rig;
const BIG = randomBytes(5_000_000);

let out;
beforeEach(async () => {
  out = await mkdtemp(path.join(rig.dir, "out-"));
  for (const name of await personsDownloads(rig)) await rm(path.join(rig.env.HOME, "Downloads", name));
});

server.route("/file", (request, response) => {
  const name = new URL(request.url, server.url()).searchParams.get("name");
  response.writeHead(200, attachment(name)).end(`content of ${name}`);
});
server.route("/big", (_, response) => response.writeHead(200, attachment("big.csv")).end(BIG));
server.route("/moved", (_, response) => response.writeHead(302, { location: "/file?name=moved.csv" }).end());
server.route("/post", async (request, response) =>
  response.writeHead(200, attachment("post.csv")).end(`content of ${(await text(request)).slice(2)}`),
);

const LINKS = `
  <a id=link href="/file?name=link.csv">Link</a> <a id=marked download href="/file?name=marked.csv">Marked</a>
  <a id=moved href=/moved>Moved</a> <a id=blank target=_blank href="/file?name=blank.csv">Blank</a>
  <a id=data download=data.csv href="data:text/csv,content of data.csv">Data</a> <a id=big href=/big>Big</a>
  <button id=blob onclick="save('blob.csv')">Blob</button>
  <button id=late onclick="setTimeout(save, 1000, 'late.csv')">Late</button>
  <button id=opened onclick="window.open('/file?name=opened.csv')">Opened</button>
  <button id=framed onclick="frame.src = '/file?name=framed.csv'">Framed</button><iframe id=frame hidden></iframe>
  <form method=post action=/post><button id=post name=n value=post.csv>Post</button></form>
  <button id=idle onclick="textContent = 'Choose a format'">Idle</button>
  <script>
    function save(download) {
      const href = URL.createObjectURL(new Blob(["content of " + download], { type: "text/csv" }));
      Object.assign(document.createElement("a"), { href, download }).click();
      URL.revokeObjectURL(href);
    }
  </script>`;

const tabCount = async (agent) => (await agent.json("tab", "list", "--scope", "agent")).tabs.length;

test("every kind of download is saved, many in a row, and leaves no tab and no copy", async () => {
  const agent = await rig.session(server.page(LINKS));
  for (const way of "link marked moved blank data blob late opened framed post".split(" ")) {
    assert.equal(await agent("download", `#${way}`, "--out", out), path.join(out, `${way}.csv`));
    assert.equal(await readFile(path.join(out, `${way}.csv`), "utf8"), `content of ${way}.csv`);
  }
  const saved = await agent.json("download", "#big", "--out", path.join(out, "mine.bin"));
  const { suggested_filename, byte_size, mime, danger } = saved;
  assert.deepEqual(
    [suggested_filename, byte_size, mime, danger],
    ["big.csv", BIG.length, "text/csv", "safe"],
  );
  assert.equal(sha256(await readFile(saved.path)), sha256(BIG));
  await eventually(() => tabCount(agent), 1);
  assert.deepEqual(await personsDownloads(rig), []);
});

test("--url carries the tab's sign-in, and a refusal is an error", async () => {
  const url = server.route("/private.txt", (request, response) =>
    response.writeHead(request.headers.cookie?.includes("user=1") ? 200 : 403).end("private"),
  );
  const agent = await rig.session(server.page("Signed out"));
  const error = await agent.fails("download_failed", "download", "--url", url, "--out", out);
  assert.equal(error.data.error_text, "SERVER_FORBIDDEN");
  await agent(
    "navigate",
    server.page("In", { headers: { "set-cookie": "user=1; HttpOnly; SameSite=Strict" } }),
  );
  for (const [given, content] of [
    ["/private.txt", "private"],
    ["data:,inline", "inline"],
  ]) {
    assert.equal(
      await readFile(await agent("download", "--url", given, "--out", `${out}/new/`), "utf8"),
      content,
    );
  }
  await agent.fails("restricted_url", "download", "--url", `file://${rig.dir}/x`, "--out", out);
});

test("any action reports its download, which can then be saved without another click", async () => {
  const agent = await rig.session(server.page(LINKS));
  assert.match(
    await agent("click", "#blob"),
    /^click ok .*\n(.*\n)*download: "blob.csv" 19 bytes .*--download-id/,
  );
  const { downloads, new_tabs, changed } = await agent.json("click", "#blank");
  assert.deepEqual(
    [downloads.map((it) => it.suggested_filename), new_tabs, changed],
    [["blank.csv"], undefined, true],
  );
  const take = ["download", "--download-id", downloads[0].download_id, "--out", out];
  await (await rig.session()).fails("download_not_found", ...take);
  assert.equal(await readFile(await agent(...take), "utf8"), "content of blank.csv");
  const error = await agent.fails("navigation_failed", "navigate", server.url("/file?name=typed.csv"));
  assert.match(error.hint, /download: "typed.csv"/);
});

test("a slow download from an earlier action is not taken for a later one's", async () => {
  const slow = server.held("slow", "text/csv");
  const agent = await rig.session(
    server.page(`${LINKS}<a id=slow download=slow.csv href="${slow.url}">Slow</a>`),
  );
  await agent("click", "#slow");
  const call = agent.start("download", "#late", "--out", out);
  slow.release();
  const { suggested_filename, downloads } = await call.json();
  assert.equal(suggested_filename, "late.csv");
  assert.deepEqual(
    downloads.map((it) => [it.suggested_filename, it.earlier]),
    [["slow.csv", true]],
  );
});

test("the person's download of the very same URL, while the agent waits for its own, is left alone", async () => {
  let agents;
  const url = server.route("/statement", (_, response) => {
    if (agents) response.writeHead(200, attachment("statement.csv")).end("the person's");
    agents ??= response;
  });
  const agent = await rig.session(server.page(`<a target=_blank href="${url}">Statement</a>`));
  const call = agent.start("download", "a", "--out", out);
  await until(() => agents);
  // Chrome holds back a second request for a URL that it may cache, so this one comes in a POST.
  await person.openTab(
    server.page(
      `<form method=post action="${url}"></form><script>onload = () => setTimeout(() => document.forms[0].submit())</script>`,
    ),
  );
  await eventually(() => personsDownloads(rig), ["statement.csv"]);
  agents.writeHead(200, attachment("statement.csv")).end("the agent's");
  const saved = await call.json();
  assert.deepEqual([saved.path, saved.downloads], [path.join(out, "statement.csv"), undefined]);
  assert.equal(await readFile(saved.path, "utf8"), "the agent's");
  assert.deepEqual(await personsDownloads(rig), ["statement.csv"]);
  assert.equal(await readFile(path.join(rig.env.HOME, "Downloads/statement.csv"), "utf8"), "the person's");
  await eventually(() => tabCount(agent), 1);
});

test("a name stays in its folder, and nothing is overwritten unasked", async () => {
  const agent = await rig.session(server.page(LINKS));
  const strange = await agent("download", "--url", "/file?name=../../up.csv", "--out", out);
  assert.equal(path.dirname(strange), out);
  const taken = path.join(out, "link.csv");
  await writeFile(taken, "old");
  assert.equal(
    (await agent.fails("file_exists", "download", "#link", "--out", taken)).data.effect_state,
    "none",
  );
  const { data } = await agent.fails("file_exists", "download", "#link", "--out", out);
  assert.equal(await readFile(taken, "utf8"), "old");
  await agent("download", "--download-id", data.download_id, "--out", out, "--overwrite");
  assert.equal(await readFile(taken, "utf8"), "content of link.csv");
});

test("a cancelled or oversized download leaves nothing behind", async () => {
  let closed = 0;
  const endless = (length) =>
    server.route(`/endless-${length}`, (_, response) => {
      response.writeHead(200, { ...attachment("endless.csv"), "content-length": length }).write(BIG);
      // Firefox lets go of a cancelled download's connection when the next byte comes.
      const trickle = setInterval(() => response.write("x"), 100);
      response.on("close", () => {
        clearInterval(trickle);
        closed++;
      });
    });
  const agent = await rig.session(server.page(`<a href="${endless(10_000_000)}">Endless</a>`));
  const call = agent.start("download", "a", "--out", out);
  await until(async () => (await personsDownloads(rig)).some((name) => /\.(crdownload|part)$/.test(name)));
  await call.kill("SIGKILL");
  await agent.fails("file_too_large", "download", "--url", endless(2 ** 29 + 1), "--out", out);
  await eventually(async () => [closed, await personsDownloads(rig), await readdir(out)], [2, [], []]);
});

test("a click that starts no download says what it did instead", async () => {
  const agent = await rig.session(server.page(LINKS));
  const error = await agent.fails("download_not_started", "download", "#idle", "--out", out);
  assert.match(error.message, /Choose a format/);
});

test("a downloaded PDF opens no tab, and --url keeps the server's name for a file", async () => {
  const url = server.route("/get", (_, response) =>
    response.writeHead(200, { ...attachment("bill.pdf"), "content-type": "application/pdf" }).end("%PDF-1.4"),
  );
  const agent = await rig.session(server.page(`<a href="${url}">Bill</a>`));
  const tabs = async () => (await rig.witness.tabs.query({})).map((it) => [it.id, it.active]);
  const before = await tabs();
  assert.equal(await agent("download", "a", "--out", out), path.join(out, "bill.pdf"));
  assert.equal(await agent("download", "--url", url, "--out", `${out}/url/`), path.join(out, "url/bill.pdf"));
  await eventually(tabs, before);
});
