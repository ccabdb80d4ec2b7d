// The word commands keep secrets, run no markup, and work in a batch, over MCP and in a replay.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const PASSWORD = "marrow-trellis-91";
const NOTE = `<div id=e contenteditable role=textbox aria-label=Note oninput="report('html', innerHTML)">Open on <b>Saturday</b></div>`;

test("no search tells a right guess at a secret from a wrong one, and no caret shows it", async () => {
  const agent = await rig.session(
    server.page(`<input id=p type=password value=${PASSWORD}><p>Your verification code is <b>482913</b> today</p>
      <textarea id=t>Card 4111 1111 1114 0003 ends</textarea>`),
  );
  for (const [right, wrong, ...command] of [
    ["marrow", "turnip", "select-text", "#p", "--text"],
    ["marrow", "turnip", "fill", "#p", "--value", "x", "--replace"],
    ["4829", "7777", "select-text", "--text"],
    ["Card 41", "Card 77", "fill", "#t", "--value", "x", "--replace"],
  ]) {
    const answer = async (guess) =>
      JSON.stringify(await agent.run(...command, guess)).replaceAll(guess, "GUESS");
    assert.equal(await answer(right), await answer(wrong), command.join(" "));
  }
  const printed = [
    await agent("select-text", "--text", "today"),
    await agent("fill", "#t", "--replace", "ends", "--value", "stays"),
    await agent("press", "ArrowLeft", "--repeat", 15),
    await agent("press", "Shift+ArrowLeft", "--repeat", 3),
    await agent("press", "Ctrl+A", "#p"),
  ].join("\n");
  assert.match(printed, /selection: "Your verification code is ••• " \["today"\]/);
  assert.doesNotMatch(printed, /482913|411|111|114|marrow/);
});

test("a pasted password is masked from then on, and stays out of the trace", async () => {
  const agent = await rig.session(
    server.page(
      `<input id=p type=password aria-label=Password oninput="echo.textContent = value"><p id=echo>`,
    ),
  );
  assert.doesNotMatch(await agent("paste", "#p", "--value", PASSWORD), /marrow/);
  await agent("trace", "--out", "secret.json");
  assert.doesNotMatch(await readFile(path.join(rig.dir, "secret.json"), "utf8"), /marrow/);
});

test("pasted markup runs nothing, even where the page inserts it as it comes", async () => {
  const agent = await rig.session(
    server.page(`<div id=e contenteditable></div><script>e.onpaste = (event) => {
      event.preventDefault();
      e.append(new Range().createContextualFragment(event.clipboardData.getData("text/html")));
      report("html", e.innerHTML);
    }</script>`),
  );
  const markup = `<p onclick="report('ran')">Kale<script>report('ran')</script><a href=" java\nscript:report('ran')">link</a>
<svg onload="report('ran')"></svg><iframe srcdoc="x"></iframe><img src="/none" onerror="report('ran')">`;
  await agent("paste", "#e", "--html", markup);
  await server.reported("html", `<p>Kale<a>link</a>\n<img src="/none"></p>`);
});

test("a batch of word commands replays, with another value", async () => {
  const url = server.page(NOTE);
  const agent = await rig.session(url);
  const steps = [
    "fill --label Note --replace Saturday --value Sunday",
    "select-text --label Note --text Open --caret after",
    "paste --html '<i>ing</i>'",
    "press Backspace --repeat 2",
  ];
  assert.match(
    await agent("batch", ...steps.flatMap((step) => ["--step", step])),
    /caret: "Openi" \| " on Sunday"/,
  );
  await server.reported("html", (html) => /^Open<i>i<\/i>.*on <b>Sunday<\/b>$/.test(html));
  await agent("trace", "--out", "words.json");
  await (await rig.session())("replay", "words.json", "--set", "note=Monday");
  await server.reported("html", (html) => /^Open<i>i<\/i>.*on <b>Monday<\/b>$/.test(html));
});

test("MCP has them in the input tool", async (t) => {
  const { id: session } = await rig.session(server.page(NOTE));
  const mcp = await stdioClient(rig, t);
  await mcp.text("input", { session, action: "fill", replace: "Saturday", value: "Sunday" });
  assert.match(
    await mcp.text("input", { session, action: "select_text", text: "Open" }),
    /selection: \["Open"\]/,
  );
  await mcp.text("input", { session, action: "paste", html: "<u>Shut!!</u>" });
  await mcp.text("input", { session, action: "press", key: "Backspace", repeat: 2 });
  await server.reported("html", (html) => /^<u>Shut<\/u>.*on <b>Sunday<\/b>$/.test(html));
});
