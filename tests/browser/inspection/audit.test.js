// What audit, inspect --styles and timings measure.

import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, startRig, until, whileBehind } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

const PIXEL =
  "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><rect width='300' height='150'/></svg>";

/** Each finding as the id of the element that its ref leads to, with its detail. */
async function audit(html, ...flags) {
  const agent = await rig.session(server.page(html));
  const result = await agent.json("audit", ...flags);
  const found = {};
  for (const { kind, ref, detail } of result.findings) {
    const [, id] = /^<[^>]* id="([^"]+)"/.exec(await agent("get-html", ref));
    found[kind] = { ...found[kind], [id]: detail };
  }
  return { ...result, found, agent };
}

test("a sound page has no findings, whatever it scrolls, clips, hides or disables", async () => {
  const { agent, total, unchecked } = await audit(`
    <h1 style="color: #949494">Large and grey</h1>
    <div style="overflow-x: auto"><table style="width: 3000px"><td>Wide</table></div>
    <aside style="position: fixed; left: 100%; width: 300px">Drawer</aside>
    <button disabled style="color: #ccc">Later</button> <button aria-label="Close"></button>
    <label>Name <input></label> <button hidden></button> <img hidden src="/gone.png">
    <div style="background: #000; color: #fff; height: 40px; overflow: auto"><p style="margin-top: 500px">Deep</p></div>
    <span style="position: absolute; clip: rect(0 0 0 0); color: #eee">For screen readers</span>`);
  assert.deepEqual([total, unchecked], [0, []]);
  assert.match(await agent("audit"), /^audit tab=\d+ width=\d+ findings=0$/m);
});

test("broken images and controls with no name are found in frames and shadow roots", async () => {
  const missing = server.page("gone", { status: 404 });
  const frame = server.otherSite(server.page(`<a id="framed" href="/"><img width="40" src="${PIXEL}"></a>`));
  const { found } = await audit(`
    <img id="missing" src="${missing}" alt="Kale"> <img id="page" src="${server.page("A page")}" alt="">
    <p>Email <input id="field"></p> <iframe title="Offer" src="${frame}"></iframe>
    <div><template shadowrootmode="closed"><button id="icon"></button></template></div>`);
  assert.equal(found.broken_image.missing, `${missing}: status 404`);
  assert.match(found.broken_image.page, /the server sent text\/html$/);
  assert.deepEqual(Object.keys(found.no_name), ["field", "framed", "icon"]);
});

test("contrast goes by the colours that show, and a text on a picture is said to be unchecked", async () => {
  const { found, unchecked } = await audit(`
    <p id="grey" style="color: #777">One</p> <p style="color: #777">Two</p> <p style="color: #767676">Enough</p>
    <div style="background: #000; opacity: 0.2"><p id="faded" style="color: #fff">Faded</p></div>
    <input id="typed" aria-label="Town" value="Leeds" style="color: color(srgb 0.745 0.745 0.745); background: #fff">
    <div style="position: relative; height: 150px">
      <img src="${PIXEL}" alt="" style="position: absolute"><p style="position: absolute; color: #fff">On it</p>
    </div>`);
  assert.deepEqual(found.low_contrast, {
    faded: "#ffffff on #cccccc is 1.6:1, and needs 4.5:1",
    typed: "#bebebe on #ffffff is 1.85:1, and needs 4.5:1",
    grey: "#777777 on #ffffff is 4.47:1, and needs 4.5:1; 1 more like it",
  });
  assert.match(unchecked.join("\n"), /^the contrast of 1 text on a picture .* @e\d+ paragraph "On it"$/);
});

