// The colour scheme and reduced motion, wherever a page can ask for them.

import assert from "node:assert/strict";
import test from "node:test";
import {
  compareRedrawn,
  eventually,
  HIDDEN_SOURCE,
  isFirefox,
  pixel,
  STRICT_CSP,
  startRig,
  until,
} from "../../support/index.js";

const rig = await startRig({ covered: true });
const { person, server } = rig;

const DARK = "(prefers-color-scheme: dark)";
const inDark = (id) => `@media ${DARK} { #${id} { order: 1 } }`;
const serve = (path, type, body) =>
  server.route(path, (_, response) => response.writeHead(200, { "content-type": type }).end(body));
const sheet = (name, css) => serve(`/sheets/${name}.css`, "text/css", css);
const evaluated = async (agent, code) => (await agent.json("evaluate", code)).value;

/** `dark()` names the ways that have come out dark. */
const WAYS =
  `adopted attribute closed declared foreign foreign-import imported inline inserted light-dark negated
  nested-import own-scheme picture query shadow`.split(/\s+/);

function everyWay() {
  const [foreign, foreignImport] = [
    sheet("foreign", `@import "nested.css" layer(base); ${inDark("foreign")} ${inDark("overridden")}`),
    sheet("foreign-import", inDark("foreign-import")),
  ].map((url) => server.otherSite(url));
  sheet("nested", inDark("nested-import"));
  const picture = (name) => serve(`/${name}.png`, "image/png", "");
  return server.page(`<!doctype html><meta name="color-scheme" content="light dark">
    <link rel="stylesheet" href="${foreign}">
    <link rel="stylesheet" media="${DARK}" href="${sheet("attribute", "#attribute { order: 1 }")}">
    <style>@import "${foreignImport}"; @import "${sheet("imported", inDark("imported"))}";
      #overridden { order: 0 } #inline { @media screen and ${DARK} { order: 1 } }
      @media not all and (prefers-color-scheme: light) { #negated { order: 1 } }
      #light-dark, #own-scheme { color: light-dark(red, blue) }</style>
    <body>${[...WAYS, "overridden", "hot"].map((id) => `<div id="${id}"></div>`).join("")}
    <div id="host"><template shadowrootmode="open"><style>${inDark("a")}</style><p id="a"></p></template></div>
    <picture><source media="${DARK}" srcset="${picture("night")}"><img src="${picture("day")}"></picture>
    <script>
    const made = (css) => { const sheet = new CSSStyleSheet(); sheet.replaceSync(css); return sheet };
    const inside = { declared: host.shadowRoot.lastChild };
    for (const [id, mode] of [["shadow", "open"], ["closed", "closed"]]) {
      const root = document.getElementById(id).attachShadow({ mode });
      root.innerHTML = '<style>${inDark("a")}</style><p id="a"></p>';
      inside[id] = root.lastChild;
    }
    document.adoptedStyleSheets = [made("${inDark("adopted")}")];
    document.head.appendChild(document.createElement("style")).sheet.insertRule("${inDark("inserted")}");
    document.getElementById("own-scheme").style.colorScheme = "dark light";
    const query = matchMedia("${DARK}");
    query.addEventListener("change", ({ matches }) => report("change", matches));
    const dark = () => [...document.querySelectorAll("div[id]")].map((it) => it.id).filter((id) => {
      const { order, color } = getComputedStyle(inside[id] ?? document.getElementById(id));
      if (id === "picture") return document.images[0].currentSrc.includes("night");
      return id === "query" ? query.matches : order === "1" || color === "rgb(0, 0, 255)";
    });
    report("first", dark());
    </script>`);
}

test("a page can still read an import's media after Lendtab has", async () => {
  const agent = await rig.session(
    server.page(`<style>@import "${sheet("screen", "p { order: 1 }")}" screen;</style>
      <button onclick="report('media', document.styleSheets[0].cssRules[0].media.mediaText)">Read</button>`),
  );
  await agent("click", "button");
  await server.reported("media", "screen");
});

