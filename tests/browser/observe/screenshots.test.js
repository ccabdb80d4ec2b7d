import assert from "node:assert/strict";
import test from "node:test";
import { eventually, hasColour, isFirefox, measure, pixel, startRig } from "../../support/index.js";

const rig = await startRig({ covered: false });
const { server, person, witness } = rig;

const [RED, GREEN, BLUE, YELLOW, MARK] = ["#ff0000", "#00ff00", "#0000ff", "#ffff00", "#c8005a"];
const plain = (colour) => server.page(`<body style="background:${colour}">`);
const band = (colour, height) => `<div style="height:${height}px;background:${colour}"></div>`;
const column = (file, x, rows) => Promise.all(rows.map((y) => pixel(file, x, y)));
const STATE = "JSON.stringify([scrollY, document.getAnimations().length, document.body.outerHTML])";

test("the viewport, as PNG, JPEG and within a bound", async () => {
  const agent = await rig.session(plain(RED));
  const [width, height] = JSON.parse(await agent("evaluate", "[innerWidth, innerHeight]"));
  const file = await agent("screenshot");
  assert.deepEqual(await measure(file), { format: "png", width, height });
  assert.equal(await pixel(file, 5, 5), RED);
  const small = await agent.json("screenshot", "--max-size", 320, "--out", "small.jpg");
  assert.deepEqual(await measure(small.path), { format: "jpeg", width: 320, height: small.height });
  assert.ok(Math.abs(small.scale - 320 / width) < 0.001);
  await agent.fails("invalid_argument", "screenshot", "--full-page", "body");
  await agent.fails("invalid_argument", "screenshot", "--format", "png", "--quality", 50);
});

test("ten in a row from two sessions are paced", async () => {
  const agent = await rig.session(plain(RED));
  await agent("window", "resize", "--width", 600, "--height", 400);
  const other = await rig.session(plain(GREEN));
  const five = async (session, colour) => {
    for (let count = 0; count < 5; count++)
      assert.equal(await pixel(await session("screenshot"), 5, 5), colour);
  };
  await witness.windows.update(agent.windowId, { left: 0, top: 610 });
  await witness.windows.update(other.windowId, { left: 720, top: 0 });
  await Promise.all([five(agent, RED), five(other, GREEN)]);
});

test("--exact gives the browser's own picture of a covered or minimised window, or refuses", async () => {
  const agent = await rig.session(plain(RED));
  if (isFirefox) {
    await witness.windows.update(agent.windowId, { state: "minimized" });
    await agent("evaluate", `document.body.style.background = "${GREEN}"`);
    assert.equal(await pixel(await agent("screenshot", "--exact"), 5, 5), GREEN);
    return assert.equal((await witness.windows.get(agent.windowId)).state, "minimized");
  }
  await agent("screenshot");
  await person.cover();
  await eventually(async () => (await agent.json("screenshot")).source, "redrawn");
  const { hint } = await agent.fails("window_hidden", "screenshot", "--exact");
  for (const way of [/Keep live/, /--foreground/]) assert.match(hint, way);
  await agent("evaluate", `document.body.style.background = "${GREEN}"`);
  assert.equal(await pixel(await agent("screenshot", "--foreground", "To see the new colour"), 5, 5), GREEN);
  await witness.windows.update(agent.windowId, { state: "minimized" });
  await agent.fails("window_hidden", "screenshot", "--exact");
});

test("a background tab is photographed, and the current one shows again", async () => {
  const agent = await rig.session(plain(RED));
  const { tab_id: behind } = await agent.json("tab", "create", "--no-active", "--url", plain(GREEN));
  assert.equal(await pixel(await agent("screenshot", "--tab-id", behind), 5, 5), GREEN);
  assert.equal((await witness.tabs.get(behind)).active, false);
});

test("another tab is never shown, however the tabs are switched", async () => {
  const agent = await rig.session(plain(RED));
  const [own] = await witness.tabs.query({ windowId: agent.windowId });
  const theirs = await person.openTab(plain(BLUE), { windowId: agent.windowId, active: false });
  for (let round = 0; round < 4; round++) {
    const call = agent.start("screenshot");
    for (let turn = 0; call.running; turn++) {
      await witness.tabs.update(turn % 2 ? own.id : theirs.id, { active: true });
    }
    const { path, data } = JSON.parse((await call.done).stdout);
    if (path) assert.equal(await pixel(path, 5, 5), RED);
    else assert.match(data.reason, /window_hidden|screenshot_capture_failed/);
  }
});

/** Runs a test on the browser's own pictures, and again on those of a hidden page. `body` is given a way to open one. */
function eitherWay(name, body) {
  test(name, () => body((url) => rig.session(url)));
  test(`${name}, covered`, () => person.cover().then(() => body(hiddenSession)));
}

/** Under X11, Firefox does not count a cover as hiding. */
async function hiddenSession(url) {
  const agent = await rig.session(url);
  if (isFirefox) await witness.tabs.create({ windowId: agent.windowId, url: "about:blank" });
  return agent;
}

