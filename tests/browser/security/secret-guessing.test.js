// A secret cannot be had by asking about it, nor by the way that a page happens to write it.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, server } = rig;

test("no command tells a right guess at a secret from a wrong one", async () => {
  const agent = await rig.session(
    server.page(`<meta name=csrf-token content=Prefilled2><form><input type=password value=Prefilled1><button>Go</button></form>
      <input type=hidden name=_token value=Prefilled3> <a href="/reset?token=Prefilled4">Reset</a>
      <div data-echo=Prefilled1>Echo</div> <input id=name value=Ada>`),
  );
  const guesses = [
    'input[value^="GUESS"]',
    "form:has([VALUE*=GUESS i]) button",
    'input:not([v\\61lue^="GUESS"]) + button',
    'head:has([content^="GUESS"]) + body a',
    'a[href*="token=GUESS"]',
    '[data-echo^="GUESS"]',
  ];
  const commands = [["inspect"], ["get-html", "--selector"], ["assert", "--timeout", "200ms"], ["hover"]];
  for (const [index, guess] of guesses.entries()) {
    for (const command of index === 0 ? commands : commands.slice(0, 1)) {
      const answer = async (letters) => {
        const { code, stdout, stderr } = await agent.run(...command, guess.replace("GUESS", letters));
        return `${code} ${stdout} ${stderr}`.replaceAll(letters, "GUESS").replace(/\d+ ?ms/g, "");
      };
      assert.equal(await answer("Pref"), await answer("Xyzw"), `${command[0]} ${guess}`);
    }
  }
  assert.match(await agent("inspect", 'input[value^="Ad"]'), /Ada/);
  assert.match(await agent("inspect", 'a[href^="/reset"]'), /Reset/);
});

test("codes and cards are masked however they are marked up", async () => {
  const card = "4242 4242 4242 4242".split(" ").map((group) => `<span>${group}</span>`);
  const agent = await rig.session(
    server.page(`<p>Your verification code is <b>482913</b></p><p>Card ${card.join(" ")}</p>
      <h2>Your one-time code</h2><div><p>771204</p></div><h2>Order number</h2><p>553311</p>`),
  );
  for (const read of ["get-html", "observe", "read", "snapshot"]) {
    const output = await agent(read);
    assert.doesNotMatch(output, /482913|771204|4242.*4242/s, read);
    assert.match(output, /553311/, read);
  }
  assert.doesNotMatch(await agent.run("find", "7712").then((it) => it.stdout), /771204|•••/);
});

test("a password with a quote is hidden in nested JSON, in its own note and in a kept tab's title", async () => {
  const password = 'qu"ote\\s3cret';
  server.route("/login", (_, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end("{}"),
  );
  const agent = await rig.session(
    server.page(`<input type=password id=word><button onclick="document.title = 'Hi ' + word.value;
      fetch('/login', { method: 'POST', body: JSON.stringify({ data: JSON.stringify({ p: word.value }) }) })">Go</button>`),
  );
  await agent("network", "--bodies");
  const outputs = [await agent("fill", "#word", "--value", password, "--note", `Entering ${password}`)];
  outputs.push(await agent("click", "button"));
  outputs.push(await until(async () => /.*data.*/s.exec(await agent("network", "--bodies"))?.[0]));
  outputs.push(await agent("trace"), await agent("tab", "keep", await agent.currentTab()));
  outputs.push(await agent("tab", "list"), await agent("session", "stop"), await bsk("logs"));
  const listed = await (await rig.session())("tab", "list");
  assert.match(listed, /Hi •••/);
  assert.doesNotMatch(outputs.join("\n") + listed, /s3cret/);
});

test("text that was in the page before a password was filled stays", async () => {
  const agent = await rig.session(
    server.page(`<p>Buy sunflower seeds for $1234.50 <a href="/shop/sunflower/1234">Shop</a></p><p id=out></p>
      <input id=word type=password oninput="out.append('Saw ' + value)"><input id=pin type=password>`),
  );
  await agent("fill", "#word", "--value", "sunflower");
  await agent("fill", "#pin", "--value", "1234");
  const output = (await agent("observe")) + (await agent("inspect", "a"));
  for (const kept of ["Buy sunflower seeds for $1234.50", "/shop/sunflower/1234", "Saw •••"])
    assert.ok(output.includes(kept), `${kept} is not in:\n${output}`);
  assert.doesNotMatch(output, /="(sunflower|1234)"/);
});
