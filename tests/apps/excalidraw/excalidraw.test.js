// Excalidraw, drawn in, looked at and exported from a covered window.

import assert from "node:assert/strict";
import test from "node:test";
import { plainAgent } from "../../support/agent/plain-agent.js";
import { percentDifferent } from "../../support/images.js";
import { findRef, measure, startRig } from "../../support/index.js";
import { serveExcalidraw } from "./serve.js";

const rig = await startRig({ covered: true });
const url = await serveExcalidraw(rig.server);

test("draw two boxes, an arrow and a word, look at them, and export a PNG", async (t) => {
  const agent = await plainAgent(rig);
  await agent("navigate", url);
  await agent("wait", "--role", "radio", "--name", "Rectangle");
  const empty = await agent("screenshot");
  const draw = async (tool, x, y, across, down) => {
    await agent("click", "--role", "radio", "--name", tool);
    await agent("drag", "--x", x, "--y", y, "--delta-x", across, "--delta-y", down);
  };
  await draw("Rectangle", 350, 250, 200, 120);
  await draw("Rectangle", 800, 250, 200, 120);
  await draw("Arrow", 553, 310, 244, 0);
  await agent("click", "--role", "radio", "--name", "Text");
  await agent("click", "--x", 600, "--y", 450);
  await agent("type", "--value", "Compost");
  await agent("press", "Escape");
  await rig.server.reported("scene", [
    { type: "rectangle", joins: false },
    { type: "rectangle", joins: false },
    { type: "arrow", joins: true },
    { type: "text", text: "Compost", joins: false },
  ]);

  assert.ok((await percentDifferent(empty, await agent("screenshot"))) > 0.3);
  await agent.checkPicture(t, "excalidraw");

  await agent("click", "--x", 600, "--y", 600);
  const menu = await agent("click", /@(e\d+) button \[hint: main-menu/.exec(await agent("observe"))[1]);
  const dialog = await agent("click", findRef(menu, "button", /Export image/));
  await agent.checkPicture(t, "excalidraw export");
  const file = await agent("download", findRef(dialog, "button", "Export to PNG"), "--out", "drawing.png");
  const { format, width, height } = await measure(file);
  assert.equal(format, "png");
  assert.ok(width > 650 && width < 700 && height > 210 && height < 270, `${width}x${height}`);
});
