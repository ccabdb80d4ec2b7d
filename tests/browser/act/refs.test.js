// A ref is the control that the agent saw, and a result names what it hit.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, refs, startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
const open = (html) => rig.session(server.page(html));
const inRow = (text, row) => refs(text.slice(text.indexOf(`"${row}"`)))[0].ref;

/** A list that keeps its elements and changes their text, as one keyed by index does. */
const recycled = (box, item) => `${box}<script>
  let names = ["Ash", "Birch", "Cedar"];
  list.innerHTML = names.map(() => \`${item}\`).join("");
  function draw() {
    [...list.children].forEach((row, at) => {
      if (at >= names.length) return row.remove();
      row.querySelector("span").textContent = names[at];
      row.querySelector("button").onclick = () => { report("deleted", names.splice(at, 1)[0]); draw() };
    });
  }
  draw()</script>`;
const LISTS = [
  recycled("<table><tbody id=list></table>", "<tr><td><span></span><td><button>Delete</button>"),
  recycled("<ul id=list></ul>", "<li><span></span> <button>Delete</button>"),
  recycled("<div id=list></div>", "<div><span></span><div><button>Delete</button></div></div>"),
];

test("a renamed control is refused with both names until it has been shown, and the hint's ref works", async () => {
  const button = (id, name) =>
    `<button id=${id} onclick="report('deleted', textContent)">Delete ${name}</button>`;
  const agent = await open(`${button("a", "Ash")}${button("b", "Birch")}<p id=p>Drop here</p>`);
  const first = await agent.ref("button", "Delete Ash");
  await agent("evaluate", "[a.textContent, b.textContent] = [b.textContent, a.textContent]");
  // These capture the page, and show none of its refs.
  await agent("wait", "--text", "Birch");
  await agent("read");
  await agent("hover", "#p");
  let error;
  for (const command of [["click"], ["focus"], ["press", "Enter"], ["drag", "#p"], ["click"]]) {
    error = await agent.fails("ref_changed", ...command, first);
    assert.match(error.message, /was button "Delete Ash", and is now button "Delete Birch"/);
    assert.equal(error.data.effect_state, "none");
  }
  await agent("click", error.data.successor);
  await server.reported("deleted", "Delete Ash");
  await agent("find", "Birch");
  await agent("click", first);
  await server.reported("deleted", "Delete Birch");
  assert.equal(server.reports("deleted").length, 2);
});

test("a button whose row now shows another record is refused, down to the last row", async () => {
  const agent = await rig.session();
  for (const list of LISTS) {
    await agent("navigate", server.page(list));
    const seen = await agent("observe");
    await agent("evaluate", "names.reverse(); draw()");
    const error = await agent.fails("ref_changed", "click", inRow(seen, "Ash"));
    assert.match(error.message, /"Ash \| Delete", and is now .*"Cedar \| Delete"/);
    await agent("click", inRow(seen, "Birch"));
    await server.reported("deleted", "Birch");
    const cedar = inRow(await agent("observe"), "Cedar");
    await agent("evaluate", "names.shift(); draw()");
    await agent.fails("ref_changed", "click", cedar);
  }
  assert.ok(!server.reports("deleted").includes("Ash"));
});

test("a counter or a clock may move, but not an id or an amount", async () => {
  const row = (id, amount) => `<tr><td>Invoice<td>${id}<td>$${amount}<td>2 min ago<td><button>Pay</button>`;
  const page = server.page(`<button>Inbox (3)</button><a href=/mail onclick="return false">Mail <b>3</b></a>
    <button>Delete invoice 17</button><button>Book 10:30</button><button>Book 12:00</button>
    <table>${row(21, 40)}${row(22, 55)}</table><script>
    function reword(old, now) {
      const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) if (texts.currentNode.data === old) return (texts.currentNode.data = now);
    }</script>`);
  const agent = await rig.session();
  for (const [role, name, old, now, isSame] of [
    ["button", /Inbox/, "Inbox (3)", "Inbox (4)", true],
    ["link", /Mail/, "3", "4", true],
    ["button", "Pay", "2 min ago", "3 min ago", true],
    ["button", /invoice/, "Delete invoice 17", "Delete invoice 18", false],
    ["button", /Book/, "Book 10:30", "Book 11:00", false],
    ["button", "Pay", "21", "23", false],
    ["button", "Pay", "$40", "$90", false],
  ]) {
    await agent("navigate", page);
    const ref = await agent.ref(role, name);
    await agent("evaluate", `reword("${old}", "${now}")`);
    await (isSame ? agent("focus", ref) : agent.fails("ref_changed", "focus", ref));
  }
});

