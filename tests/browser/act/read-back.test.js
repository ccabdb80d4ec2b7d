// Every write is read back, and `select` chooses the option that was meant.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { refs, startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
const open = (html) => rig.session(server.page(html));
const NUMBERS = `<select id=n aria-label=Guests onchange="report('guests', selectedOptions[0].label)">
  <option value=0>1<option value=1>2<option value=2>3</select>`;
const TOWNS = `<select id=t aria-label=Town onchange="report('town', value)"><option>None
  <optgroup label=Oregon><option value=or>Portland</optgroup><optgroup label=Maine><option value=me>Portland</select>`;

test("a write that a redraw undoes is an error, at once or in a timer", async () => {
  const agent = await rig.session();
  for (const redraw of [
    "w.innerHTML = w.innerHTML",
    "setTimeout(() => { w.innerHTML = w.innerHTML }, 100)",
  ]) {
    await agent(
      "navigate",
      server.page(`<div id=w oninput="${redraw}"><input id=a type=checkbox><input id=b type=checkbox checked>
      <select><option>S<option>M</select><input id=f><div id=e contenteditable oninput="textContent = 'old'">old</div>
      <div role=switch aria-checked=false onclick="${redraw}">Alerts</div></div>`),
    );
    for (const [reason, ...command] of [
      ["state_unchanged", "check", "#a"],
      ["state_unchanged", "uncheck", "#b"],
      ["state_unchanged", "check", "[role=switch]"],
      ["state_unchanged", "select", "select", "--option", "M"],
      ["fill_value_mismatch", "fill", "#f", "--value", "kale"],
      ["fill_value_mismatch", "type", "#f", "--value", "kale"],
      ["fill_value_mismatch", "fill", "#e", "--value", "kale"],
    ]) {
      assert.equal((await agent.fails(reason, ...command)).data.effect_state, "committed");
    }
  }
});

test("a write that a redraw keeps is read back from the control's successor, wherever that is", async () => {
  const agent = await open(`<ul id=list></ul><div id=form></div><script>
    const [done, state] = [new Set(), { size: "S", on: false }];
    function draw() {
      const names = ["Ash", "Birch", "Cedar"].sort((a, b) => done.has(a) - done.has(b));
      list.innerHTML = names.map((it) => \`<li><input type=checkbox aria-label=Done \${done.has(it) ? "checked" : ""}
        onclick="done.add('\${it}'); draw()"> \${it} <i>\${done.has(it) ? "finished" : "open"}</i>\`).join("");
      form.innerHTML = \`<select onchange="state.size = value; draw()"><option>S<option \${state.size === "M" ? "selected" : ""}>M</select>
        <div id=s role=switch aria-checked=\${state.on} onclick="state.on = true; draw()">\${state.on ? "On" : "Off"}</div>\`;
    }
    draw()</script>`);
  for (const command of ["check li:first-child>input", "select select --option M", "check #s"]) {
    assert.equal((await agent.json(...command.split(" "))).read_back, true, command);
  }
});

test("what could not be read back says so, and a neighbour is not read in its place", async () => {
  writeFileSync(path.join(rig.dir, "note.txt"), "kale");
  const agent =
    await open(`<p><input id=gone type=checkbox onclick="this.remove()"><input id=f oninput="this.remove()">
    <select onchange="this.remove()"><option>S<option>M</select>
    <ul id=list onclick="event.preventDefault(); list.querySelector('span').textContent = 'Birch'; list.lastChild.remove()"
      ><li><input type=checkbox><span>Ash</span><li><input type=checkbox><span>Birch</span></ul>
    <input id=kept type=file><input id=emptied type=file onchange="value = ''">`);
  for (const command of [
    "check #gone",
    "fill #f --value x",
    "select select --option M",
    "check li:first-child>input",
    "upload #emptied --file note.txt",
  ]) {
    assert.match(await agent(...command.split(" ")), /^\w+ ok .* \(not read back\)$/m);
  }
  assert.equal((await agent.json("upload", "#kept", "--file", "note.txt")).read_back, true);
});

