// The mouse: what a page hears, and where.

import assert from "node:assert/strict";
import test from "node:test";
import { findRef, startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;
const open = (html) => rig.session(server.page(html));

/** Reports, as "heard", every one of these events so far that came to an element with an id. */
const hearing = (names) => `<script>
  const heard = [];
  for (const name of "${names}".split(" ")) addEventListener(name, ({ target }) => {
    if (target.id) report("heard", heard.push(name + ":" + target.id) && heard.join(" "));
  }, true);
</script>`;
const on = (id, names) => names.replace(/\w+/g, `$&:${id}`);

test("a click sends what a real mouse sends, once each, with focus events", async () => {
  const arrive = "pointerover pointerenter mouseover mouseenter pointermove mousemove pointerdown mousedown";
  const leave = "pointerout pointerleave mouseout mouseleave";
  const agent = await open(`<button id=a>A</button> <button id=b>B</button>
    ${hearing(`${arrive} ${leave} focus focusin blur focusout pointerup mouseup click dblclick`)}`);
  await agent("click", "#a");
  const first = on("a", `${arrive} focus focusin pointerup mouseup click`);
  await server.reported("heard", first);
  await agent("click", "#b");
  const second = [
    on("a", "pointerout pointerleave"),
    on("b", "pointerover pointerenter"),
    on("a", "mouseout mouseleave"),
    on("b", "mouseover mouseenter pointermove mousemove pointerdown mousedown"),
    on("a", "blur focusout"),
    on("b", "focus focusin pointerup mouseup click"),
  ];
  await server.reported("heard", [first, ...second].join(" "));
});

test("buttons, counts and modifiers", async () => {
  const agent = await open(`<button id=a onclick="report('held', [event.shiftKey, event.altKey])">A</button>
    ${hearing("click dblclick auxclick contextmenu")}`);
  await agent("click", "#a", "--count", 2);
  await agent("click", "#a", "--button", "right");
  await agent("click", "#a", "--button", "middle");
  await agent("click", "#a", "--modifiers", "shift");
  await server.reported("heard", on("a", "click click dblclick contextmenu auxclick auxclick click"));
  await server.reported("held", [true, false]);
});

test("labels, boxes and submit buttons are activated once", async () => {
  const agent = await open(`<form onsubmit="event.preventDefault(); report('sent', box.checked)">
    <label id=words for=box>Gift</label><input id=box type=checkbox hidden><button>Send</button></form>
    ${hearing("change")}`);
  await agent("click", "#words");
  await agent("click", "button");
  await server.reported("sent", true);
  assert.deepEqual([server.reports("sent"), server.reports("heard")], [[true], ["change:box"]]);
});

test("targets are reached in closed shadow roots, and in a scaled frame of another site", async () => {
  const inner = server.page(`<div style="height:900px"></div><div id=host></div><script>
    const root = host.attachShadow({ mode: "closed" });
    root.innerHTML = "<button>Deep</button>";
    root.firstChild.onclick = ({ target }) => { target.textContent = "Done"; report("deep"); };
  </script>`);
  const agent = await open(`<div style="height:1500px"></div>
    <iframe src="${server.otherSite(inner)}" style="border:9px solid; transform:scale(.7)"></iframe>`);
  assert.match(await agent("click", await agent.ref("button", "Deep")), /button "Done"/);
  await server.reported("deep");
});

test("a target under a sticky bar is scrolled clear, and one that slides in is waited for", async () => {
  const agent = await open(`<style>@keyframes in { from { translate: 400px } }</style>
    <nav style="position:fixed; inset:0 0 40% 0; background:grey" onclick="report('bar')"></nav>
    <div style="height:2000px"></div>
    <button id=a onclick="b.hidden = false">A</button>
    <button id=b hidden style="animation: in 900ms" onclick="report('rested', this.getAnimations().length)">B</button>
    <div style="height:2000px"></div>`);
  await agent("click", "#a");
  await agent("click", "#b");
  await server.reported("rested", 0);
  assert.deepEqual(server.reports("bar"), []);
});

test("what stands in the way is named, even when time is short", async () => {
  const agent = await open(`<body onclick="report('clicked')"><button id=off disabled>Pay</button>
    <button id=aria aria-disabled=true>Ship</button><button id=gone hidden>Gone</button>
    <div style="position:relative"><button id=under>Save</button><iframe srcdoc="<button>Framed</button>"></iframe>
    <div id=veil style="position:absolute; inset:0; background:white">We use cookies</div></div>`);
  const refused = async (reason, target) => {
    const error = await agent.fails(reason, "click", target, "--timeout", "1500ms");
    assert.equal(error.data.effect_state, "none");
    return error.message;
  };
  assert.match(await refused("element_disabled", "#off"), /button "Pay".* is disabled/);
  await refused("element_disabled", "#aria");
  await refused("element_not_visible", "#gone");
  await refused("selector_not_found", "#never");
  assert.match(await refused("element_covered", "#under"), /covered by div#veil "We use cookies"/);
  assert.match(await refused("element_covered", await agent.ref("button", "Framed")), /div#veil/);
  assert.deepEqual(server.reports("clicked"), []);
});

test("a target that appears and is enabled late is waited for", async () => {
  const agent = await open(`<button id=a onclick="
      setTimeout(() => { b.hidden = false }, 600); setTimeout(() => { b.disabled = false }, 900)">A</button>
    <button id=b hidden disabled onclick="report('late')">Late</button>`);
  await agent("click", "#a");
  await agent("click", "--role", "button", "--name", "Late", "--timeout", "20s");
  await server.reported("late");
});

test("a selector finds a target that was drawn again, and a press that loses its target says so", async () => {
  const agent = await open(`<p onpointerover="this.onpointerover = null; this.innerHTML += ''">
      <button id=a onclick="report('clicked')">A</button></p>
    <p onmousedown="this.innerHTML += ''"><button id=b>B</button></p>`);
  await agent("click", "#a");
  await server.reported("clicked");
  assert.match(await agent("click", "#b"), /it got no click/);
});

test("a canvas is clicked at a point of its own, or of the viewport", async () => {
  const agent = await open(`<canvas width=300 height=200 style="position:absolute; left:50px; top:40px"
    onclick="report('at', [event.offsetX, event.offsetY])"></canvas>`);
  await agent("click", "canvas", "--x", 30, "--y", 120);
  await server.reported("at", [30, 120]);
  await agent("click", "--x", 60, "--y", 60);
  await server.reported("at", [10, 20]);
  await agent.fails("invalid_argument", "click", "--x", 9000, "--y", 10);
  await agent.fails("invalid_argument", "click", "canvas", "--x", 400, "--y", 10);
});

const ROWS = ["a", "b", "c"].map((id) => `<p id=${id} style="height:40px">${id}</p>`).join("");
const REORDER = `const place = (row, over) => {
  over.closest("p").after(row);
  report("order", [...list.children].map((it) => it.id).join(""));
};`;

test("a pointer-driven list with a threshold and pointer capture is reordered", async () => {
  const agent = await open(`<div id=list>${ROWS}</div><script>${REORDER}
    let row, from, began;
    list.onpointerdown = (e) => { [row, from, began] = [e.target, e.clientY]; row.setPointerCapture(e.pointerId); };
    list.onpointermove = (e) => { began ||= e.buttons === 1 && e.target === row && Math.abs(e.clientY - from) > 8; };
    list.onpointerup = (e) => began && place(e.target, document.elementFromPoint(e.clientX, e.clientY));
  </script>`);
  await agent("drag", "#a", "#c");
  await server.reported("order", "bca");
  await agent("drag", "#b", "--delta-y", 56);
  await server.reported("order", "cba");
});

test("an HTML5 list is reordered, and a refused drop is said to be", async () => {
  const agent = await open(`<div id=list>${ROWS}</div><h1>Elsewhere</h1><script>${REORDER}
    for (const row of list.children) row.draggable = true;
    list.ondragstart = (e) => { e.dataTransfer.effectAllowed = "move"; e.dataTransfer.setData("text/plain", e.target.id); };
    list.ondragover = (e) => { e.preventDefault(); e.dataTransfer.dropEffect = "move"; };
    list.ondrop = (e) => place(document.getElementById(e.dataTransfer.getData("text/plain")), e.target);
    list.ondragend = (e) => report("effect", e.dataTransfer.dropEffect);
  </script>${hearing("click")}`);
  await agent("drag", "#a", "#c");
  await server.reported("order", "bca");
  await server.reported("effect", "move");
  assert.match(await agent("drag", "#b", "h1"), /nothing there accepted the drop/);
  await server.reported("effect", "none");
  assert.deepEqual([server.reports("order"), server.reports("heard")], [["bca"], []]);
});

test("a drag reaches a goal that is a screen away", async () => {
  const agent = await open(`<p id=a draggable=true>Card</p><div style="height:2500px"></div>
    <p id=bin ondragover="return false" ondrop="report('dropped')">Bin</p>`);
  await agent("drag", "#a", "#bin");
  await server.reported("dropped");
});

test("a drag ends even outside the viewport", async () => {
  const agent = await open(
    `<p id=a>Handle</p><script>onpointerup = (e) => report("up", e.clientX > 5000)</script>`,
  );
  await agent("drag", "#a", "--delta-x", 5000);
  await server.reported("up", true);
});

test("wheel, scroll and scroll-to move the right box", async () => {
  const agent =
    await open(`<div id=box style="height:100px; overflow:auto"><div style="height:1000px"></div></div>
    <div id=map style="height:50px" onwheel="event.preventDefault(); report('zoom', event.deltaY)">Map</div>
    <div style="height:4000px"></div><p id=end>End</p><script>
    addEventListener("scroll", () => report("at", [box.scrollTop, Math.round(scrollY)]), true)</script>`);
  await agent("wheel", "#box", "--delta-y", 120);
  await server.reported("at", [120, 0]);
  assert.equal((await agent.json("wheel", "#map", "--delta-y", -50)).changed, false);
  await server.reported("zoom", -50);
  assert.equal((await agent.json("scroll", "#box", "--direction", "bottom")).scroll_y, 900);
  const { scroll_y } = await agent.json("scroll");
  assert.ok(scroll_y > 200);
  await server.reported("at", [900, scroll_y]);
  const { y } = await agent.json("scroll-to", "#end");
  assert.ok(y > 0 && y < scroll_y / 0.875, `y=${y}`);
  assert.equal((await agent.json("scroll", "--direction", "top")).scroll_y, 0);
  assert.match(await agent("scroll", "--direction", "up"), /nothing changed/);
});

test("focus and blur are heard once, also when the page moves focus itself", async () => {
  const agent = await open(`<input id=a><input id=b><button onclick="b.focus()">Next</button><p>Text</p>
    ${hearing("focus blur")}`);
  assert.equal((await agent.json("focus", "#a")).focused, true);
  const { was_focused, focused } = await agent.json("blur", "#a");
  assert.deepEqual([was_focused, focused], [true, false]);
  await agent("click", "button");
  await server.reported("heard", "focus:a blur:a focus:b");
  await agent.fails("target_not_focusable", "focus", "p");
});

test("a frame hears that focus has left it", async () => {
  const frame = server.otherSite(server.page(`<input id=inner>${hearing("focus blur")}`));
  const agent = await open(`<input id=outer><iframe src="${frame}"></iframe>`);
  await agent("fill", "#inner", "--value", "a");
  await agent("fill", "#outer", "--value", "b");
  await server.reported("heard", "focus:inner blur:inner");
});

const MENU_CSS = ".menu ul { display: none } .menu:hover > ul, .keys:focus-within > ul { display: block }";
const MENUS = `<nav><div class=menu><a href="#shop">Shop</a><ul>
    <li><a href="#seeds" onclick="report('seeds')">Seeds</a><li><a href="#tools">Tools</a></ul></div>
  <div class="menu keys"><button>Account</button><ul><li><a href="#out">Sign out</a></ul></div></nav><h1>Home</h1>`;
const foreignSheet = () =>
  `<link rel=stylesheet href="${server.otherSite(server.slow(0, MENU_CSS, "text/css"))}">`;

for (const [where, styles] of [
  ["the page", () => `<style>${MENU_CSS}</style>`],
  ["another site", foreignSheet],
]) {
  test(`menus that a sheet of ${where} shows on :hover or :focus-within open`, async () => {
    const agent = await open(styles() + MENUS);
    const opened = await agent("hover", await agent.ref("link", "Shop"));
    await agent("click", findRef(opened, "link", "Seeds"));
    await server.reported("seeds");
    await agent("hover", "h1");
    assert.doesNotMatch(await agent("observe"), /Seeds/);
    assert.match(await agent("focus", "button"), /link "Sign out"/);
  });
}

test("observe --probe-hover lists menus of both kinds, and leaves the page as it was", async () => {
  const many = Array.from({ length: 15 }, (_, n) => `<a role=menuitem href="#${n}">Item ${n}</a>`).join("");
  const agent = await open(`${foreignSheet()}${MENUS}
    <div onmouseenter="setTimeout(() => { more.hidden = false }, 100)" onmouseleave="more.hidden = true">
      <button aria-haspopup=menu>More</button><div id=more role=menu hidden>${many}</div></div>
    <div class=menu><span>Plain</span><ul><li><button>Inside</button></ul></div>
    <button aria-haspopup=menu onclick="report('clicked')">Only by click</button>`);
  const probed = await agent("observe", "--probe-hover");
  assert.match(probed, /@e\d+ link "Shop".* \[hover first: Seeds \| Tools\]$/m);
  assert.match(probed, /button "More".* \[hover first: Item 0( \| Item \d+){11} \| …\]$/m);
  assert.doesNotMatch(probed, /Only by click.*hover first/);
  assert.doesNotMatch(await agent("observe"), /Seeds|Item 0|Inside/);
  const [, plain] = /@(e\d+) .*Plain.*\[hover first: Inside\]/.exec(probed) ?? assert.fail(probed);
  assert.match(await agent("hover", plain), /button "Inside"/);
  assert.deepEqual(server.reports("clicked"), []);
});

test("a drag onto a row crosses its middle, from either side, and lets go on it", async () => {
  const agent = await rig.session(
    server.page(`<style>body { margin: 0 } div { height: 40px; cursor: grab }</style>
    <div>Sow</div><div>Water</div><div>Weed</div>
    <script>
      let from, crossed;
      onmousedown = (event) => { [from, crossed] = [event.clientY, false] };
      onmousemove = (event) => { crossed ||= (event.clientY - 60) * (from - 60) < 0 };
      onmouseup = (event) => report("drop", [from, crossed, event.clientY]);
    </script>`),
  );
  for (const [name, from] of [
    ["Sow", 20],
    ["Weed", 100],
  ]) {
    await agent("drag", await agent.ref("draggable", name), await agent.ref("draggable", "Water"));
    await server.reported("drop", [from, true, 60]);
  }
});

test("a drag ends on the middle of a goal that the dragged thing covers, and says how far it went", async () => {
  const agent = await open(`<style>div { position: absolute }</style>
    <div id=bed style="left: 0; top: 0; width: 100px; height: 100px">Bed</div>
    <div id=pot style="left: 40px; top: 45px; width: 40px; height: 40px">Pot</div><script>
      onmousemove = (e) => e.buttons && Object.assign(pot.style, { left: e.x - 20 + "px", top: e.y - 20 + "px" });
      onmouseup = () => report("pot", [pot.offsetLeft, pot.offsetTop]);
    </script>`);
  assert.match(await agent("drag", "#pot", "#bed"), /^note: it moved by \(-10, -15\)$/m);
  await server.reported("pot", [30, 30]);
});
