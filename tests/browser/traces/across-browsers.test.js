// A trace that one browser recorded replays in the other.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig } from "../../support/index.js";

const rig = await startRig({ kind: "chromium" });
const { server } = rig;
const browsers = { Chromium: rig.browser, Firefox: await rig.addBrowser({ kind: "firefox", guests: true }) };

const TERMS = server.otherSite(server.page(`<button onclick="report('agreed')">Agree</button>`));
const ORDER = server.page(`<form>
    <label>Name <input name=who></label> <label>Day <input type=date name=day></label>
    <label>Bed <select name=bed><option>North<option>South</select></label>
    <label><input type=checkbox name=water> Water</label> <button>Save</button>
  </form><iframe src="${TERMS}"></iframe><p id=said></p><script>
    onsubmit = (event) => {
      event.preventDefault();
      if (!confirm("Sure?")) return;
      report("saved", Object.fromEntries(new FormData(event.target)));
      said.textContent = "Planted";
    };
  </script>`);

for (const [from, to] of [
  ["Chromium", "Firefox"],
  ["Firefox", "Chromium"],
]) {
  test(`a trace from ${from} replays in ${to}`, async () => {
    const teacher = await rig.session(ORDER, "--browser", browsers[from].id);
    await teacher("fill", "--label", "Name", "--value", "Kale");
    await teacher("fill", "--label", "Day", "--value", "2026-03-14");
    await teacher("select", "--label", "Bed", "--option", "South");
    await teacher("check", "--label", "Water");
    await teacher("click", await teacher.ref("button", "Agree"));
    await teacher("click", "--role", "button", "--name", "Save", "--dialog", "accept");
    await teacher("assert", "--text", "Planted");
    await teacher("trace", "--out", `${from}.json`);
    const saved = await server.reported("saved");
    assert.deepEqual(saved, { who: "Kale", day: "2026-03-14", bed: "South", water: "on" });
    await teacher("session", "stop");
    server.reset();

    const pupil = await rig.session(null, "--browser", browsers[to].id);
    await pupil("replay", `${from}.json`);
    await server.reported("saved", saved);
    assert.equal(server.reports("agreed").length, 1);
    const agents = server.requests
      .filter(({ url }) => ORDER.endsWith(url))
      .map((it) => it.headers["user-agent"]);
    assert.deepEqual(
      agents.map((it) => it.includes("Firefox")),
      [to === "Firefox"],
    );
  });
}
