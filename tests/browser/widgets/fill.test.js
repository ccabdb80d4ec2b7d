// fill on the controls that a page builds itself: sliders, chip fields and click-to-edit fields.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const open = (html) => rig.session(server.page(html));

/** A `role=slider` from 0 to `max`, which reports its value when a key or the pointer is let go. */
const slider = (id, { max = 100, step = 5, keys = true, names = null } = {}) => `
  <div style="position:relative;width:300px;height:20px;margin:30px;background:#ccc">
    <div id=${id} role=slider ${keys ? "tabindex=0" : ""} aria-label=${id} aria-valuemin=0 aria-valuemax=${max}
      style="position:absolute;width:20px;height:20px;margin-left:-10px;background:green"></div></div>
  <script>{
    const [thumb, names] = [${id}, ${JSON.stringify(names)}];
    let [value, held] = [0, false];
    const set = (to) => {
      value = Math.min(Math.max(Math.round(to / ${step}) * ${step}, 0), ${max});
      Object.assign(thumb, { ariaValueNow: value, ariaValueText: names?.[value] ?? null });
      thumb.style.left = (value / ${max}) * 100 + "%";
    };
    set(${step});
    thumb.onkeydown = ({ key }) => set(value + ({ ArrowRight: ${step}, ArrowLeft: -${step} }[key] ?? 0));
    thumb.onkeyup = () => report("${id}", value);
    thumb.onpointerdown = () => { held = true };
    addEventListener("pointermove", ({ x }) => held && set((x - thumb.parentNode.offsetLeft) / 300 * ${max}));
    addEventListener("pointerup", () => { if (held) report("${id}", value); held = false });
  }</script>`;

test("a slider is set by keys, by its thumb, or by the words that it shows", async () => {
  const agent = await open(
    slider("near") +
      slider("far", { max: 3000, step: 1 }) +
      slider("mouse", { keys: false }) +
      slider("size", { max: 2, step: 1, names: ["Small", "Medium", "Large"] }),
  );
  for (const [name, value, held] of [
    ["near", "20", 20],
    ["far", "2717", 2717],
    ["mouse", "65", 65],
    ["size", "Small", 0],
  ]) {
    assert.equal((await agent.json("fill", "--label", name, "--value", value)).read_back, true);
    await server.reported(name, held);
  }
});

test("a value that a slider cannot reach leaves it where it was, and the error says what it takes", async () => {
  const agent = await open(slider("bed") + slider("size", { max: 2, step: 1, names: ["S", "M", "L"] }));
  const between = await agent.fails("fill_value_mismatch", "fill", "#bed", "--value", "22");
  assert.match(between.message, /cannot hold "22", and is left as it was/);
  assert.equal(between.hint, 'The nearest that it takes are "20" and "25".');
  await server.reported("bed", 5);
  assert.equal(
    (await agent.fails("fill_value_mismatch", "fill", "#bed", "--value", "500")).data.effect_state,
    "none",
  );
  assert.equal(
    (await agent.fails("fill_value_mismatch", "fill", "#size", "--value", "XL")).hint,
    'It takes "S", "M", "L".',
  );
  await server.reported("size", 1);
  await agent("evaluate", "bed.onkeyup = () => setTimeout(() => { bed.ariaValueNow = 5 }, 200); 0");
  assert.match(
    (await agent.fails("state_unchanged", "fill", "#bed", "--value", "10")).message,
    /went back to "5"/,
  );
});

test("a range input under its own thumb is set, and a key is let go on it, but not under a veil", async () => {
  const agent = await open(`<div style="position:relative;width:300px;height:8px;margin:30px;background:#ccc">
    <div style="position:absolute;width:16px;height:16px;background:green">
      <div style="position:absolute;width:1px;height:1px;margin:-1px;overflow:hidden;clip-path:inset(50%)">
        <input type=range aria-label=Packets max=500 value=3 onkeyup="report('packets', this.value)"></div></div></div>
    <div id=veil hidden style="position:fixed;inset:0;background:#0008"></div>`);
  assert.doesNotMatch(await agent("observe"), /unseen/);
  await agent("fill", "--label", "Packets", "--value", "321");
  await server.reported("packets", "321");
  await agent("evaluate", "veil.hidden = false");
  await agent.fails("element_covered", "fill", "--label", "Packets", "--value", "5", "--timeout", "1s");
});

const CHIPS = `<div><input id=split oninput="const all = this.value.split(','); this.value = all.pop(); all.forEach((it) => add(this, it))"></div>
  <div><input id=keyed onkeydown="if (event.key === ',') { add(this, this.value); this.value = ''; return false }"></div>
  <div><input id=plain onchange="report('plain', this.value)"></div>
  <div><input id=strict oninput="said.innerHTML = '<b>' + this.value + '</b> is not allowed'; this.value = ''"><p id=said></div>
  <script>
    const chips = { split: [], keyed: [] };
    function add(field, text) {
      if (text === "weed" || chips[field.id].includes(text)) return;
      field.insertAdjacentHTML("beforebegin", "<span>" + text + " <button>×</button></span>");
      report(field.id, (chips[field.id] = [...chips[field.id], text]));
    }
  </script>`;

