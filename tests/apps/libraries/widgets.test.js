// Widgets that we did not write. Each page reports its library's own state, and that is the judge.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, refs, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

const open = (library, query = "") => rig.session(server.url(`/libraries/${library}.html${query}`));
const named = (role, name) => ["--role", role, "--name", name];

async function submittedOnce(expected) {
  await server.reported("submitted", expected);
  assert.equal(server.reports("submitted").length, 1);
}

test("React: a controlled form takes every kind of field", async () => {
  const agent = await open("react");
  await agent("fill", "--label", "Variety", "--value", "Chard 🌱");
  await agent("fill", "--label", "Notes", "--value", "Sow thinly.\n  Water well.");
  await agent("select", "--label", "Size", "--value", "Large");
  await agent("fill", "--label", "Sown", "--value", "2026-03-14");
  await agent("check", "--label", "Gift");
  await agent("check", "--label", "Gift");
  await agent("check", "--label", "Post");
  await agent("click", ...named("button", "Order"));
  await submittedOnce({
    variety: "Chard 🌱",
    notes: "Sow thinly.\n  Water well.",
    size: "l",
    sown: "2026-03-14",
    gift: true,
    delivery: "post",
  });
});

test("React: a click that crashes the application gives the exception", async () => {
  const agent = await open("react", "?fragile");
  const printed = await agent("click", ...named("button", "Forget the order"));
  assert.match(
    printed,
    /^page error: "Uncaught TypeError: (Cannot read properties of|can.t access .* is) null/m,
  );
  assert.doesNotMatch(printed, /request-help/);
});

test("React: clearing a field and leaving it runs its onBlur", async () => {
  const agent = await open("react");
  await agent("fill", "--label", "Variety", "--value", "");
  assert.match(await agent("press", "Tab"), /Name a variety/);
  await server.reported("touched", true);
});

test("Vue: v-model takes every kind of field, lazy ones too", async () => {
  const agent = await open("vue");
  await agent("fill", "--label", "Variety", "--value", "Chard");
  await agent("fill", "--label", "Notes", "--value", "Sow thinly.");
  await agent("select", "--label", "Size", "--value", "l");
  await agent("check", "--label", "Gift");
  await agent("check", "--label", "Post");
  await agent("fill", "--label", "Packets", "--value", "12");
  await agent("press", "Enter");
  await submittedOnce({
    variety: "Chard",
    notes: "Sow thinly.",
    packets: 12,
    size: "l",
    gift: true,
    delivery: "post",
  });
});

test("MUI: Select by select, and by two clicks", async () => {
  const agent = await open("mui");
  const size = await agent.ref("combobox", /^Size/);
  await agent("select", size, "--value", "Large");
  await server.reported("size", "l");
  await agent("click", findRef(await agent("click", size), "option", "Medium"));
  await server.reported("size", "m");
});

for (const [library, title, keyOf] of [
  ["mui", "MUI: Autocomplete", (label) => label],
  ["react-aria", "React Aria: ComboBox", (label) => label.toLowerCase()],
]) {
  test(`${title} by select, by typing and a click, and by keys`, async () => {
    const agent = await open(library);
    const variety = await agent.ref("combobox", "Variety");
    await agent("select", variety, "--value", "Kale");
    await server.reported("variety", keyOf("Kale"));

    await agent("fill", variety, "--value", "");
    await agent("type", variety, "--value", "chi");
    await agent("click", ...named("option", "Chicory"));
    await server.reported("variety", keyOf("Chicory"));

    await agent("fill", variety, "--value", "cha");
    await agent("press", "ArrowDown");
    await agent("press", "Enter");
    await server.reported("variety", keyOf("Chard"));
  });
}

test("React Aria: a button is pressed once by a click, by Enter and by Space", async () => {
  const agent = await open("react-aria");
  const button = await agent.ref("button", "Add packet");
  await agent("click", button);
  await agent("press", "Enter", "--ref", button);
  await agent("press", "Space", "--ref", button);
  await server.reported("presses", 3);
  assert.deepEqual(server.reports("presses"), [0, 1, 2, 3]);
});

test("Radix: a menu opens on a click, and its submenu on hover", async () => {
  const agent = await open("radix");
  const actions = await agent.ref("button", "Actions");
  await agent("click", findRef(await agent("click", actions), "menuitem", "Harvest"));
  await server.reported("chosen", "Harvest");

  await agent("click", actions);
  await agent("hover", ...named("menuitem", "Move to"));
  await agent("click", ...named("menuitem", "Greenhouse"));
  await server.reported("chosen", "Greenhouse");
  assert.equal(server.reports("chosen").length, 2);
});

