// Secrets stay out of every read, echo, error and log.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server } = rig;

function assertHidden(output, ...secrets) {
  const text = typeof output === "string" ? output : JSON.stringify(output);
  for (const secret of secrets) assert.ok(!text.includes(secret), `${secret} is in:\n${text}`);
}

/** All that the reading commands say of the page, and the log. */
async function everyRead(agent) {
  const reads = [
    ["observe"],
    ["snapshot"],
    ["read"],
    ["get-html"],
    ["tab", "list"],
    ["console"],
    ["network"],
  ];
  const outputs = [await bsk("logs")];
  for (const read of reads) outputs.push(await agent(...read));
  return outputs.join("\n");
}

test("a page's passwords, cards, codes and tokens are in no read, and the rest is", async () => {
  const page = server.page(`<meta name="csrf-token" content="meta-s3cret"><title>Account</title>
    <label>Name <input value="Ada Lovelace"></label> <label>Password hint <input value="first pet"></label>
    <input type=password value="plain-s3cret"> <input name="user[password]" value="named-s3cret">
    <label for=x>New password</label><input id=x value="labelled-s3cret">
    <input autocomplete=one-time-code value="905112"> <input aria-label=CVC value="7391">
    <input id=note value="4111-1111-1111-1111"> <input type=submit value="Change password">
    <input type=hidden name=_token value="hidden-s3cret"> <input type=hidden name=step value="shipping">
    <p>Card 4242 4242 4242 4242, order 1234567890123456. Your verification code is 481516.
    <a href="/reset?token=link-s3cret&lang=en">Reset</a>
    <script type=application/json>{"accessToken":"json-s3cret","plan":"family"}</script>`);
  const agent = await rig.session(`${page}?page=2&api_key=query-s3cret#access_token=fragment-s3cret`);
  const output = `${await everyRead(agent)}${await agent("inspect", "--selector", "a")}${await agent("find", "Card")}`;
  assertHidden(output, "s3cret", "905112", '"7391"', "4111-1111", "4242 4242", "481516");
  const ordinary = ["Ada Lovelace", "first pet", "Change password", "shipping", "1234567890123456", "family"];
  for (const kept of [...ordinary, "•••4242", "?page=2&api_key=•••", "token=•••&lang=en"]) {
    assert.ok(output.includes(kept), `${kept} is not in:\n${output}`);
  }
  await agent.fails("invalid_url", "navigate", server.url("/reset?token=•••"));
});

test("a password that the person typed stays hidden however the page reveals it", async () => {
  const reveals = {
    retyped: "field.type = 'text'",
    swapped: "field.replaceWith(Object.assign(document.createElement('input'), { value: field.value }))",
    printed: "field.replaceWith(field.value)",
  };
  const buttons = Object.entries(reveals).map(
    ([id, code]) => `<p><input type=password><button id=${id}
      onclick="const field = this.previousSibling; report('${id}', field.value); ${code}">Show</button>`,
  );
  const tab = await person.openTab(server.page(buttons.join("")));
  await person.focus();
  for (const id of Object.keys(reveals)) await person.type(`\t${id}-s3cret\t`);
  const agent = await rig.session();
  await agent.borrow(tab.id);
  for (const id of Object.keys(reveals)) {
    assertHidden(await agent("click", "--selector", `#${id}`), "s3cret");
    await server.reported(id, `${id}-s3cret`);
  }
  assertHidden(await everyRead(agent), "s3cret");
});

test("a filled secret is in no echo or error, on this page or the next, even after a restart", async () => {
  server.route("/echo", (request, response) => {
    const sent = new URL(request.url, server.url()).searchParams;
    response
      .writeHead(200, { "content-type": "text/html" })
      .end(`<p>Wrong: ${sent.get("a")} and ${sent.get("b")}`);
  });
  const agent = await rig.session(
    server.page(`<form action=/echo><input id=a name=a type=password oninput="out.textContent = 'Saw ' + value">
      <input id=b name=b autocomplete=one-time-code><p id=out></p><button>Go</button></form>
      <input id=short type=password oninput="value = 'no'">`),
  );
  const outputs = [
    await agent("fill", "--selector", "#a", "--value", "my s3cret&more"),
    await agent("type", "--selector", "#b", "--value", "662607"),
    await agent.fails("fill_value_mismatch", "fill", "--selector", "#short", "--value", "refused-s3cret"),
    await agent("click", "--selector", "button"),
  ];
  assert.match(outputs[0], /Saw •••/);
  assert.match(outputs[3], /Wrong: ••• and •••/);
  await bsk.run("crash-worker");
  assertHidden([outputs, await until(() => everyRead(agent))], "s3cret", "662607");
});

test("scripts, the console and bodies lose cookies and field values, and no header is kept", async () => {
  server.route("/api", (request, response) => {
    response.writeHead(200, {
      "content-type": "application/json",
      "set-cookie": "late=set-s3cret; HttpOnly",
    });
    response.end(JSON.stringify({ saw: request.headers.cookie.match(/id=([^;]*)/)[1], status: "fine" }));
  });
  const html = `<input id=pin type=password value="737"><input id=word type=password value="field-s3cret">
    <input id=h type=hidden name=csrf value="hidden-s3cret"><script>localStorage.authToken = "stored-s3cret"</script>`;
  const agent = await rig.session(server.page(html, { headers: { "set-cookie": "id=cookie-s3cret" } }));
  await agent("network", "--bodies");
  const { value } = await agent.json(
    "evaluate",
    `console.log("jar", document.cookie, word.value);
     fetch("/api", { method: "POST", body: word.value, headers: { authorization: "header-s3cret" } })
       .then(() => [document.cookie, pin.value, "is " + word.value, h.value, localStorage.authToken, 41 + 1])`,
  );
  assert.deepEqual(value, ["id=•••", "•••", "is •••", "•••", "•••", 42]);
  assertHidden(await agent.run("evaluate", "throw new Error(document.cookie)"), "s3cret");
  assertHidden(await agent("evaluate", "word.value", "--max-chars", "10"), "field-s3");
  assert.match(await agent("console"), /jar id=••• •••/);
  const bodies = await until(async () => /.*fine.*/s.exec(await agent("network", "--bodies"))?.[0]);
  assertHidden(bodies, "s3cret");
});

test("a downloaded file comes through unchanged", async () => {
  const body = "token=abcdef 4242 4242 4242 4242";
  const url = server.route("/export.txt", (_, response) => response.end(body));
  const agent = await rig.session(server.page("<p>Files"));
  await agent("download", "--url", url, "--out", "export.txt");
  assert.equal(await readFile(path.join(rig.dir, "export.txt"), "utf8"), body);
});
