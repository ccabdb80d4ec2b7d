import assert from "node:assert/strict";
import test from "node:test";
import { eventually, isFirefox, startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person } = rig;

const script = (pathname, source, type = "text/javascript") =>
  server.route(pathname, (_, response) => response.writeHead(200, { "content-type": type }).end(source));
const logged = async (agent) =>
  ((await agent.json("console")).entries ?? [])
    .map((it) => `${it.from_worker ? "worker" : "page"} ${it.level} ${it.text}`)
    .sort();

test("a worker's messages and errors are logged with their place, and fail the check", async () => {
  const source = (name) => `console.log("%s has", "${name}", { a: new Set([1]) });
    console.error("${name} broke"); Promise.reject(new Error("${name} lost")); setTimeout(() => { throw new Error("${name} threw") })`;
  const [classic, module] = ["classic", "module"].map((name) => script(`/js/${name}.js`, source(name)));
  const agent = await rig.session(
    server.page(`<script>new Worker("${classic}"); new Worker("${module}", { type: "module" });
      const url = URL.createObjectURL(new Blob([${JSON.stringify(source("inline"))}])); new Worker(url); URL.revokeObjectURL(url)</script>`),
  );
  const expected = (name) => [
    `worker log ${name} has {"a":[1]}`,
    `worker error ${name} broke`,
    `worker error Uncaught (in promise) Error: ${name} lost`,
    `worker error Uncaught Error: ${name} threw`,
  ];
  await eventually(() => logged(agent), ["classic", "module", "inline"].flatMap(expected).sort());
  const printed = await agent("console");
  assert.doesNotMatch(printed, /^note:/m);
  for (const url of [classic, module])
    assert.ok(printed.includes(`error console (worker) [${url}:2:13]`), printed);
  await agent.fails("assertion_failed", "assert", "--no-console-errors", "--timeout", "300ms");
});

/** Starts workers of every kind, and reports all that each said or threw. */
function comparedPage(headers) {
  const facts = `onmessage = async ({ data }) => postMessage([data, name, "" + location, location.search, location instanceof WorkerLocation,
    await (await fetch("near.txt")).text(), new Request("near.txt").url, (await import("./part.js")).part,
    await new Promise((done) => { new Worker("inner.js").onmessage = ({ data }) => done(data) }),
    (() => { try { return eval("1") } catch { return "no eval" } })(), self.helped, (function () { return !this })()])`;
  script("/w/near.txt", "near", "text/plain");
  script("/w/part.js", "export const part = import.meta.url");
  script("/w/helper.js", "var helped = true");
  script("/w/inner.js", "postMessage(location.href)");
  script("/w/classic.js", `importScripts("helper.js"); ${facts}`);
  script("/w/module.js", `import "./part.js"; ${facts}`);
  script(
    "/w/plain.js",
    `"use strict"; onmessage = ({ data }) => postMessage([data, "" + location])`,
    "text/plain",
  );
  script("/w/throws.js", "\n  throw new TypeError('at once')");
  script("/w/syntax.js", "\n\nlet let");
  script("/w/lacks.js", "importScripts('absent.js')");
  const main = script(
    "/w/main.js",
    `const outcome = ([url, type]) => new Promise((done) => {
      class Mine extends Worker {}
      const worker = new Mine("/w/" + url, { type, name: "sam" });
      worker.postMessage("first");
      worker.onmessage = ({ data }) => done([worker instanceof Mine, data]);
      // Of these two, a syntax error has more words before it, and the other is placed in the prelude.
      // In Firefox, the prelude makes an ErrorEvent of any failure to load.
      worker.onerror = ({ constructor, message, filename, lineno }) =>
        done(${isFirefox} && !type && /absent|plain|syntax/.test(url) ? "failed" : [constructor.name, url === "syntax.js" ? message.split(": ").pop() : message, url === "lacks.js" || [filename, lineno]]);
    });
    addEventListener("securitypolicyviolation", () => report("violation"));
    Promise.all([["classic.js?v=1"], ["module.js", "module"], ["plain.js"], ["plain.js", "module"], ["throws.js"], ["throws.js", "module"],
      ["syntax.js"], ["lacks.js"], ["absent.js"], ["absent.js", "module"]].map(outcome)).then((all) => report(location.search, all))`,
  );
  return (html = "") => server.page(`${html}<script src="${main}"></script>`, { headers });
}

const POLICY = "default-src 'self'";
for (const [name, headers, html] of [
  ["with no CSP"],
  ["under a CSP", { "content-security-policy": POLICY }],
  ["under a CSP in a meta tag", {}, `<meta http-equiv="Content-Security-Policy" content="${POLICY}">`],
]) {
  test(`workers behave as in the person's tab, ${name}`, async () => {
    const url = comparedPage(headers)(html);
    await person.openTab(`${url}?person`);
    const agent = await rig.session(`${url}?agent`);
    assert.deepEqual(await server.reported("?agent"), await server.reported("?person"));
    assert.deepEqual(server.reports("violation"), []);
    const printed = await agent("console");
    assert.match(printed, /error exception \(worker\) \[.*throws.js:2:\d+\] Uncaught TypeError: at once/);
    assert.match(printed, /absent.js\] Failed to load: the worker did not start/);
    // With no CSP, those are the workers that a worker started.
    assert.match(printed, /^note: console calls are not seen in some workers/m);
  });
}

test("a shared or a service worker that does not start is logged", async () => {
  const failing = script("/sw/failing.js", "oninstall = (event) => event.waitUntil(Promise.reject())");
  const agent = await rig.session(
    server.page(`<script>new SharedWorker("/absent.js"); navigator.serviceWorker.register("${failing}");
      navigator.serviceWorker.register("/other/absent.js").catch(() => {})</script>`),
  );
  const says = async () => {
    const printed = await agent("console");
    return [
      /the worker did not start/,
      /did not finish installing/,
      isFirefox ? /other.absent.js.* error during installation/ : /Failed to register.*404/,
      /^note: .*shared worker, or in the service worker/m,
    ].map((it) => it.test(printed));
  };
  await eventually(says, [true, true, true, true]);
});

test("a lent page's workers are heard after a reload, and work on after its return", async () => {
  const echo = script("/echo.js", `onmessage = ({ data }) => { console.error("heard"); postMessage(data) }`);
  const tab = await person.openTab(
    server.page(`<script>const worker = new Worker("${echo}"); worker.onmessage = ({ data }) => report("echo", data);
      const marked = performance.getEntriesByType("navigation")[0].serverTiming.length > 0;
      worker.postMessage(marked); onhashchange = () => worker.postMessage(location.hash)</script>`),
  );
  await server.reported("echo", false);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await agent("reload");
  await eventually(() => logged(agent), ["worker error heard"]);
  await agent("tab", "return", tab.id);
  await rig.witness.tabs.update(tab.id, { url: `${tab.url}#after` });
  await server.reported("echo", "#after");
});

test("a check for errors says so when the page has a worker that it cannot hear", async () => {
  const silent = script("/under-csp.js", `console.error("unheard"); postMessage(0)`);
  const start = script("/start.js", `new Worker("${silent}").onmessage = () => report("ran", true)`);
  const headers = { "content-security-policy": "default-src 'self'" };
  const agent = await rig.session(server.page(`<script src="${start}"></script>`, { headers }));
  await server.reported("ran");
  assert.match(await agent("assert", "--no-console-errors"), /^note: .*worker/m);
});
