// An agent finds each fault that is planted in the seed shop, mends it, and confirms that after the hot reload.
// The window is covered, and no script is run.

import assert from "node:assert/strict";
import test from "node:test";
import { assertCovered } from "../../support/agent/plain-agent.js";
import { startVite } from "../../support/apps/vite.js";
import { startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true });
const app = await startVite(rig);

async function open(page = "", text = "Leek") {
  const agent = await rig.session(app.url + page);
  await agent("wait", "--text", text, "--timeout", "60s");
  await assertCovered(rig, agent);
  agent.faults = async (kind) => (await agent.json("audit")).findings.filter((it) => it.kind === kind);
  agent.mended = (kind) => until(async () => (await agent.faults(kind)).length === 0, { what: `no ${kind}` });
  return agent;
}

test("a render exception is at line 7 of Detail.jsx", async () => {
  const agent = await open();
  assert.match(
    await agent("click", "--by-text", "Leek"),
    /page error: .*TypeError: .*month.* \(Detail\.jsx:7\)/,
  );
  assert.match(await agent("console", "--level", "error"), /exception \[.*\/src\/Detail\.jsx:7:\d+\]/);

  await app.edit("src/Detail.jsx", ".sowing.month", '.sowing?.month ?? "spring"');
  await agent("wait", "--text", "Sow Leek in spring");
});

test("a 500 has its cause in bodies that were kept from the start", async () => {
  const agent = await open("order", "Place order");
  const order = async () => {
    await agent("fill", "--label", "Seed", "--value", "Kale");
    await agent("fill", "--label", "Packets", "--value", "3");
    return agent("click", "--by-text", "Place order");
  };
  assert.match(await order(), /request failed: POST .*\/orders: status 500/);
  const [, id] = /^#(\d+) 500 POST/m.exec(await agent("network", "--failed"));
  const request = await agent("network", id);
  assert.match(request, /> authorization: Bearer •••.*request: .*qty.*response: .*KeyError: quantity/is);
  assert.equal(app.api.requests.filter((it) => it === "POST /orders").length, 1);

  await app.edit("src/Order.jsx", "qty:", "quantity:");
  await until(async () => /hot updated: \/src\/Order/.test(await agent("console")));
  assert.match(await order(), /Thank you for your order/);
  assert.deepEqual(app.api.orders, [{ seed: "Kale", quantity: "3" }]);
});

test("a CORS failure names the missing header", async () => {
  const agent = await open();
  assert.match(
    await agent("click", "--by-text", "Weather"),
    /request failed: .*no Access-Control-Allow-Origin/,
  );
  assert.match(await agent("console", "--level", "error"), /\/weather\] .*no Access-Control-Allow-Origin/);

  app.api.sharesWeather = true;
  await agent("reload");
  await agent("assert", "--text", "Rain by noon.", "--no-console-errors");
});

test("a broken image and a button with no name each lead to their line", async () => {
  const agent = await open();
  const [[image], [button]] = [await agent.faults("broken_image"), await agent.faults("no_name")];
  assert.match(image.detail, /kael\.svg/);
  const placeOf = async ({ ref }) => {
    const { file, line } = (await agent.json("inspect", ref, "--source")).source;
    return `${file}:${line}`;
  };
  assert.deepEqual(
    [await placeOf(image), await placeOf(button)],
    ["src/Catalogue.jsx:14", "src/Catalogue.jsx:28"],
  );

  await app.edit("src/Catalogue.jsx", "kael.svg", "kale.svg");
  await agent.mended("broken_image");
  await app.edit("src/Catalogue.jsx", 'className="tip"', 'className="tip" aria-label="Give me a tip"');
  await agent.mended("no_name");
});

test("the table overflows only at a phone's width", async () => {
  const agent = await open();
  assert.deepEqual(await agent.faults("overflow"), []);
  await agent("emulate", "--device", "iphone-se");
  const [table, ...others] = await agent.faults("overflow");
  assert.match(`${table.element} ${table.detail}`, /table.*\(width: 560px\).*scrolls sideways at 375px/);
  assert.deepEqual(others, []);

  await app.edit("src/shop.css", "width: 560px", "width: 100%");
  await agent.mended("overflow");
});

test("the small print is too pale by day, and the heading too dark by night", async () => {
  const agent = await open();
  const [print] = await agent.faults("low_contrast");
  assert.match(`${print.element} ${print.detail}`, /Prices include tax.*#b0b0b0 on #ffffff/);
  assert.equal((await agent.json("inspect", print.ref, "--styles")).styles.color, "rgb(176, 176, 176)");
  await app.edit("src/shop.css", "color: #b0b0b0", "font-size: 14px");
  await agent.mended("low_contrast");

  await agent("emulate", "--color-scheme", "dark");
  const [heading] = await agent.faults("low_contrast");
  assert.match(`${heading.element} ${heading.detail}`, /heading "Seeds".*#2e4d32 on #202020/);
  await app.edit("src/shop.css", "#2e4d32", "#a5d6a7");
  await until(
    async () => (await agent.json("inspect", "h1", "--styles")).styles.color === "rgb(165, 214, 167)",
  );
  assert.deepEqual(await agent.faults("low_contrast"), []);
});

test("the service worker's answer and the hot reload's socket are listed", async () => {
  const agent = await open();
  await agent("reload");
  await agent("wait", "--text", "Leek");
  await until(async () =>
    /Water in the morning/.test((await agent("click", ".tip")) + (await agent("read"))),
  );
  assert.match(await agent("network", "--url", "/tip"), /200 GET .*\/tip .*\[service worker\]/);
  assert.match(await agent("network", "--type", "websocket"), /101 GET ws:.*\[open\]/);
});

test("a mocked outage shows the shop's message, and never reaches its API", async () => {
  const agent = await open();
  const asked = app.api.requests.length;
  await agent("mock", "add", "/seeds", "--status", "503", "--times", "1");
  await agent("reload");
  await agent("assert", "--text", "The catalogue is not available.");
  assert.match(await agent("network", "--status", "503"), /\/seeds .*\[mock\]/);
  assert.equal(app.api.requests.length, asked);
  await agent("reload");
  await agent("assert", "--text", "Leek");
});
