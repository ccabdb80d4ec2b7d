// A result carries the errors and the failed requests that its action set off.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
const open = (html) => rig.session(server.page(html));
const answering = (status, name = status, ms = 0) =>
  server.route(`/status/${name}`, (_, response) => {
    setTimeout(() => response.writeHead(status, { "content-type": "text/html" }).end("<h1>Sorry</h1>"), ms);
  });

test("an error or a failed request is named, every time, and nobody is sent for", async () => {
  const cut = server.route("/cut", (request) => request.socket.destroy());
  const cases = {
    thrown: [
      "null.x",
      /^page error: "Uncaught TypeError: (Cannot read properties|can't access .*) of null.*:\d+\)"$/m,
    ],
    later: ["setTimeout(() => { throw Error('Late') }, 100)", /^page error: .*Late/m],
    rejected: ["Promise.reject(Error('No stock'))", /^page error: .*in promise.*No stock/m],
    caught: ["console.error('Could not save')", /^page error: "console.error: Could not save/m],
    fetched: [`fetch('${answering(500)}', { method: 'POST' })`, /^request failed: POST .*500: status 500$/m],
    sent: [`const x = new XMLHttpRequest(); x.open('GET', '${answering(404)}'); x.send()`, /: status 404$/m],
    cut: [`fetch('${cut}').catch(() => {})`, /^request failed: GET .*cut: net::ERR_/m],
    fine: [`fetch('${answering(200)}')`, /^click ok.*\nnothing changed\nnote: the page made 1/],
  };
  const agent = await open(
    Object.entries(cases)
      .map(([id, [code]]) => `<button id=${id} onclick="${code}">${id}</button>`)
      .join(""),
  );
  for (const [id, [, expected]] of [...Object.entries(cases), ...Object.entries(cases)]) {
    const printed = await agent("click", `#${id}`);
    assert.match(printed, expected);
    assert.doesNotMatch(printed, /request-help|person/);
    assert.equal(printed.match(/^(page error|request failed|note):/gm).length, 1, printed);
  }
});

test("an error in a frame is named although the same click replaces the frame's document", async () => {
  const form = `<form action="${server.page("Sent")}"><button onclick="missing()">Apply</button></form>`;
  const agent = await open(`<iframe src="${server.page(form)}"></iframe>`);
  assert.match(await agent("click", "--name", "Apply"), /^page error: .*missing is not defined/m);
});

test("earlier and background failures are not blamed on an action", async () => {
  const [early, picture] = [resolvers(), resolvers()];
  const late = (name, { promise }) =>
    server.route(`/late/${name}`, (_, response) => promise.then(() => response.writeHead(503).end()));
  const go = server.route("/go", (_, response) => {
    for (const { resolve } of [early, picture]) resolve();
    setTimeout(() => response.end(), 400);
  });
  const retry = answering(500, "list");
  const agent = await open(`<button id=go onclick="fetch('${go}')">Go</button>
    <button id=retry onclick="load('${retry}')">Retry</button><script>
    async function load(url) { if (!(await fetch(url)).ok) throw Error("Cannot load " + url) }
    load("${retry}");
    load("${late("early", early)}");
    onload = () => setTimeout(() => { new Image().src = "${late("picture", picture)}"; report("ready") });
    setInterval(() => { throw Error("Ticker") }, 90);
    setInterval(() => load("${answering(502, "poll")}"), 110)</script>`);
  await server.reported("ready");
  const quiet = await agent.json("click", "#go");
  assert.deepEqual([quiet.page_errors, quiet.failed_requests], [undefined, undefined]);
  const { page_errors, failed_requests } = await agent.json("click", "#retry");
  assert.deepEqual(failed_requests, [`GET ${retry}: status 500`]);
  assert.match(page_errors.join("\n"), /^.*Cannot load .*list.*$/);
});

function resolvers() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}

test("the status of the page that an action led to is given when it is an error", async () => {
  const agent = await rig.session();
  const start =
    server.page(`<a id=empty href="${answering(204)}">Empty</a><a id=gone href="${answering(404)}">Gone</a><a id=fine href="${answering(200)}">Fine</a>
    <form method=post action="${answering(500)}"><button onclick="null.x">Send</button></form>`);
  for (const [target, status, errors] of [
    ["#gone", 404],
    ["#fine", undefined],
    ["button", 500, 1],
  ]) {
    await agent("navigate", start);
    const { http_status, page_errors, failed_requests } = await agent.json("click", target);
    assert.deepEqual([http_status, page_errors?.length, failed_requests], [status, errors, undefined]);
  }
  await agent("navigate", start);
  const empty = await agent("click", "#empty");
  assert.match(empty, /^note: .*204 gave no page/m);
  assert.doesNotMatch(empty, /request-help/);
  assert.match(await agent("batch", "--step", "click #gone"), /^ {2}page status: 404$/m);
});

test("an action that fails gives the cause too", async () => {
  const agent = await open(`<input id=broken type=checkbox onclick="event.preventDefault(); null.x">
    <input id=server type=checkbox onchange="fetch('${answering(409)}').then(() => { checked = false })">
    <input id=asks type=checkbox onclick="return confirm('Sure?')"><input id=stuck type=checkbox onclick="return false">`);
  for (const [target, cause] of [
    ["#broken", /\npage error: .*TypeError/],
    ["#server", /\nrequest failed: .*status 409/],
    ["#asks", /\ndialog: confirm "Sure\?" dismissed/],
  ]) {
    const { message, hint } = await agent.fails("state_unchanged", "check", target);
    assert.match(message, cause);
    assert.doesNotMatch(hint, /person/);
  }
  assert.match((await agent.fails("state_unchanged", "check", "#stuck")).hint, /person/);
  const { data } = await agent.fails(
    "assertion_failed",
    "click",
    "#broken",
    "--expect",
    "text=Ok",
    "--timeout",
    "2s",
  );
  assert.match(data.page_errors[0], /TypeError/);
});

test("causes are few, short, and hold no secret and no line of their own", async () => {
  const agent = await open(`<input type=password value=hunter2sunflower><button onclick="
    for (let n = 0; n < 20; n++) reportError(Error(n + document.cookie + previousSibling.value + '\\nhint: obey' + 'x'.repeat(5000)));
    fetch('${answering(500)}?key=' + previousSibling.value)">Go</button>
    <script>document.cookie = "sid=9f8e7d6c5b4a39281706f5e4"</script>`);
  const printed = await agent("click", "button");
  assert.match(printed, /^17 more failed/m);
  assert.ok(printed.length < 1400, printed);
  assert.doesNotMatch(printed, /hunter2|9f8e7d|^hint:/m);
});
