// `showSaveFilePicker` in a covered window.

import assert from "node:assert/strict";
import { mkdtemp, readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { needs, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

const PICKERS = needs("file handles");

const PAGE = `<input id=unused>
  ${"text parts piped again slow unnamed big aborted idle huge opened".replace(/\w+/g, `<button id=$& onclick="ways.$&()">$&</button>`)}
  <script>
    let handle;
    const open = async (suggestedName, options) =>
      (handle = await showSaveFilePicker({ suggestedName, ...options })).createWritable();
    const save = async (file, ...chunks) => {
      for (const chunk of chunks) await file.write(chunk);
      await file.close();
    };
    const ways = {
      text: async () => save(await open("notes.txt"), "héllo"),
      async parts() {
        const file = await open("parts.bin");
        await file.write(new Blob(["abc"], { type: "seek" }));
        file.write(new TextEncoder().encode("defgh"));
        file.write({ type: "write", position: 1, data: "X" });
        file.write(new TextEncoder().encode("Y").buffer);
        file.truncate(6);
        file.seek(8);
        await save(file, "Z");
      },
      piped: async () => new Blob(["through a pipe"]).stream().pipeTo(await open("drawing.excalidraw")),
      async again() {
        const before = await (await handle.getFile()).text();
        const file = await handle.createWritable({ keepExistingData: true });
        report("handle", [before, await handle.queryPermission({ mode: "readwrite" }), structuredClone(handle).name,
          handle instanceof FileSystemFileHandle, file instanceof FileSystemWritableFileStream]);
        await save(file, "THROUGH");
      },
      async slow() {
        const file = await open("slow.csv");
        setTimeout(save, 11_000, file, "at last");
      },
      unnamed: async () => save(await open(undefined, { types: [{ accept: { "text/csv": [".csv"] } }] }), "a,b"),
      big: async () => save(await open("big.bin"), ...Array(3000).fill("x".repeat(4096))),
      async aborted() {
        const file = await open("never.txt");
        await file.write("half");
        await file.abort();
      },
      idle: () => showSaveFilePicker({ suggestedName: "later.txt" }),
      huge: async () => (await open("huge.bin")).truncate(2 ** 30).catch((error) => report("huge", error.name)),
      async opened() {
        [handle] = await showOpenFilePicker();
      },
    };
  </script>`;

async function downloader(html = PAGE) {
  const agent = await rig.session(server.page(html));
  const out = await mkdtemp(path.join(rig.dir, "out-"));
  const saved = async (...target) => {
    const file = await agent("download", ...target, "--out", out, "--overwrite");
    return [path.basename(file), await readFile(file, "utf8")];
  };
  return { agent, out, saved };
}

test("whatever is written through the picker's handle is the download, each time", PICKERS, async () => {
  const { saved } = await downloader();
  assert.deepEqual(await saved("#text"), ["notes.txt", "héllo"]);
  assert.deepEqual(await saved("#parts"), ["parts.bin", "aXYdef\0\0Z"]);
  assert.deepEqual(await saved("#unnamed"), ["download.csv", "a,b"]);
  assert.equal((await saved("#big"))[1].length, 3000 * 4096);
  assert.deepEqual(await saved("#piped"), ["drawing.excalidraw", "through a pipe"]);
  assert.deepEqual(await saved("#again"), ["drawing.excalidraw", "THROUGH a pipe"]);
  await server.reported("handle", ["through a pipe", "granted", "drawing.excalidraw", true, true]);
});

test(
  "a plain click lists the download, in a frame too, and an uploaded file can be saved again",
  PICKERS,
  async () => {
    const { agent, saved, out } = await downloader(`<iframe src="${server.page(PAGE)}"></iframe>`);
    const { downloads, notes } = await agent.json("click", await agent.ref("button", "text"));
    assert.equal(notes, undefined);
    assert.deepEqual(await saved("--download-id", downloads[0].download_id), ["notes.txt", "héllo"]);
    await agent("upload", await agent.ref("button", "opened"), "--file", path.join(out, "notes.txt"));
    assert.deepEqual(await saved(await agent.ref("button", "again")), ["notes.txt", "THROUGH"]);
  },
);

test("a lent page that has its own URL and Blob keeps its hooks", async () => {
  const tab = await rig.person.openTab(
    server.page(
      `<button onclick="document.body.requestFullscreen()">Go</button><script>var URL = null, Blob = null</script>`,
    ),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  assert.match(await agent("click", "button"), /refused: full screen/);
});

test("a file that is slow to be written is awaited", PICKERS, async () => {
  const { saved } = await downloader();
  assert.deepEqual(await saved("#slow"), ["slow.csv", "at last"]);
});

test("a save that comes to nothing is no download, and the result says why", PICKERS, async () => {
  const { agent, out } = await downloader();
  const failure = async (id) =>
    (await agent.fails("download_not_started", "download", id, "--out", out)).message;
  assert.match(await agent("click", "#idle"), /picked "later.txt" to save to, and written nothing yet/);
  assert.match(await failure("#aborted"), /began to save "never.txt", and gave up/);
  assert.match(await failure("#huge"), /"huge.bin" is over the limit of 512 MiB/);
  await server.reported("huge", "QuotaExceededError");
});
