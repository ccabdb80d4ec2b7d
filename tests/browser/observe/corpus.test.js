// The figures in docs/internals/benchmarks.md: names against web-platform-tests, completeness and size on real pages.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { needsCorpus, refs, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

const filesIn = (folder) =>
  readdirSync(path.join(process.env.BSK_CORPUS, folder))
    .filter((name) => name.endsWith(".html"))
    .map((name) => `${folder}/${name}`);

/** Opens a corpus file and returns what `measure` makes of it in the page. */
async function open(agent, file, measure) {
  const html = readFileSync(path.join(process.env.BSK_CORPUS, file), "utf8");
  let answer;
  server.route("/measured", async (request, response) => {
    answer = JSON.parse(Buffer.concat(await request.toArray()));
    response.end();
  });
  const send = `fetch(location.origin + "/measured", { method: "POST", body: JSON.stringify((${measure})()) })`;
  const url = server.route(`/${file}`, (_, response) => {
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" });
    response.end(`${html}<script>addEventListener("load", () => ${send})</script>`);
  });
  await agent("navigate", url);
  return until(() => answer, { what: `the measure of ${file}` });
}

/** Words, with each CJK character as one. */
const wordsOf = (text) =>
  text
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu, " $& ")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

test("at least 97% of the name cases are right", needsCorpus, async (t) => {
  const agent = await rig.session();
  const wrong = [];
  let total = 0;
  for (const file of filesIn("names")) {
    const expected = await open(agent, file, () =>
      [...document.querySelectorAll("[data-expectedlabel]")].map((element, index) => {
        element.dataset.case = index;
        return element.dataset.expectedlabel;
      }),
    );
    for (const [index, label] of expected.entries()) {
      const { name } = await agent.json("inspect", "--selector", `[data-case="${index}"]`);
      if (name !== label) wrong.push({ file, index, label, name });
    }
    total += expected.length;
  }
  t.diagnostic(`${total - wrong.length} of ${total} names right`);
  assert.equal(total, 372);
  assert.ok(wrong.length <= total * 0.03, JSON.stringify(wrong, null, 1));
});

test("snapshots of real pages are complete and short", needsCorpus, async (t) => {
  const agent = await rig.session();
  let characters = 0;
  for (const file of filesIn("pages")) {
    const page = await open(agent, file, () => {
      const controls = document.querySelectorAll("a[href], button, input, select, textarea, summary");
      const visible = [...controls].filter((control) =>
        control.checkVisibility({ visibilityProperty: true }),
      );
      const links = visible.filter((control) => control.matches("a:not([role])"));
      return { text: document.body.innerText, controls: visible.length, links: links.length };
    });
    const { text } = await agent.json("snapshot");
    const size = [...text].length;
    characters += size;

    // Each use of a word counts, so a word printed once cannot stand for a lost paragraph.
    const printed = new Map();
    for (const word of wordsOf(text)) printed.set(word, (printed.get(word) ?? 0) + 1);
    const words = wordsOf(page.text);
    const lost = words.filter((word) => printed.set(word, (printed.get(word) ?? 0) - 1).get(word) < 0);
    const kept = 1 - lost.length / words.length;
    t.diagnostic(`${file}: ${size} characters, ${(kept * 100).toFixed(2)}% of words`);
    assert.ok(kept >= 0.99, `${file} lost ${lost.join(" ")}`);

    const widgets = refs(text).filter(({ role }) => !/^(clickable|draggable|scrollable)$/.test(role));
    assert.ok(
      widgets.length >= page.controls,
      `${file}: ${widgets.length} refs for ${page.controls} controls`,
    );
    const links = widgets.filter(({ role }) => role === "link").length;
    assert.ok(links >= page.links, `${file}: ${links} refs for ${page.links} links`);
  }
  t.diagnostic(`${characters} characters in all`);
  assert.ok(characters <= 278_000, `${characters} characters`);
});