test("overflow names the element that cannot shrink, and its rule", async () => {
  const { found } = await audit(`
    <main style="display: grid"><section><p>Pushed open</p><div id="rigid" style="min-width: 3000px">A</div></section></main>
    <pre id="code">${"let it = 1; ".repeat(40)}</pre> <p id="word">${"w".repeat(300)}</p>
    <div id="padded" style="width: 100%; padding: 0 40px">B</div>`);
  assert.deepEqual(Object.keys(found.overflow).sort(), ["code", "padded", "rigid", "word"]);
  assert.match(found.overflow.rigid, /^it is 3000px wide \(min-width: 3000px\), and ends at 3008px/);
  assert.match(found.overflow.code, /white-space: pre/);
  assert.match(found.overflow.word, /too long to wrap/);
  assert.match(found.overflow.padded, /100% plus padding/);

  const mirrored = await audit(
    `<body dir="rtl" style="overflow-x: hidden"><p id="wide" style="width: 3000px">A`,
  );
  assert.match(mirrored.found.overflow.wide, /width: 3000px.* is cut off at/);
});

test("a target narrows an audit, and a limit says what it leaves out", async () => {
  const buttons = [1, 2, 3].map((number) => `<button id="b${number}"></button>`).join("");
  const { agent, found, total } = await audit(
    `<input id="outside"><form>${buttons}</form>`,
    "form",
    "--limit",
    2,
  );
  assert.deepEqual([Object.keys(found.no_name), total], [["b1", "b2"], 3]);
  assert.match(await agent("audit", "--limit", 1), /findings=4\nno name: @e\d+ textbox.*\nnote: 3 more/);
});

test("inspect --styles leaves out defaults, and --style gives any property", async () => {
  const agent = await rig.session(
    server.page(
      `<div style="--brand: teal; display: flex; gap: 4px; color: var(--brand); width: 90px">Row</div>`,
    ),
  );
  const { styles } = await agent.json("inspect", "div", "--styles");
  assert.deepEqual(
    [styles.display, styles.gap, styles.color, styles.width],
    ["flex", "4px", "rgb(0, 128, 128)", "90px"],
  );
  assert.ok(Object.keys(styles).length <= 8, JSON.stringify(styles));
  const named = await agent.json("inspect", "div", "--style", "--brand", "--style", "opacity");
  assert.deepEqual(named.styles, { "--brand": "teal", opacity: "1" });
  await agent.fails("invalid_argument", "inspect", "div", "--style", "colour");
  await agent.fails("source_unknown", "inspect", "div", "--source");
});

test("a page that loaded hidden has no paint vitals, and one in view has its shifts", async () => {
  const url = server.page(`
    <div id="banner"></div><main style="height: 400px; background: #eee">Seeds for every bed</main>
    <script>
      for (const end = performance.now() + 300; performance.now() < end; );
      onclick = () => { for (const end = performance.now() + 600; performance.now() < end; ); };
      new PerformanceObserver(() => (banner.style.height = "300px")).observe({ type: "largest-contentful-paint" });
      new PerformanceObserver((list) => report("shift", list.getEntries()[0].value)).observe({ type: "layout-shift" });
    </script>`);
  const agent = await rig.session(url);
  if (isFirefox) await whileBehind(rig, agent, () => agent("reload"));
  assert.match(await agent("timings"), /LCP: not measured \(the page loaded hidden\)\nCLS: not measured/);

  await agent("window", "raise", "--foreground", "Measuring the paint times");
  await until(
    async () =>
      (await agent.json("evaluate", "document.hidden")).value === false &&
      /rung 1/.test(await rig.bsk("status")),
  );
  await agent("reload");
  if (isFirefox) {
    await until(async () => (await agent.json("timings")).vitals.lcp.value >= 300);
    assert.match(
      await agent("timings"),
      /CLS: not measured \(this browser.*\nINP: not .*\nTBT: not measured/,
    );
  } else {
    const shift = await server.reported("shift", (value) => value > 0);
    const { lcp, cls, inp, tbt } = (await agent.json("timings")).vitals;
    assert.ok(lcp.value >= 300 && tbt.value >= 200, JSON.stringify({ lcp, tbt }));
    assert.deepEqual(
      [cls.value, cls.detail, inp.value],
      [Math.round(shift * 1000) / 1000, "main moved most", null],
    );
  }

  const { left, top, width, height } = await rig.witness.windows.get(agent.windowId);
  await rig.person.click(left + width / 2, top + height / 2);
  await until(async () => (await agent.json("timings")).vitals.inp.value >= 600);
});