test("a field that makes chips succeeds with them", async () => {
  const agent = await open(CHIPS);
  assert.match(await agent("fill", "#split", "--value", "ash,red oak,"), /^chips: "ash", "red oak"$/m);
  assert.deepEqual((await agent.json("fill", "#split", "--value", "ash,elm")).chips, ["ash", "elm"]);
  await server.reported("split", ["ash", "red oak", "elm"]);
  assert.deepEqual((await agent.json("fill", "#keyed", "--value", "fir,yew,")).chips, ["fir", "yew"]);
  await server.reported("keyed", ["fir", "yew"]);
  assert.equal((await agent.json("fill", "#plain", "--value", "a,,b,")).chips, undefined);
  await server.reported("plain", "a,,b,");
});

test("an item that became no chip is named, and a complaint is no chip", async () => {
  const agent = await open(CHIPS);
  const { message } = await agent.fails("fill_value_mismatch", "fill", "#split", "--value", "ash,weed,");
  assert.match(message, /chips for "ash", but none for "weed"/);
  await agent.fails("fill_value_mismatch", "fill", "#strict", "--value", "ash");
});

test("a field that adds its text to a list and empties itself succeeds, once", async () => {
  const agent =
    await open(`<header><input onchange="tasks.innerHTML += '<li><label>' + this.value; this.value = ''"></header>
    <ul id=tasks></ul>`);
  assert.match(
    await agent("fill", "input", "--value", "Sow kale, then leeks"),
    /taken the text as a new entry/,
  );
  assert.equal(await agent.json("evaluate", "tasks.children.length").then(({ value }) => value), 1);
});

const LOCKED = `<input id=locked readonly value=old onclick="this.readOnly = false">
  <input id=twice readonly ondblclick="this.readOnly = false">
  <input id=deaf onbeforeinput="return !!this.awake" onclick="this.awake = true">
  <script>oninput = ({ target }) => report(target.id, target.value)</script>`;

test("an input that takes text only after a click is filled, or typed in", async () => {
  for (const [command, kept] of [
    ["fill", ""],
    ["type", "old"],
  ]) {
    const agent = await open(LOCKED);
    for (const id of ["locked", "twice", "deaf"]) {
      await agent(command, `#${id}`, "--value", command);
      await server.reported(id, (id === "locked" ? kept : "") + command);
    }
  }
});

const SHEET = `<form onsubmit="report('submitted'); return false"><input aria-label=Other>
  <table role=grid><tr><td id=name ondblclick="edit(this)">Kale<td id=price ondblclick="edit(this, (it) => '$' + Number(it).toFixed(2))">$1.00
    <td id=stubborn ondblclick="edit(this, () => 'Fixed')">Fixed<td id=keyed tabindex=-1 onkeydown="event.key === 'F2' && edit(this)">Leek
    <td id=sum>Sum<td id=bin><button type=button onclick="report('deleted')">Delete</button></table>
  <p><span id=heading onclick="edit(this)">Spring beds</span>
  <p><span id=add onclick="report('added'); this.append('!')">Add one</span>
  <p><span id=wipe onclick="report('deleted')">Delete all</span> <label id=terms for=box>Terms</label>
  <input id=box type=checkbox onclick="report('deleted')"></form>
  <script>function edit(box, format = String) {
    if (box.firstElementChild) return;
    const field = Object.assign(document.createElement("input"), { value: box.textContent });
    field.onkeydown = ({ key }) => { if (key === "Enter") report(box.id, (box.textContent = format(field.value))) };
    box.replaceChildren(field);
    setTimeout(() => field.focus(), 30);
  }</script>`;

test("a cell or a title is opened, written, closed and read back, and its form is not sent", async () => {
  const agent = await open(SHEET);
  for (const id of ["name", "keyed", "heading"]) {
    assert.equal((await agent.json("fill", `#${id}`, "--value", "Chard")).read_back, true);
    await server.reported(id, "Chard");
  }
  assert.equal((await agent.json("fill", "#price", "--value", "42")).reformatted, "$42.00");
  await agent("fill", "#name", "--value", " seed", "--no-clear");
  await server.reported("name", "Chard seed");
  const { message } = await agent.fails("fill_value_mismatch", "fill", "#stubborn", "--value", "Loose");
  assert.match(message, /holds "Fixed", not "Loose"/);
  assert.deepEqual(server.reports("submitted"), []);
});

test("looking for an editor presses no button, and repeats no click that did something", async () => {
  const agent = await open(SHEET);
  const refused = (target) => agent.fails("target_not_fillable", "fill", target, "--value", "x");
  assert.match((await refused("#sum")).message, /clicking it opened no field/);
  for (const id of ["#bin", "#wipe", "#terms"]) assert.equal((await refused(id)).data.effect_state, "none");
  assert.equal((await refused("#add")).data.effect_state, "committed");
  await server.reported("added");
  assert.deepEqual([server.reports("added").length, server.reports("deleted")], [1, []]);
});