test("a ref that changes while it is waited for is refused", async () => {
  const lift = server.held();
  const agent = await open(`<button id=b onclick="report('clicked')">Delete Ash</button>
    <div id=veil style="position:fixed;inset:0"></div><div style="height:3000px"></div><script>
    fetch("${lift.url}").then(() => { b.textContent = "Delete Birch"; veil.remove() })</script>`);
  const ref = findRef(await agent("snapshot"), "button", "Delete Ash");
  await agent(
    "evaluate",
    "scrollTo(0, 2000); onscroll = () => scrollY < 1000 && setTimeout(report, 200, 'aimed')",
  );
  const click = agent.start("click", ref, "--timeout", "20s");
  await server.reported("aimed");
  lift.release();
  await click.fails("ref_changed");
  assert.deepEqual(server.reports("clicked"), []);
});

test("toggles, steppers and the fields of one row go on working, in a batch too", async () => {
  const row = (name) =>
    `<tr><td>${name}<td><input aria-label=Count oninput="parentNode.nextSibling.textContent = '$' + value * 2"><td>$0<td><input aria-label=Note><td><button onclick="parentNode.nextSibling.textContent = 'Saved'; report('saved', '${name}')">Save</button><td>Draft`;
  const stepper = (name) =>
    `<li>${name}: 0<button onclick="previousSibling.data = '${name}: ' + ++value">More</button>`;
  const agent =
    await open(`<button onclick="textContent = textContent === 'Play' ? 'Pause' : 'Play'">Play</button>
    <table>${row("Kale")}${row("Leek")}</table><ul>${stepper("Pots")}${stepper("Trays")}</ul>`);
  const [play, count, note, save, , , , more] = refs(await agent("observe")).map(({ ref }) => ref);
  const steps = (number) => [
    ["click", play],
    ["click", play],
    ["fill", count, "--value", `${number}`],
    ["fill", note, "--value", `Bed${number}`],
    ["click", save],
    ["fill", count, "--value", `${number + 1}`],
    ["click", more],
    ["click", more],
  ];
  for (const step of steps(3)) await agent(...step);
  await agent("batch", ...steps(5).flatMap((step) => ["--step", step.join(" ")]));
  await server.reported("saved", () => server.reports("saved").length === 2);
});

test("what an earlier step of a batch printed has not been seen", async () => {
  const agent = await open(recycled("<div id=list></div>", "<p><button>Delete <span></span></button>"));
  const seen = await agent("observe");
  const [ash, birch] = ["Ash", "Birch"].map((name) => findRef(seen, "button", `Delete ${name}`));
  const { stdout, code } = await agent.run("batch", "--step", `click ${ash}`, "--step", `click ${birch}`);
  assert.match(
    stdout,
    /^1: click ok .* hit=button "Delete Ash"\n[\s\S]*was button "Delete Birch", and is now/,
  );
  assert.equal(code, 1);
  await agent("click", birch);
  await server.reported("deleted", "Cedar");
  assert.deepEqual(server.reports("deleted"), ["Ash", "Cedar"]);
});

