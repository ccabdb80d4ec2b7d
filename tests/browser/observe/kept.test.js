// A view that goes on from a kept capture must equal a fresh one, whatever has happened to the page in between.
// BSK_KEPT_SEED and BSK_KEPT_CASES choose other seeds, and more of them.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { needsCorpus, refs, startRig, until } from "../../support/index.js";
import { seeded } from "../../support/random.js";

const { BSK_KEPT_SEED: first = 1, BSK_KEPT_CASES: count } = process.env;
const SEEDS = Array.from({ length: count ?? 3 }, (_, index) => Number(first) + index);
const ROUNDS = 12;

const rig = await startRig({ covered: true });
const { server } = rig;

const view = async (agent) => `${await agent("snapshot")}\n${await agent("observe", "--viewport")}`;

/** Changes the page and reads it a few times over, and then compares the last reading with a fresh one. */
async function compareRounds(agent, seed, parts) {
  const random = seeded(seed);
  await agent("evaluate", `begin(${seed}, ${parts})`);
  let kept = await view(agent);
  for (let round = 0; round < ROUNDS; round++) {
    const done = [];
    for (let step = Math.floor(random() * 5); step >= 0; step--) {
      const controls = refs(kept).filter(({ role }) => ["button", "checkbox"].includes(role));
      const { ref } = controls[Math.floor(random() * controls.length)] ?? {};
      // One that is refused has still moved the pointer or scrolled.
      if (ref && random() < 0.15)
        done.push((await agent.run("click", ref, "--timeout", "1s")).stdout.split("\n")[0]);
      else done.push(await agent("evaluate", "change()"));
      if (step > 0) await agent("observe", "--max-tokens", 200);
    }
    kept = await view(agent);
    await agent("evaluate", "forget()");
    const [lines, fresh] = [kept, await view(agent)].map((text) => text.split("\n"));
    const at = fresh.findIndex((line, index) => line !== lines[index]);
    const around = (all) => all.slice(Math.max(at - 3, 0), at + 4).join("\n");
    const story = `seed ${seed}, round ${round}, after ${done.join("; ")}`;
    assert.ok(at < 0, `${story}\nkept:\n${around(lines)}\nfresh:\n${around(fresh)}`);
    assert.equal(lines.length, fresh.length, story);
  }
}

for (const seed of SEEDS) {
  test(`a generated page, seed ${seed}`, async () => {
    await compareRounds(await rig.session(server.url("/kept/index.html")), seed, 4 + (seed % 4) * 4);
  });
}

test("real pages", needsCorpus, async () => {
  const folder = path.join(process.env.BSK_CORPUS, "pages");
  const names = readdirSync(folder).filter((name) => name.endsWith(".html"));
  const changer = `<script src="${server.url("/kept/changes.js")}"></script>`;
  for (const [index, name] of (count ? names : ["wordpress.html"]).entries()) {
    const url = server.page(readFileSync(path.join(folder, name), "utf8") + changer);
    await compareRounds(await rig.session(url), SEEDS[0] + index, 0);
  }
});

const FAR = `<div class="far"><p>Far away</p></div>`;
const [NEAR, FIELD] = [`<div id="near"><p>Near</p></div>`, `<input id="near" type="checkbox" hidden>`];
const hiding = (selector) => `<style>${selector} { visibility: hidden }</style>`;
/** By the route that it takes: a page, and a change that hides the words in `FAR` and touches nothing there. */
const ROUTES = {
  "next sibling": [hiding(".on + .far") + NEAR + FAR, "near.className = 'on'"],
  "later sibling": [`${hiding("[data-on] ~ * p")}${NEAR}<hr>${FAR}`, "near.dataset.on = ''"],
  "escaped class": [hiding(".\\32 x\\:on + .far") + NEAR + FAR, "near.className = '2x:on'"],
  nesting: [`<style>.on { & + .far { opacity: 0 } }</style>${NEAR}${FAR}`, "near.className = 'on'"],
  place: [`${hiding(".far:first-child")}<div>${NEAR}${FAR}</div>`, "near.remove()"],
  emptiness: [`${hiding("p:empty + .far")}<p id="near">Near</p>${FAR}`, "near.firstChild.data = ''"],
  "has, inside": [hiding("body:has(b) .far") + NEAR + FAR, "near.innerHTML = '<b>Near</b>'"],
  "has, beside": [hiding(".far:has(+ .on)") + FAR + NEAR, "near.className = 'on'"],
  "hidden checkbox": [hiding(":checked ~ .far") + FIELD + FAR, "near.checked = true"],
  "custom state": [
    `${hiding(":state(on) + .far")}<x-near id="near"></x-near>${FAR}<script>let inner;
    customElements.define("x-near", class extends HTMLElement { constructor() { super(); inner = this.attachInternals() } })</script>`,
    "inner.states.add('on')",
  ],
  "container query": [
    `<style>@container (width < 500px) { p { opacity: 0 } }</style><div style="display: flex">${NEAR}
    <div style="flex: 1; container-type: inline-size"><div style="width: 200px">${FAR}</div></div></div>`,
    "near.style.width = '1000px'",
  ],
  "pushed out of its box": [
    `<div style="height: 120px; overflow: hidden">${NEAR}${FAR}</div>`,
    "near.style.height = '300px'",
  ],
  "placed by an outer box": [
    `<div style="position: relative; overflow: hidden">
    <div><hr><div style="position: absolute; top: 200px">${FAR}</div></div><div id="near" style="height: 300px"></div></div>`,
    "near.style.height = '9px'",
  ],
  "what lies behind": [
    `<div id="near" style="position: absolute; inset: 0; z-index: -1; background: black"></div><div style="color: white">${FAR}</div>`,
    "near.remove()",
  ],
  "nested rule": [
    `<style>@media all {}</style>${FAR}`,
    "document.styleSheets[0].cssRules[0].insertRule('p { opacity: 0 }')",
  ],
  "slot filled by a script": [
    `<div id="near">${FAR}</div><script>const slot = document.createElement("slot");
    near.style.height = "99px";
    near.attachShadow({ mode: "open", slotAssignment: "manual" }).append(slot);
    slot.assign(near.firstChild)</script>`,
    "slot.assign()",
  ],
  "shadow root": [FAR, "void document.querySelector('.far').attachShadow({ mode: 'closed' })"],
};

