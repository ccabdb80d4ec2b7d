// A click on a canvas goes through the application's own layers, and through nothing else.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const LAYER = "position:absolute;inset:0";
const open = (over) =>
  rig.session(
    server.page(`<div style="position:relative;width:400px;height:300px"
      onclick="report('clicked', [event.target.id, event.x - this.offsetLeft, event.y - this.offsetTop])">
      <canvas id=sheet width=400 height=300></canvas>${over}</div>`),
  );
const CLICK = ["click", "#sheet", "--x", "50", "--y", "60"];

test("a clear layer, or a second canvas, gets the click as it would a person's", async () => {
  for (const [id, over] of Object.entries({
    inner: `<div style="${LAYER}"><div id=inner style="margin:25px;height:200px"></div></div>`,
    upper: `<canvas id=upper width=400 height=300 style="${LAYER}"></canvas>`,
    selection: `<div style="${LAYER}"><div id=selection style="height:90px;background:rgb(0 0 255 / 10%)"></div></div>`,
  })) {
    await (await open(over))(...CLICK);
    await server.reported("clicked", [id, 50, 60]);
  }
});

test("a veil, a banner, a dialog and a menu's backdrop still cover it", async () => {
  for (const over of [
    `<div style="${LAYER};background:#fff8"></div>`,
    `<div style="${LAYER}">Loading</div>`,
    `<div style="position:absolute;top:0;width:400px;height:100px"><p>We use cookies</div>`,
    `<div style="${LAYER}"><div role=dialog style="margin-top:200px;background:white">Save?</div></div>`,
    `<div style="position:fixed;inset:0"></div>`,
  ]) {
    await (await open(over)).fails("element_covered", ...CLICK, "--timeout", "1s");
  }
  assert.deepEqual(server.reports("clicked"), []);
});