test("a result names what was hit, however that was found", async () => {
  const agent = await open(`<title>Mail</title><body style="margin:0">
    <button id=b style="width:200px;height:50px"><b>Send</b></button><p style="margin:0;height:50px">Plain words</p>
    <div onclick="" style="cursor:pointer"><span>Robin</span> <span>23 unread messages</span></div>
    <input aria-label=Subject><iframe srcdoc="<input aria-label=Inner>"></iframe>`);
  for (const [command, expected] of [
    [["press", "Escape"], 'page "Mail"'],
    [["click", "--by-text", "Unread"], 'clickable "Robin 23 unread messages"'],
    [["click", "#b b"], 'button "Send"'],
    [["click", "--x", "100", "--y", "25"], 'button "Send"'],
    [["hover", "--x", "20", "--y", "60"], 'paragraph "Plain words"'],
    [["focus", "--label", "Subject"], 'textbox "Subject"'],
    [["type", "--value", "Hi"], 'textbox "Subject"'],
    [["press", "Tab"], 'textbox "Subject"'],
    [["press", "a"], 'textbox "Inner"'],
  ]) {
    const [line] = (await agent(...command)).split("\n");
    assert.equal(line.replace(/.* hit=(@e\d+ )?/, ""), expected, line);
  }
  const { hit, onto, used_ref } = await agent.json("drag", "#b", "p");
  assert.deepEqual([hit, onto.name], [{ ref: used_ref, role: "button", name: "Send" }, "Plain words"]);
});

test("a list that is reordered is printed in its new order", async () => {
  const names = ["Ash", "Birch", "Cedar", "Damson"];
  const lists = [
    `<ul id=list>${names.map((name) => `<li>${name}`).join("")}</ul>`,
    `<div id=list>${names.map((name) => `<button>${name}</button>`).join("")}</div>`,
    `<table><tbody id=list>${names.map((name) => `<tr><td>${name}<td><button>Delete</button>`).join("")}</table>`,
  ];
  const agent = await rig.session();
  for (const list of lists) {
    await agent(
      "navigate",
      server.page(`<h1>Trees</h1>${list}<a href=# id=last onclick="list.append(list.firstChild); return false">Last</a>
      <a href=# id=swap onclick="list.prepend(list.children[1]); list.innerHTML += ''; return false">Swap</a>`),
    );
    for (const [link, order] of [
      ["#last", "Birch Cedar Damson Ash"],
      ["#swap", "Cedar Birch Damson Ash"],
    ]) {
      const { changes } = await agent.json("click", link);
      const printed = changes.replace(/^-.*|\[ctx: \w+\]/gm, "").match(/Ash|Birch|Cedar|Damson/g);
      assert.equal(printed.join(" "), order, changes);
    }
  }
});

const FOLDERS = ["Inbox", "Sent", "Drafts"];
/** An application that draws `view` into `root` again after each click. */
const redrawing = (view, root = "app") => `<div id=app></div><p id=out></p><script>
  const root = ${root};
  let open = "Inbox";
  const folders = ${JSON.stringify(FOLDERS)}.map((name) => "<button>" + name + "</button>").join("");
  const draw = () => { root.innerHTML = ${view} };
  root.addEventListener("click", ({ target }) => {
    report("clicked", (open = target.textContent));
    out.textContent = "Opened " + open;
    draw();
  });
  draw()</script>`;

test("a control that is redrawn as its twin keeps its ref, and is no change", async () => {
  const agent = await rig.session();
  for (const html of [
    redrawing("folders"),
    redrawing("'<nav>' + folders + '</nav><main><h1>' + open + '</h1></main>'"),
    redrawing("'<aside><a href=#>Unread <b>' + open.length + '</b></a>' + folders + '</aside>' + open"),
    redrawing("folders", "app.attachShadow({ mode: 'closed' })"),
    `<iframe src="${server.otherSite(server.page(redrawing("folders")))}"></iframe>`,
  ]) {
    await agent("navigate", server.page(html));
    const seen = await agent("observe");
    for (const name of FOLDERS.toReversed()) {
      const { changes } = await agent.json("click", findRef(seen, "button", name));
      await server.reported("clicked", name);
      assert.ok(changes.includes(`Opened ${name}`) && !changes.includes("button"), changes);
    }
  }
});