test("each route by which a change can reach something else is followed", async () => {
  const agent = await rig.session();
  for (const [route, [html, change]] of Object.entries(ROUTES)) {
    assert.match(await agent("navigate", server.page(`<body>${html}`)), /"Far away"/, route);
    await agent("evaluate", change);
    assert.doesNotMatch(await agent("snapshot"), /"Far away"/, route);
  }
});

test("an icon that a style sheet loads late is found", async () => {
  const icon = server.held(
    `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"/>`,
    "image/svg+xml",
  );
  const agent = await rig.session(
    server.page(`<style>.send { content: url(${icon.url}); cursor: pointer }</style>
      <div style="height: 50px"><div id="bar" style="height: 30px">Reply <span></span></div></div>`),
  );
  await agent("evaluate", "bar.lastChild.className = 'send'");
  assert.doesNotMatch(await agent("snapshot"), /clickable/);
  icon.release();
  await until(async () => /clickable/.test(await agent("snapshot")));
});

test("a rule that a script took before the tab was lent is watched too", async () => {
  const tab = await rig.person.openTab(
    server.page(`<style>b { opacity: 1 }</style><div><p>Total <b>12</b></p></div><div><button onclick="hide()">Hide</button></div>
      <script>const { style } = document.styleSheets[0].cssRules[0]; window.hide = () => (style.visibility = "hidden")</script>`),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  assert.match(await agent("snapshot"), /Total 12/);
  await agent("click", "button");
  assert.match(await agent("snapshot"), /"Total"/);
});

test("so is one in a large sheet, though no size changes", async () => {
  const rules = Array.from({ length: 300 }, (_, index) => `.r${index} { color: red }`).join("");
  const tab = await rig.person.openTab(
    server.page(`<style>b { visibility: hidden } ${rules}</style><div><p>Total <b>12</b></p></div><div><button>Show</button></div>
      <script>const { style } = document.styleSheets[0].cssRules[0]; onclick = () => (style.visibility = "visible")</script>`),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  await agent("click", "button");
  assert.match(await agent("snapshot"), /Total 12/);
});

test("a sheet from another site, whose rules the page may not read, is followed", async () => {
  const sheet = server.route("/far.css", (_, response) =>
    response
      .writeHead(200, { "content-type": "text/css" })
      .end("body:has(.on) .far p { visibility: hidden }"),
  );
  const agent = await rig.session(
    server.page(`<link rel="stylesheet" href="${server.otherSite(sheet)}"><div class="far"><p>Far away</p></div>
      <div><button onclick="this.classList.toggle('on')">Switch</button></div>`),
  );
  await agent("evaluate", "document.querySelector('button').click()");
  assert.doesNotMatch(await agent("snapshot"), /Far away/);
  for (const change of [/\+ +"Far away"/, /- "Far away"/, /\+ +"Far away"/])
    assert.match(await agent("click", "button"), change);
});

test("more changes than are recorded, and changes in a frame, are all read", async () => {
  const inner = server.page(`<div><p id="note">First</p></div>`);
  const agent = await rig.session(
    server.page(`<iframe src="${inner}"></iframe><ul>${"<li><p>old</p></li>".repeat(1500)}</ul>`),
  );
  await agent("snapshot");
  await agent("evaluate", "document.querySelectorAll('p').forEach((it) => (it.textContent = 'new'))");
  assert.equal((await agent("snapshot")).match(/"new"/g).length, 1500);
  await agent("evaluate", "frames[0].note.textContent = 'Second'");
  assert.match(await agent("snapshot"), /"Second"/);
});
