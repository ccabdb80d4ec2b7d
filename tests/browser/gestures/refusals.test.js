// What the browser refuses for want of a gesture is named in the result.

import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person, witness } = rig;

const SOUND = "data:audio/wav;base64,UklGRiQAAABXQVZFZm10IBAAAAABAAEARKwAAIhYAQACABAAZGF0YQAAAAA=";
const TOTAL = "{ total: { label: 'Tea', amount: { currency: 'USD', value: '1' } } }";
/** Firefox has no such calls, so a page never makes them there. */
const CHROMES_OWN = /webkit|showDirectoryPicker|PaymentRequest|EyeDropper|\.usb|IdleDetector/;
const CALLS = [
  ["document.body.requestFullscreen()", /^full screen .*request-help/],
  ["document.body.webkitRequestFullscreen()", /^full screen/],
  ["document.body.requestPointerLock()", /^pointer lock/],
  ["showDirectoryPicker()", /^a folder picker/],
  [`new Audio('${SOUND}').play()`, /^playing sound/],
  ["void new AudioContext().resume()", /^playing sound/],
  ["documentPictureInPicture.requestWindow()", /^picture-in-picture/],
  [`new PaymentRequest([{ supportedMethods: origin + '/pay' }], ${TOTAL}).show()`, /^a payment sheet/],
  ["new EyeDropper().open()", /^the eyedropper/],
  ["day.showPicker()", /bsk fill/],
  ["size.showPicker()", /bsk select/],
  ["navigator.mediaDevices.getDisplayMedia()", /^screen sharing/],
  ["navigator.usb.requestDevice({ filters: [] })", /^a device chooser/],
  ["navigator.serial.requestPort()", /^a device chooser/],
  ["IdleDetector.requestPermission()", /^requestPermission\(\) needs/],
  ["new Promise((go) => setTimeout(go, 200)).then(() => document.body.requestFullscreen())", /^full screen/],
].filter(([code]) => !isFirefox || !CHROMES_OWN.test(code));
/** The page hides every failure. */
const button = (code, index = 0) =>
  `<button id=b${index} onclick="(async () => ${code})().catch((error) => report('failed', error.name))">Go</button>`;

test("each refusal is named at once, with the next step", async () => {
  const fields = "<input type=date id=day><select id=size><option>S</select>";
  const agent = await rig.session(server.page(fields + CALLS.map(([code], at) => button(code, at)).join("")));
  for (const [index, [code, named]] of CALLS.entries()) {
    const { refused = [], notes } = await agent.json("click", `#b${index}`);
    assert.match(refused.join("|"), named, code);
    assert.deepEqual([refused.length, notes], [1, undefined], code);
  }
  assert.equal(await person.focusedWindow(), person.windowId);
});

test("a refusal in another site's frame is named, and other failures and a page's own autoplay are not", async () => {
  const frame = server.otherSite(server.page(button("document.body.requestFullscreen()")));
  const autoplay = `<script>new Audio("${SOUND}").play().catch(() => report("autoplay"))</script>`;
  const agent = await rig.session();
  const html = `<iframe allow=fullscreen src="${frame}"></iframe>${autoplay}
    <a id=bad href=# onclick="(navigator.usb?.requestDevice() ?? navigator.credentials.create()).catch(() => {}); return false">Bad</a>`;
  assert.doesNotMatch(await agent("navigate", server.page(html)), /refused/);
  await server.reported("autoplay");
  assert.doesNotMatch(await agent("click", "#bad"), /refused/);
  assert.match(await agent("click", await agent.ref("button", "Go")), /\nrefused: full screen/);
});

test("download does not wait after a refusal, unless the page has another way", async () => {
  const fallback = `Object.assign(document.createElement('a'), { href: 'data:,x', download: 'x.txt' }).click()`;
  const [call, refusal] = isFirefox
    ? ["navigator.serial.requestPort()", /refused: a device chooser .*request-help/]
    : ["showDirectoryPicker()", /refused: a folder picker .*request-help/];
  const agent = await rig.session(server.page(button(call) + button(`${call}.catch(() => ${fallback})`, 1)));
  const started = Date.now();
  const error = await agent.fails(
    "download_not_started",
    "download",
    "#b0",
    "--out",
    "./",
    "--timeout",
    "2m",
  );
  assert.match(error.message, refusal);
  assert.ok(Date.now() - started < 20_000);
  assert.match(await agent("download", "#b1", "--out", "./"), /x\.txt$/);
});

test("the person's own click is not refused, and the agent's cannot ride on it", async () => {
  const page = `<body style="margin:0;height:100vh" onpointerdown="event.isTrusted && report('pressed')">
    ${button("document.body.requestFullscreen()")}
    <button style="position:fixed;inset:50px 0 0;width:100%" onclick="window.wanted && document.body.requestFullscreen().then(() => report('full'))"></button>`;
  const agent = await rig.session(server.page(page));
  await person.focus(agent.windowId);
  const { left, top, width, height } = await witness.windows.get(agent.windowId);
  const click = () => person.click(left + width / 2, top + height - 100);
  await click();
  await server.reported("pressed");
  assert.match(await agent("click", "#b0"), /refused: full screen/);
  assert.equal(await agent("evaluate", "window.wanted = true; !!document.fullscreenElement"), "false");
  await click();
  await server.reported("full");
  await person.press("Escape");
});