test("a ref outlasts redraws between commands, and one as the pointer arrives", async () => {
  const agent = await open(redrawing("folders"));
  const sent = await agent.ref("button", "Sent");
  await agent("evaluate", "draw(); draw(); app.addEventListener('pointerover', draw, { once: true })");
  await agent("click", sent);
  await server.reported("clicked", "Sent");
  assert.equal(await agent.ref("button", "Sent"), sent);
});

test("the fields of a form that is redrawn as it is filled keep their refs", async () => {
  const agent = await open(`<div id=app></div><script>
    const values = { Name: "", Town: "" };
    const save = () => report("saved", values);
    const field = (name) => \`<input aria-label=\${name} value="\${values[name]}" oninput="values.\${name} = value; draw()">\`;
    const draw = () => { app.innerHTML = field("Name") + field("Town") + '<button onclick="save()">Save</button>' };
    draw()</script>`);
  const [name, town, save] = refs(await agent("observe")).map(({ ref }) => ref);
  const steps = [`fill ${name} --value Robin`, `fill ${town} --value Leeds`, `click ${save}`];
  await agent("batch", ...steps.flatMap((step) => ["--step", step]));
  await server.reported("saved", { Name: "Robin", Town: "Leeds" });
});

test("a control that only looks like the one that went does not get its ref", async () => {
  const go = "<button onclick=report('hit')>Go</button>";
  const pair = (view) => ["Ash", "Birch"].map(view);
  const agent = await rig.session();
  for (const [first, second] of [
    pair((name) => `<ul><li>${name} ${go}<li>Elm ${go}</ul>`),
    pair((name) => `<p>${name}</p><div><button>Edit</button>${go}</div>`),
    pair((name) => `<aside><a href=#>${name}</a><button>Edit</button>${go}</aside>`),
    pair((name) => `<h2>${name}</h2><form><label>Note <input></label>${go}</form>`),
    pair((name) => `<p>${name}</p><form><label>Note <input></label>${go}</form>`),
    pair((name) => `<form><input aria-label=Name value=${name}>${go}</form>`),
    pair((name) => `<div role=dialog><p>Fell ${name}?</p><div>Sure? ${go}</div></div>`),
    pair((name) => `<a href=/${name} onclick=report('hit')>Go</a>`),
    [40, 80].map((top) => `<div role=menu style="position:absolute;top:${top}px">${go}</div>`),
    [`<p>Ash ${go}</p><p>Ash ${go}</p>`, `<p>Ash ${go}</p><p>Ash ${go}</p>`],
  ]) {
    await agent("navigate", server.page(`<div id=app>${first}</div>`));
    const { ref } = refs(await agent("observe")).find(({ name }) => name === "Go");
    await agent("evaluate", `app.innerHTML = ${JSON.stringify(second)}`);
    await agent.fails("ref_not_found", "click", ref);
  }
  assert.deepEqual(server.reports("hit"), []);
});

test("a hidden control keeps its own ref, and a frame's next document gets none of the last one's", async () => {
  const panel = (name) => `<div ${name === "b" ? "hidden" : ""}><button data-of=${name}>Save</button></div>`;
  const agent = await open(`<div id=app onclick="report('saved', event.target.dataset.of)">
    ${panel("a")}${panel("b")}</div><iframe id=f src="${server.page("<button>Send</button>")}"></iframe>`);
  const seen = await agent("observe");
  const [save, send] = ["Save", "Send"].map((name) => findRef(seen, "button", name));
  const swap = "for (const panel of app.children) panel.hidden = !panel.hidden";
  await agent("evaluate", swap);
  assert.notEqual(await agent.ref("button", "Save"), save);
  await agent("evaluate", swap);
  await agent("click", save);
  await server.reported("saved", "a");

  await agent("evaluate", "new Promise((loaded) => { f.onload = () => loaded(1); f.src += '' })");
  assert.notEqual(await agent.ref("button", "Send"), send);
});