test("type fails when the field drops keys, and not when they go elsewhere", async () => {
  const agent = await open(`<input id=plain value=Red><input id=short maxlength=2>
    <input id=digits onkeydown="if (!/\\d/.test(event.key)) { out.textContent = 'Digits only'; return false }">
    <input id=chips onkeyup="if (event.key === ',') { out.append(' ' + value); value = '' }">
    <input id=code maxlength=1 oninput="nextSibling.focus()"><input maxlength=1><p id=out>`);
  assert.equal((await agent.json("type", "#plain", "--value", " kale")).read_back, true);
  const short = await agent.fails("fill_value_mismatch", "type", "#short", "--value", "kale");
  assert.match(`${short.message} ${short.hint}`, /holds "ka" .* 2 characters at most/s);
  const digits = await agent.fails("fill_value_mismatch", "type", "#digits", "--value", "kale");
  assert.match(digits.message, /Digits only/);
  assert.equal((await agent.json("type", "#chips", "--value", "ash,oak,")).read_back, false);
  assert.equal((await agent.json("type", "#code", "--value", "48")).read_back, false);
});

test("a choice that the page takes back with a message is an error, but a menu may reset itself", async () => {
  const agent =
    await open(`<select id=size onchange="selectedIndex = 0; out.textContent = 'Sold out'"><option>S<option>M</select>
    <select id=menu onchange="out.textContent = 'Archived'; selectedIndex = 0"><option value="">Actions<option>Archive</select>
    <p id=out>`);
  const error = await agent.fails("state_unchanged", "select", "#size", "--option", "M");
  assert.match(error.message, /holds \["S"\][\s\S]*Sold out/);
  assert.doesNotMatch(error.hint, /person/);
  assert.match(await agent("select", "#menu", "--option", "Archive"), /Archived[\s\S]*went back/);
});

test("--option goes by label, --value warns of a mix-up, and twins are listed", async () => {
  const agent = await open(
    `${NUMBERS}${TOWNS}<select id=m multiple><option value=1>2<option value=2>3<option>4</select>`,
  );
  assert.match(await agent("select", "#n", "--value", "2"), /note: .*labelled "3".*--option "2"/);
  await server.reported("guests", "3");
  assert.doesNotMatch(await agent("select", "#n", "--option", "2"), /note:/);
  await server.reported("guests", "2");
  await agent.fails("option_not_found", "select", "#n", "--option", "0");
  await agent("click", "#n option:nth-child(1)");
  await server.reported("guests", "1");
  const several = await agent.json("select", "#m", "--option", "2", "--option", "4");
  assert.deepEqual(several.selected_values, ["1", "4"]);
  const twins = await agent.fails("ambiguous_option", "select", "#t", "--option", "Portland");
  assert.match(twins.message, /"Oregon > Portland"="or", "Maine > Portland"="me"/);
  assert.equal(twins.data.effect_state, "none");
  await agent("select", "#t", "--option", "Maine > Portland");
  await server.reported("town", "me");
});

test("a listbox that redraws itself is read back, and its twins are listed", async () => {
  const group = (name) => `<div role=group aria-label=${name}><div role=option>Other</div></div>`;
  const agent = await open(`<div role=listbox aria-label=Crop id=box
    onclick="event.target.ariaSelected = event.target.textContent !== 'Leek'; outerHTML = outerHTML">
    <div role=option>Kale</div><div role=option>Leek</div>${group("Fruit")}${group("Roots")}</div>`);
  assert.equal((await agent.json("select", "#box", "--option", "Kale")).read_back, true);
  await agent.fails("state_unchanged", "select", "#box", "--option", "Leek");
  await agent.fails("ambiguous_option", "select", "#box", "--option", "Other");
  await agent("select", "#box", "--option", "Roots > Other");
  const others = refs(await agent("observe")).filter(({ name }) => name === "Other");
  assert.deepEqual(
    others.map(({ line }) => line.includes("[selected]")),
    [false, true],
  );
});

test("a replay chooses the same options", async () => {
  const agent = await rig.session();
  await agent("navigate", server.page(NUMBERS + TOWNS));
  await agent("select", "#n", "--option", "2");
  await agent("select", "#t", "--option", "Maine > Portland");
  await agent("trace", "--out", "options.json");
  await (await rig.session())("replay", "options.json");
  await server.reported("town", () => server.reports("town").length === 2);
  assert.deepEqual(
    [server.reports("guests"), server.reports("town")],
    [
      ["2", "2"],
      ["me", "me"],
    ],
  );
});
