// Pages that are still loading, and pages that did not load.

import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { person, server } = rig;

const FORM = `<h1>Orders</h1><input aria-label=Name><button onclick="report('saved', document.querySelector('input').value)">Save</button>`;
/** Under any wait for the page or for a frame to finish. */
const PROMPT = ["--timeout", "2500ms"];

let routes = 0;
const answering = (status, headers, body = "") =>
  server.route(`/answer-${routes++}`, (_, response) =>
    response.writeHead(status, { "content-type": "text/html", ...headers }).end(body),
  );
const streaming = (html) =>
  server.route(`/stream-${routes++}`, (_, response) => {
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
    response.write(`<!doctype html><script src="/report.js"></script>${html}`);
  });
const framed = (url) => `<iframe src="${url}"></iframe>`;
const hanging = () => server.held().url;

for (const [kind, page, mark] of [
  ["HTML that is still streaming", () => streaming(FORM), "the page"],
  ["a hanging script", () => server.page(`${FORM}<script src="${hanging()}"></script>`), "the page"],
  [
    "a hanging style sheet",
    () => server.page(`${FORM}<link rel=stylesheet href="${hanging()}">.`),
    "the page",
  ],
  ["a frame of a streaming page", () => streaming(framed(server.otherSite(server.page(FORM)))), "the page"],
  ["a streaming frame", () => server.page(framed(server.otherSite(streaming(FORM)))), "a frame"],
  ["a frame with no answer yet", () => server.page(FORM + framed(hanging())), "a frame"],
]) {
  test(`${kind} can be read and used, and is marked`, async () => {
    const agent = await rig.session();
    const { hint } = await agent.fails("navigation_timeout", "navigate", page(), "--timeout", "1500ms");
    assert.match(hint, /`bsk observe`/);
    const loading = `${mark} is still loading`;
    for (const command of [
      ["observe"],
      ["read"],
      ["get-html"],
      ["assert", "--text", "Orders"],
      ["fill", "--label", "Name", "--value", "Ada"],
      ["click", "--role", "button"],
      ["evaluate", "1"],
      ["console"],
      ["screenshot", "--out", `${routes++}.png`],
    ]) {
      const { notes } = await agent.json(...command, ...PROMPT);
      assert.deepEqual(
        notes?.filter((note) => /loading|answer/.test(note)),
        [loading],
        command[0],
      );
    }
    await server.reported("saved", "Ada");
    const missing = await agent.fails("assertion_failed", "assert", "--text", "Total", "--timeout", "400ms");
    assert.ok(missing.message.includes(loading), missing.message);
  });
}

test("the mark goes when the page has loaded, and a page with no body yet can be read", async () => {
  const script = server.held("", "text/javascript");
  const agent = await rig.session();
  await agent("navigate", server.page(`<script src="${script.url}"></script>Late`), "--wait-until", "commit");
  assert.match(await agent("observe", ...PROMPT), /note: the page is still loading/);
  // Firefox draws a page for the picture, however little there is of it.
  const shot = ["screenshot", "--out", "undrawn.png"];
  if (isFirefox) assert.match((await agent.json(...shot)).notes.join(), /still loading/);
  else assert.match((await agent.fails("screenshot_capture_failed", ...shot)).message, /drawn none of it/);
  script.release();
  await agent("wait-for-navigation");
  assert.match(await agent("observe"), /Late"?$/);
});

test("while the server has not answered, no hint says to read the page", async () => {
  const agent = await rig.session(server.page("Before"));
  const slow = server.held("After");
  for (const command of [["navigate", slow.url], ["observe"], ["wait-for-navigation"]]) {
    const error = await agent.fails("navigation_timeout", ...command, "--timeout", "500ms");
    assert.match(error.message, /the server has not answered/);
    assert.doesNotMatch(error.hint, /observe/i);
  }
  slow.release();
  assert.equal((await agent.json("wait-for-navigation")).final_url, slow.url);
});

test("a load that fails names its cause, as does a read of the error page", async () => {
  const agent = await rig.session(server.page("Before"));
  const loop = server.route("/loop", (_, response) => response.writeHead(302, { location: "/loop" }).end());
  for (const [url, cause] of [
    [answering(204), /answered 204/],
    [server.url("/").replace("http:", "https:"), /no secure connection/],
    ["http://nowhere.invalid/", /host name was not found/],
    [loop, /redirects in a loop/],
    [server.route("/cut", (request) => request.socket.destroy()), /without an answer/],
    [answering(503), /answered 503/],
  ]) {
    const { message, hint } = await agent.fails("navigation_failed", "navigate", url);
    assert.match(message, cause);
    assert.doesNotMatch(hint, /Check the URL and the network/);
  }
  assert.match((await agent.fails("page_not_scriptable", "observe")).message, /answered 503/);
  assert.equal((await agent.json("navigate", answering(300, {}, "Choose"))).status, 300);
  assert.match(await agent("tab", "create", "--url", answering(404, {}, "Gone")), /status 404/);
});

test("an empty answer is a page, and each of a run of them has its own status", async () => {
  const agent = await rig.session();
  for (const status of [200, 503, 404, 200, 500, 200]) {
    if (status === 200) assert.equal((await agent.json("navigate", answering(status))).reached, "load");
    else {
      const { message } = await agent.fails("navigation_failed", "navigate", answering(status));
      assert.match(message, new RegExp(`answered ${status}`));
    }
  }
});

test("a password that the browser asks for is a sign-in, however the page was reached", async () => {
  const digest = answering(401, { "www-authenticate": 'Digest realm="r", nonce="1", qop="auth"' });
  const agent = await rig.session(server.page(`<a href="${digest}">Reports</a>`));
  const clicked = await agent.fails("sign_in_required", "click", "a");
  assert.equal(clicked.data.effect_state, "committed");
  const proxy = answering(407, { "proxy-authenticate": 'Basic realm="p"' });
  for (const command of [["observe"], ["reload"], ["navigate", proxy]])
    assert.match((await agent.fails("sign_in_required", ...command)).hint, /bsk request-help/);
});

test("a request of the page's that waits for a password is named in each result", async () => {
  const data = answering(401, { "www-authenticate": "Basic" });
  const agent = await rig.session(
    server.page(`<script>const call = new AbortController();
    fetch("${data}", { signal: call.signal }).catch(() => report("given up"))</script>
    <button onclick="call.abort()">Give up</button>`),
  );
  await until(async () => /needs a sign-in.*request-help/.test(await agent("observe")));
  await agent("click", "button");
  await server.reported("given up");
  await until(async () => !/sign-in/.test(await agent("observe")));
});

test("request-help lets the person sign in", async () => {
  const url = server.route("/private", ({ headers }, response) => {
    const isKnown = headers.authorization === `Basic ${btoa("ada:engine")}`;
    response.writeHead(isKnown ? 200 : 401, { "content-type": "text/html", "www-authenticate": "Basic" });
    response.end(isKnown ? "Welcome" : "Who?");
  });
  const agent = await rig.session();
  await agent.fails("sign_in_required", "navigate", url);
  const call = agent.start(
    "request-help",
    "--prompt",
    "Please sign in",
    "--completion-criteria",
    "text=Welcome",
  );
  await person.clickNotification("review");
  await until(() => person.seesPopup());
  await person.closePopup();
  await person.type("ada\tengine\n");
  assert.equal((await call.json()).outcome, "completed");
  assert.match(await agent("observe"), /Welcome/);
});