eitherWay("a full page has each bar once, and is left as it was", async (open) => {
  const agent = await open(
    server.page(`<body style="margin:0"><style>html { scroll-behavior: smooth }</style>
      <div style="position:fixed;top:0;width:100px;height:40px;background:${RED}"></div>
      <div style="position:fixed;bottom:0;width:100px;height:40px;background:${BLUE}"></div>
      ${band("white", 100)}<div style="position:sticky;top:0;height:40px;background:${YELLOW}"></div>
      ${band(GREEN, 1860)}`),
  );
  await agent("evaluate", "scrollTo({ top: 300, behavior: 'instant' })");
  const before = await agent("evaluate", STATE);
  const { path, height, scope } = await agent.json("screenshot", "--full-page");
  assert.deepEqual([height, scope], [2000, "follow"]);
  const rows = Array.from({ length: 66 }, (_, index) => 20 + index * 30);
  const expected = (y) => (y < 40 ? RED : y < 100 ? "#ffffff" : y < 140 ? YELLOW : y < 1960 ? GREEN : BLUE);
  assert.deepEqual(await column(path, 50, rows), rows.map(expected));
  assert.equal(await agent("evaluate", STATE), before);
});

eitherWay("a growing page is followed or not, and a cancelled picture puts it back", async (open) => {
  const feed = (additions) =>
    server.page(`<body style="margin:0">${band(RED, 1000)}<script>
      let left = ${additions};
      onscroll = () => {
        report("scrolled", scrollY);
        if (scrollY + innerHeight > document.body.offsetHeight - 5 && left-- > 0)
          document.body.insertAdjacentHTML("beforeend", '${band(GREEN, 500)}');
      };</script>`);
  const agent = await open(feed(1));
  assert.equal((await agent.json("screenshot", "--full-page", "--scope", "current")).height, 1000);
  await agent("reload");
  assert.equal((await agent.json("screenshot", "--full-page")).height, 1500);

  await agent("navigate", feed(1000));
  const call = agent.start("screenshot", "--full-page");
  await server.reported("scrolled", (y) => y > 1000);
  await call.kill();
  await eventually(() => agent("evaluate", "[scrollY, document.getAnimations().length]"), "[0,0]");
});

eitherWay("an app's scrolling pane stands for its page", async (open) => {
  const agent = await open(
    server.page(`<main style="position:fixed;inset:50px 0 0 100px;overflow:auto">
      ${band(RED, 900)}${band(GREEN, 300)}</main>`),
  );
  const { path, height } = await agent.json("screenshot", "--full-page");
  assert.equal(height, 1200);
  assert.deepEqual(await column(path, 5, [0, 899, 900, 1199]), [RED, RED, GREEN, GREEN]);
});

eitherWay("an element, also a tall one in another site's frame", async (open) => {
  const tall = server.page(`${band("white", 200)}<div id="tall" style="width:200px">
    ${band(RED, 700)}${band(GREEN, 300)}</div>${band("white", 200)}`);
  const agent = await open(
    server.page(`${band("white", 1500)}<div id="small" style="width:120px">${band(BLUE, 60)}</div>
      <iframe height="500" src="${server.otherSite(tall)}"></iframe>`),
  );
  const small = await agent.json("screenshot", "#small");
  assert.deepEqual([small.width, small.height], [120, 60]);
  assert.deepEqual(await column(small.path, 119, [0, 59]), [BLUE, BLUE]);
  const { path, width, height } = await agent.json("screenshot", "#tall");
  assert.deepEqual([width, height], [200, 1000]);
  assert.deepEqual(await column(path, 0, [0, 699, 700, 999]), [RED, RED, GREEN, GREEN]);
  assert.equal(await agent("evaluate", "scrollY"), "0");
});

eitherWay("refs are drawn on the picture, and never on the page", async (open) => {
  const agent = await open(
    server.page(`<p style="margin:60px"><button>Save</button></p><button style="position:fixed;top:300px">Under</button>
      <div style="position:fixed;inset:250px 0 0;background:white"></div><script>
      new MutationObserver(() => report("mutated")).observe(document.body, { subtree: true, attributes: true });</script>`),
  );
  const { path, refs } = await agent.json("screenshot", "--annotate");
  assert.deepEqual(refs, [(await agent.ref("button", "Save")).replace("@", "")]);
  assert.ok(await hasColour(path, MARK));
  assert.ok(!(await hasColour(await agent("screenshot"), MARK)));
  assert.deepEqual(server.reports("mutated"), []);
});

eitherWay("a long page is whole, with what it shows only when scrolled to", async (open) => {
  const dot = server.route("/dot.svg", (_, response) =>
    response
      .writeHead(200, { "content-type": "image/svg+xml" })
      .end(`<svg xmlns="http://www.w3.org/2000/svg"><rect width="99" height="99" fill="${BLUE}"/></svg>`),
  );
  const long = (end) => server.page(`<body style="margin:0">${band(RED, 3100)}<div id="end">${end}</div>`);
  const arriving = `<script>new IntersectionObserver(([it]) => {
    if (it.isIntersecting) end.firstChild.style.background = "${BLUE}" }).observe(end)</script>`;
  const agent = await open(long(band(BLUE, 50)));
  const whole = await agent.json("screenshot", "--full-page");
  assert.equal(whole.height, 3150);
  assert.deepEqual(await column(whole.path, 5, [0, 2999, 3000, 3099, 3100, 3149]), [
    RED,
    RED,
    RED,
    RED,
    BLUE,
    BLUE,
  ]);
  const { path, height } = await agent.json("screenshot", "#end");
  assert.deepEqual([height, ...(await column(path, 5, [0, 49]))], [50, BLUE, BLUE]);
  for (const end of [
    `<img loading="lazy" src="${dot}" width="50" height="50" style="display:block">`,
    band(GREEN, 50) + arriving,
  ]) {
    await agent("navigate", long(end));
    assert.equal(await pixel(await agent("screenshot", "#end"), 5, 25), BLUE);
  }
});
