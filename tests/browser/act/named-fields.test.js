// A field or an image in a form stands in for the form's property of its name, and in a document likewise.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig();
const { server } = rig;

const PAGE = `<style>form:hover i { display: none }</style>
  <form id="order" role="button" aria-label="Order" tabindex="0" style="height:200px;overflow:auto;position:relative"
      onsubmit="report('sent', true); return false">
    <i>Seeds</i>
    <label>Crop <input id="crop" oninput="report('crop', this.value)"></label>
    <label><input type="checkbox" onchange="report('ticked', this.checked)"> Organic</label>
    <select aria-label="Bed" onchange="report('bed', this.value)"><option>North<option>South</select>
    <div contenteditable aria-label="Notes" oninput="report('notes', this.textContent)">Dry</div>
    <p style="margin-top:600px"><a href="#end" onclick="report('end')">End</a></p>
  </form>
  <script>
    const form = document.querySelector("form");
    const namesOf = (object) => { const names = []; for (const name in object) names.push(name); return names };
    const fields = [...namesOf(form), "contentWindow", "labels", "value", "readOnly", "multiple", "maxLength"]
      .map((name) => Object.assign(document.createElement("input"), { type: "hidden", name }));
    const images = namesOf(document).map((name) => Object.assign(new Image(), { name, hidden: true }));
    addEventListener("click", ({ target }) => target === form && report("form"));
    form.append(...fields, ...images);
  </script>`;

test("every command works in a form whose fields take all of its property names", async () => {
  const agent = await rig.session(server.page(PAGE));
  assert.match(await agent("observe"), /"Order".*textbox "Crop".*checkbox "Organic".*link "End"/s);
  assert.match(await agent("read", "form"), /Seeds/);
  assert.match(await agent("get-html", "form[id=order]"), /<i>Seeds<\/i>/);
  assert.equal((await agent.json("inspect", "form")).tag, "form");

  await agent("fill", "--label", "Crop", "--value", "Leek");
  await agent("type", "#crop", "--value", "s");
  await server.reported("crop", "Leeks");
  await agent("press", "Enter");
  await server.reported("sent");
  await agent("press", "Tab");
  await agent("check", "--label", "Organic");
  await server.reported("ticked", true);
  await agent("select", "select", "--value", "South");
  await server.reported("bed", "South");
  await agent("fill", "[contenteditable]", "--value", "Wet");
  await server.reported("notes", "Wet");

  await agent("click", "form", "--x", 5, "--y", 190);
  await server.reported("form");
  await agent("focus", "form");
  await agent("press", "Escape");
  await agent("blur", "form");
  await agent("hover", "form");
  await agent("scroll", "form");
  await agent("click", "--name", "End");
  await server.reported("end");
  await agent("screenshot", "form");
  await agent("screenshot", "--annotate", "--full-page");
  await agent("assert", "--text", "Organic");
});
