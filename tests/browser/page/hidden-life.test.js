// What the browser does only for a page that it draws, in a covered window.

import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, needs, startRig, until, untilHidden } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server, person, witness } = rig;

const show = (text) => `document.body.append('${text}')`;
const gap = (pixels) => `<div style="height: ${pixels}px"></div>`;
const picture = server.route("/picture.svg", (_, response) => {
  response.setHeader("content-type", "image/svg+xml");
  response.end(`<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>`);
});

/** The page is loaded once the window is covered, so the browser has never drawn it. */
async function coveredSession(html, options) {
  const agent = await rig.session(server.page("Start"));
  await untilHidden(rig, agent);
  await agent("navigate", server.page(html, options));
  return agent;
}

async function borrowed(html) {
  const tab = await person.openTab(server.page(html));
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await untilHidden(rig, agent);
  return [agent, tab];
}

const BOTH = [
  ["own", coveredSession],
  ["borrowed", async (html) => (await borrowed(html))[0]],
];

for (const [kind, open] of BOTH) {
  test(`idle callbacks and delayed tasks run within the action (${kind})`, async () => {
    const agent = await open(`<button>Go</button><script>
      document.querySelector("button").onclick = () => {
        cancelIdleCallback(requestIdleCallback(() => ${show("Cancelled")}));
        const aborted = new AbortController();
        scheduler.postTask(() => ${show("Cancelled")}, { delay: 10, signal: aborted.signal }).catch(() => {});
        aborted.abort();
        requestIdleCallback(function work(deadline) {
          // On a busy machine a period can be over before it is used.
          if (deadline.timeRemaining() === 0) return requestIdleCallback(work);
          report("deadline", [deadline instanceof IdleDeadline, deadline.didTimeout]);
          while (deadline.timeRemaining() > 0);
          requestIdleCallback(async () => document.body.append(await scheduler.postTask(() => "Indexed", { delay: 30 })));
        });
      };</script>`);
    const output = await agent("click", "button");
    assert.match(output, /Indexed/);
    assert.doesNotMatch(output, /Cancelled|note:/);
    await server.reported("deadline", [true, false]);
  });

  test(`lazy pictures and frames load as they come near (${kind})`, async () => {
    const lazy = (name) =>
      `<img loading=lazy width=20 height=20 src="${picture}?${kind}${name}" onload="report('${name}')">`;
    const agent = await open(`${lazy("near")}${gap(9000)}${lazy("middle")}${gap(9000)}${lazy("far")}
      <div><template shadowrootmode=closed>${lazy("shadowed")}</template></div>
      <iframe loading=lazy src="${server.page("<p>Comments</p>")}"></iframe>`);
    await server.reported("near");
    assert.deepEqual(server.reports("far"), []);
    await agent("scroll", "--direction", "bottom");
    for (const name of ["far", "shadowed"]) await server.reported(name);
    await agent("wait", "--text", "Comments");
    assert.deepEqual(server.reports("middle"), []);
    assert.doesNotMatch(await agent("get-html"), /eager/);
  });

  test(`skipped content is laid out as it comes near, and can be clicked (${kind})`, async () => {
    const sections = Array.from(
      { length: 12 },
      (_, n) =>
        `<section id=s${n}>${gap(900)}<article><button onclick="report('clicked', ${n})">Open ${n}</button></article></section>`,
    );
    const agent =
      await open(`<style>section, article { content-visibility: auto } section { contain-intrinsic-size: auto 500px }</style>
      ${sections.join("")}<script>
        s11.addEventListener("contentvisibilityautostatechange", (event) => event.target === s11 && report("skipped", event.skipped));
      </script>`);
    await agent("click", await agent.ref("button", "Open 0"));
    await server.reported("clicked", 0);
    assert.ok(!server.reports("skipped").includes(false));
    await agent("click", await agent.ref("button", "Open 11"));
    await server.reported("clicked", 11);
    await server.reported("skipped", false);
    assert.equal(server.reports("skipped").filter((skipped) => !skipped).length, 1);
    await agent("click", await agent.ref("button", "Open 1"));
    await server.reported("skipped", true);
  });
}

test("content that was laid out can still be hidden by its page, and is given back unmarked", async () => {
  const [agent, tab] =
    await borrowed(`<style>section { content-visibility: auto } .shut section { content-visibility: hidden }</style>
    ${gap(5000)}<section><p>Terms</p></section><section><p>More</p></section>
    <button onclick="document.body.classList.toggle('shut')">Toggle</button>
    <script>onhashchange = () => report("left", [document.querySelector("section").attributes.length, document.adoptedStyleSheets.length])</script>`);
  await agent("click", "button");
  assert.doesNotMatch(await agent("observe"), /Terms/);
  await agent("click", "button");
  assert.match(await agent("observe"), /Terms/);
  await witness.tabs.update(tab.id, { url: `${tab.url}#lent` });
  await server.reported("left", [1, 1]);
  await agent("tab", "return", tab.id);
  await witness.tabs.update(tab.id, { url: `${tab.url}#returned` });
  await server.reported("left", [0, 0]);
});

test("a link to a page that is to be prerendered navigates", async () => {
  const next = server.page("<h1>Next</h1>");
  const rules = JSON.stringify({ prerender: [{ urls: [next] }] });
  const rulesUrl = server.route("/rules.json", (_, response) => {
    response.setHeader("content-type", "application/speculationrules+json");
    response.end(rules);
  });
  const link = `<a href="${next}">Go</a>`;
  const inline = `<script type=speculationrules>${rules}</script>${link}`;
  const everyLink = `<script type=speculationrules>{"prerender":[{"where":{"href_matches":"/*"},"eagerness":"immediate"}]}</script>${link}`;
  const agent = await coveredSession(inline);
  assert.doesNotMatch(await agent("observe"), /still loading/);
  assert.equal((await agent.json("navigate", next)).rung, 2);
  for (const page of [
    server.page(inline),
    server.page(everyLink),
    server.page(link, { headers: { "speculation-rules": `"${rulesUrl}"` } }),
  ]) {
    await agent("navigate", page);
    assert.match(await agent("click", "a"), /navigated: .*heading "Next"/s);
  }
});