test("Radix: a dialog covers the page, closes on Escape and saves its form", async () => {
  const agent = await open("radix");
  const [actions, rename] = [await agent.ref("button", "Actions"), await agent.ref("button", "Rename")];
  await agent("click", rename);
  await server.reported("open", true);
  await agent.fails("element_covered", "click", actions, "--timeout", "2s");
  await agent("press", "Escape");
  await server.reported("open", false);

  const dialog = await agent("click", rename);
  await agent("fill", findRef(dialog, "textbox", "Bed name"), "--value", "South bed");
  await agent("click", findRef(dialog, "button", "Save"));
  await server.reported("name", "South bed");
  await server.reported("open", false);
});

test("Ant Design: a date is typed, then picked from the calendar", async () => {
  const agent = await open("antd");
  const sown = await agent.ref("textbox", /^Sown/);
  await agent("fill", sown, "--value", "2026-03-14");
  await agent("press", "Enter");
  await server.reported("sown", "2026-03-14");
  await agent("click", sown);
  await agent("click", "--by-text", "20");
  await server.reported("sown", "2026-03-20");
});

test("Shoelace: a form in shadow roots validates, then submits", async () => {
  const agent = await open("shoelace");
  const order = await agent.ref("button", "Order");
  assert.equal((await agent.json("click", order)).validation?.length, 1);
  await agent("fill", await agent.ref("textbox", /^Variety/), "--value", "Chard");
  await agent("select", ...named("combobox", "Size"), "--value", "Large");
  await agent("check", ...named("checkbox", "Gift"));
  await agent("uncheck", ...named("switch", "Reminders"));
  await agent("click", order);
  await submittedOnce({ variety: "Chard", size: "l", gift: "yes" });
});

test("IMask: reformatting is reported as such, and a refused value is a mismatch", async () => {
  const agent = await open("imask");
  const phone = await agent.ref("textbox", "Phone");
  assert.equal((await agent.json("fill", phone, "--value", "2025550143")).reformatted, "(202) 555-0143");
  await server.reported("phone", { shown: "(202) 555-0143", digits: "2025550143" });
  await agent.fails("fill_value_mismatch", "fill", phone, "--value", "no digits");

  await agent("fill", phone, "--value", "");
  await agent("type", phone, "--value", "2025550199");
  await server.reported("phone", { shown: "(202) 555-0199", digits: "2025550199" });
});

test("TanStack Virtual: rows that do not exist yet are reached by scrolling", async () => {
  const agent = await open("virtual");
  const list = named("region", "Packets");
  const firstRow = await agent.ref("button", "Packet 1");
  await agent("scroll", ...list, "--direction", "down", "--pages", 3);
  const rows = refs(await agent("observe")).filter((control) => control.role === "button");
  const row = rows[Math.floor(rows.length / 2)];
  const number = Number(row.name.replace("Packet ", ""));
  assert.ok(number > 20 && number < 45, row.name);
  await agent("click", row.ref);
  await server.reported("picked", number);

  await agent("scroll", ...list, "--direction", "bottom");
  await agent("click", ...named("button", "Packet 10000"));
  await server.reported("picked", 10_000);
  await agent.fails("ref_not_found", "click", firstRow);
});

for (const [title, ...page] of [
  ["SortableJS, by HTML5 drag and drop", "sortable"],
  ["SortableJS, by pointer", "sortable", "?fallback"],
  ["dnd-kit, with its 8 px threshold", "dnd-kit"],
]) {
  test(`${title}: a row is dragged onto another, and by an offset`, async () => {
    const agent = await open(...page);
    const row = (name) =>
      until(async () => refs(await agent("observe")).find((control) => control.name === name)?.ref);
    await agent("drag", await row("Sow"), await row("Weed"));
    await server.reported("order", ["Water", "Weed", "Sow", "Harvest"]);
    await agent("drag", await row("Harvest"), "--delta-x", 0, "--delta-y", -55);
    await server.reported("order", ["Water", "Weed", "Harvest", "Sow"]);
  });
}

test("dnd-kit: a row is moved with the keyboard", async () => {
  const agent = await open("dnd-kit");
  await agent("focus", ...named("button", "Sow"));
  for (const key of ["Space", "ArrowDown", "Space"]) await agent("press", key);
  await server.reported("order", ["Water", "Sow", "Weed", "Harvest"]);
});
