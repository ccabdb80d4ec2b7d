// Downloads on which the browser asks the person.

import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { attachment, systemWindows } from "../../support/files.js";
import { eventually, isFirefox, needs, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

test(
  "a file that Chrome holds back, as dangerous or as insecure, is reported and not saved",
  needs("Chrome's list of dangerous files"),
  async () => {
    server.route("/held", (request, response) => {
      const headers = {
        ...attachment(request.url.split("?")[1]),
        "content-type": "application/octet-stream",
      };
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
  },
);

test("a Save dialog that the person's settings ask for is named, and their answer is used", async () => {
  const browser = await rig.addBrowser({
    preferences: { download: { prompt_for_download: true } },
    prefs: { "browser.download.useDownloadDir": false },
  });
  const url = server.route("/asked", (_, response) =>
    response.writeHead(200, attachment("asked.csv")).end("asked"),
  );
  const agent = await rig.session(server.page(`<a href="${url}">Get</a>`), "--browser", browser.id);
  const { data } = await agent.fails("download_needs_person", "download", "a", "--out", "asked.csv");
  await until(async () => (await systemWindows(rig)).length > 0);
  await until(() => browser.person.press("alt+s").then(async () => (await systemWindows(rig)).length === 0));
  const theirs = path.join(rig.env.HOME, "Downloads/asked.csv");
  // Firefox has no download until it has a place, and so no id to give.
  if (isFirefox) return eventually(() => readFile(theirs, "utf8"), "asked");
  await agent("download", "--download-id", data.download_id, "--out", "asked.csv");
  assert.equal(await readFile(path.join(rig.dir, "asked.csv"), "utf8"), "asked");
  assert.equal(await readFile(theirs, "utf8"), "asked");
});