test(
  "so does one that was prerendered while its page showed, and only then is it in front",
  needs("prerendering"),
  async () => {
    await person.uncover();
    const next = server.page(`<h1>Next</h1><script>
    report("hidden", document.hidden);
    document.onvisibilitychange = () => report("hidden", document.hidden);
  </script>`);
    const rules = JSON.stringify({ prerender: [{ urls: [next] }] });
    const agent = await rig.session(
      server.page(`<script type=speculationrules>${rules}</script><a href="${next}">Go</a>`),
    );
    await server.reported("hidden");
    await person.cover();
    await untilHidden(rig, agent);
    assert.deepEqual(server.reports("hidden"), [true]);
    assert.match(await agent("click", "a"), /navigated: .*heading "Next"/s);
    assert.equal((await agent.json("observe")).rung, 2);
    await server.reported("hidden", false);
  },
);

test("a view transition is ready and finishes, and a picture is decoded", async () => {
  const agent = await coveredSession(`<button>Go</button><script>
    document.querySelector("button").onclick = async () => {
      const transition = document.startViewTransition(() => ${show("Swapped ")});
      await transition.ready;
      await transition.finished;
      const [good, broken] = ["${picture}?decoded", "data:,"].map((src) => Object.assign(new Image(), { src }));
      await good.decode();
      await good.decode();
      await broken.decode().catch(() => ${show("Refused")});
    };</script>`);
  assert.doesNotMatch(await agent("click", "button"), /InvalidState/);
  await agent("wait", "--text", "Swapped Refused");
});

test("a dialog's close event comes within the action, and not again when the page shows", async () => {
  const agent =
    await coveredSession(`<dialog id=box><form method=dialog><button value=Yes>Yes</button></form></dialog>
    <script>box.showModal(); box.onclose = () => { report("closed"); document.body.append("Answered " + box.returnValue) }</script>`);
  assert.match(await agent("click", "button"), /Answered Yes/);
  await agent(
    "evaluate",
    "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))",
    "--foreground",
    "to see the page drawn",
  );
  assert.equal(server.reports("closed").length, 1);
});

test("autofocus is applied, and a new window size is heard", async () => {
  const agent = await coveredSession(`<input autofocus oninput="report('typed', this.value)"><script>
    onresize = () => report("narrow", innerWidth < 720);
    matchMedia("(max-width: 720px)").onchange = ({ matches }) => matches && ${show("Compact menu")};
  </script>`);
  await agent("wait", "--role", "textbox", "--state", "focused");
  // Only the front tab follows a window's size, and in Firefox another hides this one.
  await agent("tab", "select", await agent.currentTab());
  await agent("window", "resize", "--width", "700", "--height", "500");
  await agent("wait", "--text", "Compact menu");
  await server.reported("narrow", true);
});

test("video frames are named when the page waits for one, and only then", async () => {
  const agent = await coveredSession(`<canvas id=source></canvas><video id=video muted></video>
    <button id=play>Play</button><button id=scan onclick="video.requestVideoFrameCallback(() => ${show("Scanned")})">Scan</button>
    <script>play.onclick = () => {
      video.srcObject = source.captureStream();
      setInterval(() => source.getContext("2d").fillRect(0, 0, 9, 9), 200);
      video.play().then(() => ${show("Playing")});
    }</script>`);
  assert.doesNotMatch(
    (await agent("click", "#play")) + (await agent("wait", "--text", "Playing")),
    /Keep live/,
  );
  const clicked = await agent("click", "#scan");
  if (isFirefox)
    return assert.doesNotMatch(clicked + (await agent("wait", "--text", "Scanned")), /video frames/);
  const { message } = await agent.fails("wait_timeout", "wait", "--text", "Scanned", "--timeout", "1500ms");
  assert.match(message, /video frames.*Keep live/);
});

test("media that the browser holds back is named once the page tries to play it", async () => {
  const agent = await coveredSession(`<video id=video muted src="/clip.webm"></video>
    <button onclick="video.play().then(() => ${show("Playing")})">Play</button>`);
  assert.doesNotMatch(await agent("observe"), /Keep live/);
  await agent("click", "button");
  // Firefox holds none back.
  if (isFirefox) return until(() => server.requests.some(({ url }) => url === "/clip.webm"));
  await until(async () => /note: .*no video or sound.*Keep live/.test(await agent("observe")));
  assert.ok(!server.requests.some(({ url }) => url === "/clip.webm"));
});

test("a borrowed page's own observers are named when its list ends, or something is missing", async () => {
  const [agent] = await borrowed(`${gap(3000)}<div id=end style="height: 10px"></div>
    <script>new IntersectionObserver(([entry]) => entry.isIntersecting && ${show("More rows")}).observe(end)</script>`);
  assert.doesNotMatch(await agent("scroll", "--direction", "down"), /only in part/);
  assert.match(
    await agent("scroll", "--direction", "bottom"),
    isFirefox ? /note: .*only in part.*--foreground/ : /note: .*only in part.*Keep live/,
  );
  const { message } = await agent.fails("wait_timeout", "wait", "--text", "More rows", "--timeout", "500ms");
  assert.match(message, isFirefox ? /, pass --foreground/ : /Keep live.*--foreground/);
  await agent("wait", "--text", "More rows", "--foreground", "to let the list load");
});
