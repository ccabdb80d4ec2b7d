// fill, select and check: the field holds what was asked, or the command fails.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import test from "node:test";
import { findRef, STRICT_CSP, startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
const open = (html) =>
  rig.session(
    server.page(
      `${html}<script>addEventListener("change", ({ target }) => report(target.id, target.value))</script>`,
    ),
  );

const VALUES = {
  text: "Nörd 🌱  <b>",
  email: "a@b.test",
  url: "https://a.test/?q=1",
  tel: "+44 20 7946 0000",
  search: "kale",
  password: "hunter2",
  number: "-12.5",
  date: "2026-03-14",
  time: "09:30",
  "datetime-local": "2026-03-14T09:30",
  month: "2026-03",
  week: "2026-W11",
  color: "#33aa55",
  range: "70",
};

test("every input type is filled, with one change each, and keeps focus", async () => {
  const inputs = Object.keys(VALUES).map((type) => `<input id=${type} type=${type} value=7>`);
  const agent = await open(inputs.join(""));
  for (const [type, value] of Object.entries(VALUES)) {
    const result = await agent("fill", `#${type}`, `--value=${value}`);
    assert.doesNotMatch(result, /hunter2|nothing changed|reformatted/);
    await server.reported(type, value);
  }
  assert.equal((await agent.json("blur", "#range")).was_focused, true);
  for (const [type, value] of Object.entries(VALUES)) assert.deepEqual(server.reports(type), [value]);
});

test("a value that the field cannot hold is refused before the old one is lost", async () => {
  const agent = await open(`<input id=date type=date value=2026-01-01><input id=n type=number value=1>
    <input id=r type=range><input id=line value=old><input id=short maxlength=3 value=old>
    <input id=fixed readonly><input id=off disabled><button>B</button>`);
  for (const [reason, target, value] of [
    ["fill_value_mismatch", "#date", "14/03/2026"],
    ["fill_value_mismatch", "#n", "many"],
    ["fill_value_mismatch", "#r", "500"],
    ["fill_value_mismatch", "#line", "two\nlines"],
    ["fill_value_mismatch", "#short", "abcdef"],
    ["target_not_fillable", "#fixed", "x"],
    ["target_not_fillable", "button", "x"],
    ["element_disabled", "#off", "x"],
  ]) {
    const error = await agent.fails(reason, "fill", target, "--value", value, "--timeout", "1s");
    assert.equal(error.data.effect_state, "none", target);
  }
});

test("a value that the page takes back, at once or later, is a mismatch", async () => {
  const agent = await open(`<input id=now oninput="this.value = 'old'">
    <textarea id=later oninput="setTimeout(() => { this.value = 'old' }, 300)"></textarea>
    <div id=rich contenteditable oninput="setTimeout(() => { this.textContent = 'old' }, 300)"></div>
    <p><input id=redrawn oninput="this.parentNode.innerHTML = '<input id=redrawn value=old>'"></p>
    <select id=s onchange="this.value = 'a'"><option>a<option>b</select>`);
  for (const target of ["#now", "#later", "#rich", "#redrawn"]) {
    const error = await agent.fails("fill_value_mismatch", "fill", target, "--value", "new");
    assert.match(error.message, /holds "old", not "new"/);
    assert.equal(error.data.effect_state, "committed");
  }
  await agent.fails("state_unchanged", "select", "#s", "--value", "b");
});

test("a mask's reformatting is reported as such", async () => {
  const agent = await open(
    `<input id=card oninput="this.value = this.value.replace(/(\\d{4})(?=\\d)/g, '$1 ')">`,
  );
  assert.equal((await agent.json("fill", "#card", "--value", "42424242")).reformatted, "4242 4242");
});

test("text comes from a file or standard input, and can be appended", async () => {
  const agent = await open("<textarea id=a>old</textarea><input id=b type=email value=a@b>");
  const long = "  indented é\n".repeat(5000);
  await writeFile(`${rig.dir}/value.txt`, long);
  assert.equal((await agent.json("fill", "#a", "--value-file", "value.txt")).value_length, long.length);
  await agent.with({ input: "piped" })("fill", "#a", "--value-file", "-");
  await agent("fill", "#a", "--value", " on", "--no-clear");
  await server.reported("a", "piped on");
  await agent("fill", "#b", "--value", ".test", "--no-clear");
  await server.reported("b", "a@b.test");
});

test("a plain editable box and a frame's field are filled under a strict CSP", async () => {
  const frame = server.otherSite(server.page("<label>Card <input></label>", { headers: STRICT_CSP }));
  const agent = await open(`<div id=a contenteditable>old <b>text</b></div><iframe src="${frame}"></iframe>`);
  const text = "one\n\n    two  spaces";
  assert.equal((await agent.json("fill", "#a", "--value", text)).value_length, text.length);
  assert.match(await agent("fill", "--label", "Card", "--value", "42"), /textbox "Card".*="42"/);
});

test("select takes values or labels, and lists the options when there is no such one", async () => {
  const agent =
    await open(`<select id=s><option value=s>Small<option value=l>Large<option disabled>Huge</select>
    <select id=m multiple><option selected>a<option>b<option>c</select><button>B</button>`);
  assert.deepEqual((await agent.json("select", "#s", "--value", "Large")).selected_values, ["l"]);
  await agent("select", "#s", "--value", "s");
  await server.reported("s", "s");
  assert.deepEqual((await agent.json("select", "#m", "--value", "b", "--value", "c")).selected_labels, [
    "b",
    "c",
  ]);
  assert.match(
    (await agent.fails("option_not_found", "select", "#s", "--value", "Tiny")).message,
    /"Small"="s"/,
  );
  await agent.fails("element_disabled", "select", "#s", "--value", "Huge");
  await agent.fails("single_select_value_count", "select", "#s", "--value", "s", "--value", "l");
  await agent.fails("target_not_select", "select", "button", "--value", "s");
});

/** Its list is drawn afresh on every focus and input, and holds the first two matches. */
const combobox = (
  onPick,
) => `<input id=c role=combobox aria-label=Variety aria-controls=list aria-expanded=false>
  <ul id=list role=listbox></ul><button>Elsewhere</button><script>
  const show = (names) => {
    list.innerHTML = names.map((name) => "<li role=option>" + name).join("");
    c.ariaExpanded = names.length > 0;
  };
  c.onfocus = c.oninput = () =>
    setTimeout(show, 100, ["Chard", "Chicory", "Kale"].filter((it) => it.includes(c.value)).slice(0, 2));
  list.onclick = ({ target }) => { ${onPick}; show([]); };
</script>`;

test("select drives an ARIA combobox, typing when the option is not listed", async () => {
  const agent = await open(combobox("report('picked', c.value = target.textContent)"));
  await agent("select", "#c", "--value", "Kale");
  await server.reported("picked", "Kale");
  await agent.fails("option_not_found", "select", "#c", "--value", "Leek");
});

test("select fails when a combobox closes without showing the choice", async () => {
  const agent = await open(combobox(""));
  const { message } = await agent.fails("state_unchanged", "select", "#c", "--value", "Chard");
  assert.match(message, /does not show "Chard"/);
});

test("an option that was drawn again in another list fails with its fresh ref", async () => {
  const agent = await open(combobox("report('picked', target.textContent)"));
  const stale = findRef(await agent("click", "#c"), "option", "Chicory");
  await agent("type", "--value", "Chi");
  await agent("click", (await agent.fails("ref_not_found", "click", stale)).data.successor);
  await server.reported("picked", "Chicory");
});

test("check and uncheck click only when they must, and fail when the page refuses", async () => {
  const agent = await open(`<body onclick="report('clicks', event.target.id)"><input id=a type=checkbox>
    <div id=s role=switch aria-checked=true onclick="this.ariaChecked = this.ariaChecked !== 'true'">Alerts</div>
    <input id=r type=radio checked><input id=stuck type=checkbox onclick="return false"><input id=t>`);
  for (const command of ["check", "check", "uncheck", "uncheck"]) await agent(command, "#a");
  for (const command of ["check", "uncheck"]) await agent(command, "#s");
  await agent.fails("target_not_checkable", "uncheck", "#r");
  await agent.fails("target_not_checkable", "check", "#t");
  await agent.fails("state_unchanged", "check", "#stuck");
  await server.reported("clicks", "stuck");
  assert.deepEqual(server.reports("clicks"), ["a", "a", "s", "stuck"]);
});
