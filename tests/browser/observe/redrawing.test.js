// Pictures of a hidden page, held against the browser's own pictures of the same state in view.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { percentDifferent } from "../../support/images.js";
import {
  compareRedrawn,
  countColour,
  eventually,
  HIDDEN_SOURCE,
  isFirefox,
  needs,
  needsCorpus,
  pixel,
  SettingsPage,
  STRICT_CSP,
  startRig,
  until,
} from "../../support/index.js";
import { pdf } from "./pdf-files.js";

// A scroll bar that fades would differ between any two pictures.
const prefs = { "widget.gtk.overlay-scrollbars.enabled": false };
// WebGL with no graphics card.
const rig = await startRig({ covered: true, flags: ["--enable-unsafe-swiftshader"], prefs });
const { server, person, witness } = rig;

const FONTS = "/usr/share/fonts/truetype/dejavu";
const [RED, GREEN] = ["#ff0000", "#00ff00"];
const send = (type, body, headers) => (_, response) =>
  response.writeHead(200, { "content-type": type, ...headers }).end(body);
const square = (colour) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><rect width="50" height="50" fill="${colour}"/></svg>`;
const redSquare = server.route("/red", send("image/svg+xml", square(RED)));

server.mount("/fonts/", FONTS);
server.route("/foreign.css", send("text/css", '@import "imported.css";'));
server.route("/imported.css", send("text/css", "@font-face { font-family: Foreign; src: url(shared.ttf) }"));
server.route(
  "/shared.ttf",
  send("font/ttf", readFileSync(`${FONTS}/DejaVuSerif.ttf`), { "access-control-allow-origin": "*" }),
);

/** One short word is about a hundredth of a percent. */
const NO_WORD_LOST = 0.01;

test("layout, scrolling, shadow roots, controls and dialogs, under a strict CSP", async () => {
  const agent = await rig.session();
  for (const name of ["layout", "controls"]) {
    const html = readFileSync(path.join(import.meta.dirname, `../../fixtures/pictures/${name}.html`));
    await agent("navigate", server.route(`/pictures/strict-${name}`, send("text/html", html, STRICT_CSP)));
    assert.deepEqual((await compareRedrawn(rig, agent, name, NO_WORD_LOST)).gaps, []);
  }
  await agent("navigate", server.url("/pictures/layout.html"));
  await agent("evaluate", "scrollTo(0, 1200)");
  assert.deepEqual((await compareRedrawn(rig, agent, "layout scrolled", NO_WORD_LOST)).gaps, []);
});

test("fonts, images, SVG, canvases and other sites' frames", async () => {
  const agent = await rig.session(server.url("/pictures/graphics.html"));
  await agent("wait", "--selector", ".ready");
  assert.deepEqual((await compareRedrawn(rig, agent, "graphics", 0.1)).gaps, []);
  assert.equal(
    (await agent("network")).match(/DejaVuSerif-Bold/g).length,
    1,
    "only the page's own request is logged",
  );
  // The browser has now shown the WebGL canvas, after which it would empty the buffer.
  const again = await agent.json("screenshot", "#deep");
  assert.equal(again.source, HIDDEN_SOURCE);
  assert.deepEqual(
    [await pixel(again.path, 30, 70), await pixel(again.path, 110, 70)],
    ["#eeeeff", "#008000"],
  );
});

test("every corpus page, at the top and scrolled", needsCorpus, async (t) => {
  const agent = await rig.session();
  for (const file of readdirSync(path.join(process.env.BSK_CORPUS, "pages"))) {
    await agent("navigate", server.corpus(`pages/${file}`));
    const top = await compareRedrawn(rig, agent, file);
    await agent("evaluate", "scrollTo({ top: 2500, behavior: 'instant' })");
    const scrolled = await compareRedrawn(rig, agent, `${file} scrolled`);
    t.diagnostic(`${file}: ${top.percent.toFixed(2)}% and ${scrolled.percent.toFixed(2)}%`);
    assert.deepEqual([...top.gaps, ...scrolled.gaps], [], file);
  }
});

test("it is current, covered or minimised, says what it is, and takes no focus", async (t) => {
  const agent = await rig.session(server.page(`<body style="background:${RED}">`));
  const focused = await person.focusedWindow();
  const { stdout, stderr } = await agent.run("screenshot");
  assert.equal(await pixel(stdout.trim(), 5, 5), RED);
  assert.equal(/redrawn/.test(stderr), !isFirefox);
  if (!isFirefox) assert.match((await agent.fails("window_hidden", "screenshot", "--exact")).hint, /--exact/);

  await witness.windows.update(agent.windowId, { state: "minimized" });
  await agent("evaluate", `document.body.style.background = "${GREEN}"`);
  const minimised = await agent.json("screenshot");
  assert.deepEqual([minimised.source, await pixel(minimised.path, 5, 5)], [HIDDEN_SOURCE, GREEN]);

  const mcp = await stdioClient(rig, t);
  const { content } = await mcp.call("screenshot", { session: agent.id });
  assert.equal(/redrawn/.test(content[0].text), !isFirefox);
  assert.equal(content[1].data, readFileSync(minimised.path, "base64"));
  assert.equal(await person.focusedWindow(), focused);
});

test("the page notices nothing, and an image that has changed on its server is shown as the page has it", async () => {
  let served = 0;
  const changing = server.route("/changing", (request, response) =>
    send("image/svg+xml", square(served++ ? GREEN : RED), { "cache-control": "no-store" })(request, response),
  );
  const tab = await person.openTab(
    server.page(`<body style="margin:0"><img src="${changing}"><br><canvas></canvas><script>
      onload = () => {
        new MutationObserver(([it]) => report("noticed", it.attributeName ?? it.type)).observe(document, { subtree: true, attributes: true, childList: true });
        for (const type of ["scroll", "selectionchange", "focusin"]) document.addEventListener(type, () => report("noticed", type));
        report("ready");
      };</script>`),
  );
  await server.reported("ready");
  const agent = await rig.session();
  await agent.borrow(tab.id, "--read-only");
  await person.cover();
  await eventually(async () => (await agent.json("screenshot", "--out", "lent.png")).source, HIDDEN_SOURCE);
  assert.equal(await pixel(path.join(rig.dir, "lent.png"), 5, 5), RED);
  assert.deepEqual([served, server.reports("noticed")], [1, []]);
});

test("a secret field shows the same whatever it holds, and page text stays text", async () => {
  const fields = (value, plain) =>
    server.page(`<input type="password" value="${value}"><input name="cvc" value="${value}">
      <input autocomplete="one-time-code" value="${value}"><input value="${plain}">
      <p id="odd" style="font-family: '</style>'"></p>
      <script>odd.textContent = "\\0\\f\\ud800 ]]></span><rect width='900' height='900' fill='red'/>"</script>`);
  const agent = await rig.session();
  const picture = async (value, plain) => {
    await agent("navigate", fields(value, plain));
    return agent("screenshot");
  };
  const first = await picture("4821", "plain");
  assert.equal(await percentDifferent(first, await picture("73019956", "plain")), 0);
  assert.ok((await percentDifferent(first, await picture("4821", "other"))) > 0);
  assert.equal(await countColour(first, RED), 0);
});

test("so does one in another site's frame or a closed shadow root, whatever its outline", async () => {
  const fields = (value) => {
    const field = (style) => `<input name="cvc" value="${value}" style="${style}">`;
    const frame = server.otherSite(server.page(field("border-radius: 20px; padding: 0")));
    return server.page(`${field("outline: none !important")}<iframe src="${frame}"></iframe>
      <div><template shadowrootmode="closed">${field("width: 20px; height: 60px")}</template></div>`);
  };
  const agent = await rig.session(fields("4821"));
  const first = await agent("screenshot");
  await agent("navigate", fields("73019956"));
  assert.equal(await percentDifferent(first, await agent("screenshot")), 0);
  assert.equal(await agent("evaluate", "document.getAnimations().length"), "0");
  if (!isFirefox) return;
  await agent("evaluate", "void (document.querySelector('input').style.cssText += 'opacity: 1 !important')");
  assert.match((await agent.fails("screenshot_capture_failed", "screenshot")).message, /secret field/);
});

test("what cannot be drawn is named with its place", needs("redrawing"), async () => {
  const guarded = server.route("/guarded", (request, response) => {
    if (request.headers["sec-fetch-dest"] === "image") send("image/svg+xml", square(RED))(request, response);
    else response.writeHead(403).end();
  });
  const agent = await rig.session(
    server.page(`<style>body > * { position: absolute; top: 20px }</style>
      <img id="foreign" src="${server.otherSite(redSquare)}" style="left: 0">
      <canvas id="closed" width="50" style="left: 100px"></canvas>
      <canvas id="handed" width="50" style="left: 200px"></canvas>
      <img src="${server.otherSite(guarded)}" style="left: 300px">
      <iframe src="http://unknown.invalid/" style="left: 400px; border: 0"></iframe>
      <canvas id="below" style="top: 3000px"></canvas>
      <script>onload = () => {
        for (const id of ["closed", "below"]) document.getElementById(id).getContext("2d").drawImage(foreign, 0, 0);
        handed.transferControlToOffscreen();
      }</script>`),
  );
  const { gaps, path: file } = await agent.json("screenshot");
  assert.deepEqual(gaps.map((gap) => gap.split(" ").slice(0, 3).join(" ")).sort(), [
    "canvas at 100,20",
    "canvas at 200,20",
    "frame at 400,20",
    "image at 300,20",
  ]);
  assert.equal(await pixel(file, 5, 25), RED);
  assert.ok(
    (await agent.json("screenshot", "--full-page")).gaps.some((gap) => gap.startsWith("canvas at 8,3000")),
  );
});

test("a PDF is not passed off as an empty page", async () => {
  const file = server.route("/notes.pdf", send("application/pdf", pdf("Sow in March")));
  const agent = await rig.session(file);
  if (isFirefox) {
    await until(async () => (await countColour(await agent("screenshot"), "#ffffff")) > 100_000);
    await witness.windows.update(agent.windowId, { state: "minimized" });
  }
  assert.match((await agent.fails("window_hidden", "screenshot")).hint, /bsk read/);
  if (isFirefox) return;
  await agent("navigate", server.page(`<iframe src="${file}"></iframe><embed src="${file}">`));
  assert.equal((await agent.json("screenshot")).gaps.filter((gap) => gap.startsWith("frame")).length, 2);
});

test("too much in view is refused with the limit", needs("redrawing"), async () => {
  const agent = await rig.session(
    server.page(`<style>i { float: left; width: 2px; height: 2px }</style>${"<i></i>".repeat(21_000)}`),
  );
  assert.match((await agent.fails("screenshot_capture_failed", "screenshot")).message, /20,000 elements/);
});

test("nothing is fetched from a blocked site", needs("redrawing"), async () => {
  const agent = await rig.session(server.page(`<img src="${server.otherSite(redSquare)}">`));
  await person.uncover();
  await new SettingsPage(person).addRule("block", `localhost:${server.port}`);
  await person.cover();
  server.reset();
  await eventually(async () => (await agent.json("screenshot", "--out", "blocked.png")).source, "redrawn");
  assert.equal(await countColour(path.join(rig.dir, "blocked.png"), RED), 0);
  assert.deepEqual(
    server.requests.filter(({ url }) => url === "/red"),
    [],
  );
});
