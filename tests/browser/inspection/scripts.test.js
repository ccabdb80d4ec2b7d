// evaluate with a file and a target.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true, userScripts: true });
const { server } = rig;

async function save(name, content) {
  await writeFile(path.join(rig.dir, name), content);
  return name;
}

test("a target is `element`, or the argument of a function, under a strict CSP too", async () => {
  for (const headers of [{}, { "content-security-policy": "script-src 'self'" }]) {
    const html = `<form><input name="dispatchEvent"><button data-id="7">Save</button></form>
      <div><template shadowrootmode="open"><a href="/" data-id="8">Inner</a></template></div>
      <iframe src="${server.page(`<b data-id="9">Framed</b>`)}"></iframe>`;
    const agent = await rig.session(server.page(html, { headers }));
    assert.equal(await agent("evaluate", "element.dataset.id", await agent.ref("button", "Save")), "7");
    assert.equal(await agent("evaluate", "async (it) => it.dataset.id", "--by-text", "Inner"), "8");
    assert.equal(
      await agent("evaluate", "await 0; element.dataset.id + (top === self)", "--by-text", "Framed"),
      "9false",
    );
    assert.equal(await agent("evaluate", "element.length", "form"), "2");
    assert.equal(await agent("evaluate", "typeof element"), "undefined");
  }
});

test("no script runs on a target that is missing, or that the page could not reach", async () => {
  const agent = await rig.session(
    server.page(`<div><template shadowrootmode="closed"><button>Closed</button></template></div>
      <iframe src="${server.otherSite(server.page("<button>Foreign</button>"))}"></iframe>`),
  );
  for (const [reason, name] of [
    ["target_not_found", "Absent"],
    ["page_not_scriptable", "Closed"],
    ["page_not_scriptable", "Foreign"],
  ]) {
    const error = await agent.fails(reason, "evaluate", "report('ran')", "--by-text", name);
    assert.equal(error.data.effect_state, "none");
  }
  assert.deepEqual(server.reports("ran"), []);
});

test("a file runs as people save it, alone or before an expression", async () => {
  const agent = await rig.session(server.page("<button>Sève</button>"));
  const library = "#!/usr/bin/env node\r\nfunction greet(who) { return 'Olá ' + who }\r\n// the end";
  for (const bytes of [Buffer.from(`\ufeff${library}`), Buffer.from(`\ufeff${library}`, "utf16le")]) {
    assert.equal(
      await agent("evaluate", "--file", await save("library.js", bytes), "greet('Ana')"),
      "Olá Ana",
    );
  }
  const check = await save("check.js", "(it) => it.textContent\n");
  assert.equal(await agent("evaluate", "--file", check, await agent.ref("button", "Sève")), "Sève");
  assert.equal(await agent.with({ input: "6 * 7" })("evaluate", "--file", "-"), "42");

  await agent.fails("local_failure", "evaluate", "--file", "absent.js");
  for (const [content, problem] of [
    [" \n", /empty/],
    [Buffer.from([0x27, 0xe9, 0x27]), /line 1 is not UTF-8/],
    [Buffer.alloc(9 << 20, ";"), /over the limit/],
  ]) {
    assert.match(
      (await agent.fails("invalid_argument", "evaluate", "--file", await save("bad.js", content))).message,
      problem,
    );
  }
});

test("a script on a target is replayed on that target", async () => {
  const url = server.page("<button>First</button><button>Second</button>");
  const agent = await rig.session(url);
  await agent("evaluate", "report('on', element.textContent)", await agent.ref("button", "Second"));
  await agent("trace", "--out", "targeted.json");
  await (await rig.session())("replay", "targeted.json");
  await server.reported("on", () => server.reports("on").length === 2);
  assert.deepEqual(server.reports("on"), ["Second", "Second"]);
});
