// What a page does to the builtins of its own world changes no result.

import assert from "node:assert/strict";
import test from "node:test";
import { isFirefox, startRig } from "../../support/index.js";
import { reads } from "../../support/person/panel.js";

const rig = await startRig({ covered: true });
const { person, server } = rig;

const TAMPERINGS = {
  "toJSON on every array, object and date": `
    for (const { prototype } of [Array, Object, String, Date]) prototype.toJSON = () => "tampered";
    Object.prototype.extra = Object.prototype.get = 1;`,
  "builtins that throw": `
    const broken = function () { throw "tampered"; };
    const owners = [JSON, Reflect, Math, Object, Array, Promise, Date, Number];
    for (const type of [Array, String, Map, Set, WeakMap, Promise, RegExp, Function]) owners.push(type.prototype);
    const members = owners.flatMap((owner) =>
      Object.entries(Object.getOwnPropertyDescriptors(owner))
        .filter(([name, { value }]) => typeof value === "function" && name !== "constructor")
        .map(([name]) => [owner, name]));
    for (const [owner, name] of members) owner[name] = broken;
    for (const name of ["JSON", "Promise", "Map", "Set", "Proxy", "Symbol", "String", "Error", "Event", "CustomEvent",
      "dispatchEvent", "addEventListener", "queueMicrotask", "performance", "navigation", "eval"]) window[name] = broken;
    EventTarget.prototype.dispatchEvent = EventTarget.prototype.addEventListener = broken;`,
  "names that hide the document's and a form's properties": `
    const names = "hidden body documentElement createEvent createElement querySelectorAll getAnimations readyState"
      + " addEventListener dispatchEvent scrollingElement parentElement assignedSlot nodeType outerHTML shadowRoot";
    for (const name of names.split(" "))
      write("<img alt='' name=" + name + "><input type=hidden form=order name=" + name + ">");`,
};

/** It reports by pictures, which need no builtin. */
const pageWith = (tampering) =>
  server.page(`<form id=order><button type=button onclick="save(this)">Save</button></form><p id=state></p><p id=lendtabProbe></p><script>
    const write = document.write.bind(document);
    function save(button) {
      new Image().src = "/answered?" + confirm("Sure?") + "," + prompt("Name?");
      console.warn("saving %s", "now", [1, { a: [2] }]);
      button.scrollIntoView();
      setTimeout(async () => {
        state.textContent = await (await fetch("/save", { method: "POST", body: "order=7" })).text();
        null.total;
      }, 100);
    }
    { ${tampering} }
  </script>`);
server.route("/save", (_, response) => setTimeout(() => response.end("Stored"), 150));
server.route("/answered", (_, response) => response.writeHead(204).end());

async function givesTrueResults(agent) {
  const value = async (code) => (await agent.json("evaluate", code)).value;
  assert.deepEqual(await value(`({ list: [1, "a", [null]], at: new Date(0), own: { toJSON: () => 5 } })`), {
    list: [1, "a", [null]],
    at: "1970-01-01T00:00:00.000Z",
    own: 5,
  });
  assert.deepEqual(await value("const two = await 2; [two]"), [2]);
  assert.match(await value("order"), /^<form id="order">/);
  assert.match(
    (await agent.run("evaluate", "null.x", "--json")).stdout,
    /TypeError: (Cannot read|can't access)/,
  );

  await agent("network", "--bodies");
  const clicked = await agent.json(
    "click",
    "--by-text",
    "Save",
    "--dialog",
    "accept",
    "--dialog-text",
    "Ada",
  );
  assert.ok(server.requests.some(({ url }) => url === "/answered?true,Ada"));
  assert.deepEqual(
    clicked.dialogs.map((it) => it.handled),
    ["accepted", "accepted"],
  );
  assert.match(clicked.changes, /Stored/);
  assert.match(await agent("console"), /saving now \[1,\{"a":\[2\]\}\]\n.*Uncaught \(in promise\) TypeError/);
  assert.match(await agent("network", "--bodies"), /request: "order=7"\n {2}response: "Stored"/);
  assert.equal(await value("window.length"), 0);
}

for (const [kind, tampering] of Object.entries(TAMPERINGS)) {
  test(`${kind}: in the session's own tab`, async () => {
    await givesTrueResults(await rig.session(pageWith(tampering)));
  });

  test(`${kind}: in a tab that is lent afterwards`, async () => {
    const tab = await person.openTab(pageWith(tampering));
    const agent = await rig.session();
    const call = agent.start("tab", "borrow", tab.id, "--scripts", "--reason", agent.id);
    await person.review(call);
    await reads(person, agent.id);
    await person.press("alt+s");
    await person.allow(call);
    await call.json();
    await givesTrueResults(agent);
  });
}

test("a lent page whose JSON cannot be had back is not answered for in silence", async () => {
  const html = `<button onclick="this.textContent = confirm('Sure?')">Save</button><script>JSON = null</script>`;
  const headers = { "content-security-policy": "sandbox allow-scripts allow-modals" };
  const tab = await person.openTab(server.page(html, { headers }));
  const agent = await rig.session();
  await agent.borrow(tab.id);
  const click = ["click", "button", "--dialog", "accept"];
  // Chrome dismisses the dialog of a window without focus, and Firefox leaves it open.
  if (isFirefox) await agent.fails("page_unresponsive", ...click, "--timeout", "10s");
  else assert.match(await agent(...click), /keeps Lendtab from .*answering its dialogs, until `bsk reload`/);
  await agent("reload");
  assert.match(await agent(...click), /button "true"/);
});
