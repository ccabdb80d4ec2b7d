// Uploads: every way in which a page asks for a file.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { truncate, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { SEND_FILES, sha256, systemWindows, takeUploads } from "../../support/files.js";
import { isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
takeUploads(server);

const TYPES = { "big.pdf": "application/pdf", "né 1.txt": "text/plain", "empty.png": "image/png" };
const CONTENT = { "big.pdf": randomBytes(5_000_000), "né 1.txt": "hello", "empty.png": "" };
for (const [name, content] of Object.entries(CONTENT)) await writeFile(path.join(rig.dir, name), content);

const flags = (...names) => names.flatMap((name) => ["--file", name]);
const arrived = (way, ...names) =>
  server.reported(
    way,
    names.map((name) => ({ name, type: TYPES[name], sha256: sha256(CONTENT[name]) })),
  );

const PICKERS = `${SEND_FILES}
  <input type=file id=visible multiple onchange="send(id, files); shown.textContent = files.length + ' chosen'">
  <p id=shown></p>
  <input type=file id=secret hidden onchange="send(id, files)">
  <label id=label>Label<input type=file hidden onchange="send('label', files)"></label>
  <button id=proxy onclick="proxied.click()">Proxy</button>
  <input type=file id=proxied hidden onchange="send('proxy', files)">
  <button id=detached onclick="make(id).click()">Detached</button>
  <button id=shows onclick="make(id).showPicker()">Shows</button>
  <button id=dispatches onclick="make(id).dispatchEvent(new MouseEvent('click'))">Dispatches</button>
  <button id=later onclick="fetch('/report.js').then(() => make('later').click())">Later</button>
  <button id=closed onclick="inner.click()">Closed</button><div id=host></div>
  <button id=handles onclick="showOpenFilePicker().then(async ([it]) => send('handles', [await it.getFile()]))">Handles</button>
  <input type=file id=images accept="image/*"><input type=file id=off disabled><button id=idle>Idle</button>
  <script>
    const make = (way) => Object.assign(document.createElement("input"), {
      type: "file", onchange: (event) => send(way, event.target.files),
    });
    const inner = host.attachShadow({ mode: "closed" }).appendChild(make("closed"));
  </script>`;

test("several files reach a file input whole, and the result shows the change", async () => {
  const agent = await rig.session(server.page(PICKERS));
  const printed = await agent("upload", "#visible", ...flags(...Object.keys(CONTENT)));
  assert.match(printed, /^upload ok tab=\d+ files=big\.pdf, né 1\.txt, empty\.png hit=.*\n[\s\S]*3 chosen/);
  await arrived("visible", ...Object.keys(CONTENT));
});

test("hidden and detached inputs are filled, whatever opens their picker", async () => {
  const agent = await rig.session(server.page(PICKERS));
  const ways = "secret label proxy detached shows dispatches later closed".split(" ");
  // Firefox has no `showOpenFilePicker`.
  for (const way of isFirefox ? ways : [...ways, "handles"]) {
    const name = ["secret", "detached"].includes(way) ? "big.pdf" : "né 1.txt";
    assert.deepEqual((await agent.json("upload", `#${way}`, ...flags(name))).file_names, [name]);
    await arrived(way, name);
  }
});

test("an input in another site's frame is filled", async () => {
  const agent = await rig.session(
    server.page(`<iframe src="${server.otherSite(server.page(PICKERS))}"></iframe>`),
  );
  await agent("upload", await agent.ref("button", "Detached"), ...flags("né 1.txt"));
  await arrived("detached", "né 1.txt");
});

test("a drop zone takes files, through the overlay that it puts up", async () => {
  const agent = await rig.session(
    server.page(`${SEND_FILES}<p id=plain>Plain</p><div id=zone ondragenter="veil.hidden = false">Drop here</div>
      <div id=veil hidden style="position:fixed;inset:0" ondragover="event.preventDefault()"
        ondrop="send('drop', event.dataTransfer.files); hidden = true"></div>`),
  );
  await agent.fails("drop_not_accepted", "upload", "#plain", "--mode", "drop", ...flags("né 1.txt"));
  await agent("upload", "#zone", "--mode", "drop", ...flags("big.pdf", "né 1.txt"));
  await arrived("drop", "big.pdf", "né 1.txt");
});

test("what a picker would not allow is refused, and so is what is over the limits", async () => {
  const agent = await rig.session(server.page(PICKERS));
  await writeFile(path.join(rig.dir, "huge"), "");
  await truncate(path.join(rig.dir, "huge"), 512 * 2 ** 20);
  for (const [reason, target, ...names] of [
    ["single_file_count", "#secret", "big.pdf", "empty.png"],
    ["file_type_not_accepted", "#images", "big.pdf"],
    ["element_disabled", "#off", "big.pdf"],
    ["file_too_large", "#visible", "huge", "né 1.txt"],
    ["invalid_argument", "#visible", ...Array(21).fill("empty.png")],
    ["local_failure", "#visible", "missing"],
    ["local_failure", "#visible", "."],
  ]) {
    assert.equal((await agent.fails(reason, "upload", target, ...flags(...names))).data.effect_state, "none");
  }
  const error = await agent.fails("file_input_not_activated", "upload", "#idle", ...flags("empty.png"));
  assert.equal(error.data.effect_state, "committed");
  assert.deepEqual([...server.reports("visible"), ...server.reports("secret")], []);
});

test("a click that asks for a file says to upload, and opens no picker even just after a real click", async () => {
  const cover = `<div id=veil style="position:fixed;inset:0" onclick="this.remove(); report('real')"></div>`;
  const tab = await rig.person.openTab(server.page(PICKERS + cover));
  const agent = await rig.session();
  // Chrome drops input that comes before a page's first frame.
  await until(() => rig.person.click(200, 400).then(() => server.reports("real").length > 0));
  await agent.borrow(tab.id);
  for (const way of ["visible", "detached", "shows"]) {
    const printed = await agent("click", `#${way}`);
    assert.match(printed, /note: .*`bsk upload e\d+ --file PATH`/);
    assert.doesNotMatch(printed, /request-help/);
  }
  assert.deepEqual(await systemWindows(rig), []);
});
