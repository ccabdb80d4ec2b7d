// select takes the choices that a person sees, and leaves the list closed.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const open = (html) => rig.session(server.page(html));
const POPUP = "position:absolute;background:white;border:1px solid;width:200px";

test("where the options are hidden stand-ins, the choice that is drawn is taken", async () => {
  const agent =
    await open(`<input id=box role=combobox readonly aria-expanded=false aria-controls=spoken onclick="show(true)">
    <div id=popup hidden style="${POPUP}">
      <div id=spoken role=listbox style="height:0;width:0;overflow:hidden"><div role=option aria-label=Kale>k</div></div>
      <div id=drawn><div>Kale</div><div>Leek</div><div>Chard</div></div></div>
    <script>
      const show = (on) => { popup.hidden = !on; box.ariaExpanded = on };
      drawn.addEventListener("click", ({ target }) => { report("chosen", (box.value = target.textContent)); show(false) });
      box.onblur = () => setTimeout(show, 100, false);
    </script>`);
  for (const label of ["Chard", "Kale"]) {
    assert.equal((await agent.json("select", "#box", "--option", label)).read_back, true);
    await server.reported("chosen", label);
  }
  const { message } = await agent.fails("option_not_found", "select", "#box", "--option", "Okra");
  assert.match(message, /there are: "Kale", "Leek", "Chard"/);
  assert.match(await agent("observe"), /combobox.*\[collapsed\]/);
});

test("a menu of links is chosen from, and the page's other links are not", async () => {
  const [newest, oldest] = ["Newest first", "Oldest first"].map((title) => server.page(`<h1>${title}</h1>`));
  const links = `<a href="${newest}">Newest</a><br><a href="${oldest}">Oldest</a>`;
  const menus = server.page(`<a href="#wrong">Oldest</a>
    <div><button aria-expanded=false onclick="menu.hidden = !menu.hidden; this.ariaExpanded = !menu.hidden">Sort</button>
      <div id=menu hidden style="${POPUP}">${links}</div></div>
    <details><summary>Order</summary>${links}</details>`);
  const agent = await rig.session(menus);
  const { message } = await agent.fails("option_not_found", "select", "button", "--option", "Best");
  assert.match(message, /there are: "Newest", "Oldest"$/m);
  assert.equal((await agent.json("select", "button", "--option", "Oldest")).navigated_to, oldest);
  await agent("navigate", menus);
  await agent("click", "summary");
  assert.equal((await agent.json("select", "summary", "--option", "Newest")).navigated_to, newest);
});

/** A list of several choices that stays open until `closer` closes it. */
const multiple = (
  closer,
) => `<div id=box role=combobox tabindex=0 aria-expanded=false aria-controls=list>Varieties</div>
  <div id=list role=listbox aria-multiselectable=true hidden style="${POPUP}" onmousedown="return false">
    <div role=option>Kale</div><div role=option>Leek</div></div>
  <button onclick="report('next')">Next</button>
  <script>
    const show = (on) => { list.hidden = !on; box.ariaExpanded = on };
    box.onclick = () => show(true);
    list.onclick = ({ target }) => {
      target.ariaSelected = target.ariaSelected !== "true";
      report("chosen", [...list.querySelectorAll("[aria-selected=true]")].map((it) => it.textContent));
    };
    ${closer}
  </script>`;

for (const [way, closer] of Object.entries({
  Escape: `box.onkeydown = ({ key }) => key === "Escape" && show(false)`,
  "losing focus": "box.onblur = () => show(false)",
  "a second click": "box.onclick = () => show(list.hidden)",
})) {
  test(`a list that closes by ${way} is closed, and the dialog round it is not`, async () => {
    const inDialog = `<dialog id=frame style="height:200px">${multiple(closer)}</dialog><script>frame.showModal()</script>`;
    const agent = await open(way === "Escape" ? multiple(closer) : inDialog);
    await agent("select", "#box", "--option", "Kale", "--option", "Leek");
    await agent("select", "#box", "--option", "Kale");
    await agent("click", "button", "--timeout", "2s");
    await server.reported("next");
    assert.deepEqual(server.reports("chosen").at(-1), ["Kale", "Leek"]);
  });
}

test("a list that will not close is said to be open", async () => {
  const agent = await open(multiple(""));
  assert.match(await agent("select", "#box", "--option", "Kale"), /its list is still open/);
});

test("a list that fades in once an empty animation has finished is chosen from", async () => {
  const agent = await open(`<button aria-haspopup=listbox>Bed</button>
    <div id=list role=listbox hidden style="${POPUP};opacity:0"><div role=option>North</div></div>
    <script>
      const [box] = document.getElementsByTagName("button");
      box.onclick = () => {
        list.hidden = false;
        list.animate([], 0).onfinish = () => list.animate({ opacity: 1 }, { duration: 100, fill: "forwards" });
      };
      list.onclick = () => { list.hidden = true; report("chosen", (box.textContent = list.textContent)) };
    </script>`);
  await agent("select", "button", "--option", "North");
  await server.reported("chosen", "North");
});