test("every way to ask follows, at once and on later loads, until --off", async () => {
  const url = everyWay();
  const agent = await rig.session(url);
  const comesTo = async (expected) => {
    // A picture takes a moment to load.
    await until(
      async () => (await evaluated(agent, "dark().includes('picture')")) === expected.includes("picture"),
    );
    assert.deepEqual(await evaluated(agent, "dark()"), expected);
  };
  await comesTo([]);
  const markup = await evaluated(agent, "document.head.innerHTML");

  assert.match(await agent("emulate", "--color-scheme", "dark"), /^emulate ok tab=\d+ color_scheme="dark"$/m);
  await comesTo(WAYS);
  await agent("emulate", "--color-scheme", "light");
  await comesTo([]);
  await eventually(() => server.reports("change"), [true, false]);

  await agent("emulate", "--color-scheme", "dark");
  await agent("reload");
  const first = await server.reported("first", (ways) => ways.length > 0);
  // The browser holds no script back for a sheet whose `media` does not really match.
  const mayLag = /attribute|foreign|nested-import|picture|declared/;
  assert.deepEqual(
    WAYS.filter((way) => !mayLag.test(way) && !first.includes(way)),
    [],
  );
  await comesTo(WAYS);
  // As a development server does it.
  await agent(
    "evaluate",
    `document.querySelector("style:last-of-type").textContent = "${inDark("inserted")} ${inDark("hot")}"`,
  );
  await comesTo([...WAYS, "hot"]);

  await person.openTab(url);
  await server.reported("first", []);
  await agent("evaluate", `document.querySelector("style:last-of-type").textContent = ""`);
  await agent("emulate", "--off");
  await comesTo([]);
  assert.equal(await evaluated(agent, "document.head.innerHTML"), markup);
});

test("reads follow, in frames and under a strict policy, for motion and touch too", async () => {
  const css = `p { display: none } @media (prefers-reduced-motion) { .still { display: block } }
    @media (prefers-reduced-motion: no-preference) { .moving { display: block } }
    @media (hover: none) and (pointer: coarse) { .touch { display: block } }`;
  const words = (where) =>
    ["still", "moving", "touch"].map((it) => `<p class="${it}">${where}-${it}</p>`).join("");
  const link = `<link rel="stylesheet" href="${sheet("motion", css)}">`;
  const headers = {
    "content-security-policy": `${STRICT_CSP["content-security-policy"]}; style-src ${server.url("/")}`,
  };
  const frame = server.otherSite(server.page(link + words("frame"), { headers }));
  const agent = await rig.session(
    server.page(
      `${link}${words("top")}<iframe src="${frame}"></iframe><iframe srcdoc='${link}${words("inner")}'></iframe>`,
    ),
  );
  const shows = async (...kinds) => {
    const expected = ["top", "frame", "inner"].flatMap((where) => kinds.map((kind) => `${where}-${kind}`));
    assert.deepEqual((await agent("observe")).match(/\w+-(still|moving|touch)/g), expected);
  };
  await shows("moving");
  await shows("moving");
  assert.equal((await agent.json("emulate", "--reduced-motion")).not_applied, undefined);
  await shows("still");
  await agent("emulate", "--touch");
  await agent("reload");
  await shows("still", "touch");
  await agent("emulate", "--off");
  await shows("moving");
});

test("pictures follow, redrawn and true", async () => {
  const agent = await rig.session(
    server.page(`<style>:root { color-scheme: light dark } h1 { margin: 0; height: 100px; background: red; transition: 60s }
      @media ${DARK} { h1 { background: blue } }</style><h1>Night</h1><input value="kale"><button>Go</button>`),
  );
  await agent("emulate", "--color-scheme", "dark", "--width", 400, "--height", 500);
  const { path, source } = await agent.json("screenshot");
  assert.deepEqual(
    [source, await pixel(path, 300, 50), await pixel(path, 300, 400)],
    [HIDDEN_SOURCE, "#0000ff", isFirefox ? "#1c1b22" : "#121212"],
  );
  if (!isFirefox) await compareRedrawn(rig, agent, "dark-phone");
});

test("what cannot follow is said", async () => {
  let isFirst = true;
  const once = server.route("/once.css", (_, response) => {
    response.writeHead(isFirst ? 200 : 403, { "content-type": "text/css" }).end(inDark("a"));
    isFirst = false;
  });
  const tab = await person.openTab(
    server.page(`<link rel="stylesheet" href="${server.otherSite(once)}"><p id="a">Hi</p>
      <style>:root { --scheme: light dark; color-scheme: var(--scheme) }</style>`),
  );
  const agent = await rig.session();
  await agent.borrow(tab.id);
  const said = await agent("emulate", "--color-scheme", "dark");
  // Firefox at times lets an extension edit such a sheet where it is.
  const follows = isFirefox && (await agent.json("inspect", "#a", "--style", "order")).styles.order === "1";
  assert.equal(said.match(/once\.css could not be read/g)?.length, follows ? undefined : 1);
  assert.match(said, /^not applied: color-scheme and light-dark\(\)/m);
  assert.match(said, /^not applied: change events for matchMedia listeners/m);
  assert.equal((await agent.run("emulate", "--color-scheme", "sepia")).code, 1);
});
