import assert from "node:assert/strict";
import test from "node:test";
import { eventually, startRig } from "../../support/index.js";

const rig = await startRig();
const { server, person, witness } = rig;

const signIn = () =>
  server.page(
    `<button onclick="opener.postMessage('token', '*'); history.pushState(0, '', '#done'); window.close()">Continue</button>`,
  );
const opening = (url, features) =>
  server.page(`
    <button onclick="report('opened', !!open('${url}', 'auth', '${features}'))">Sign in</button><p id="state"></p>
    <script>onmessage = ({ data }) => { state.textContent = "Got " + data; }</script>`);

for (const [kind, features] of [
  ["window", "width=400,height=300"],
  ["tab", ""],
]) {
  test(`a popup ${kind} joins the session with its opener, and gives focus back`, async () => {
    const home = await person.focusedWindow();
    const url = server.otherSite(signIn());
    const agent = await rig.session(opening(url, features));
    const clicked = await agent.json("click", "button");
    assert.deepEqual(
      clicked.new_tabs.map((tab) => tab.url),
      [url],
    );
    assert.equal(clicked.focus_restored, true);
    await eventually(() => person.focusedWindow(), home);

    const { tab_id } = clicked.new_tabs[0];
    await agent("tab", "select", String(tab_id));
    const results = [
      await agent.json("click", "--name", "Continue"),
      await agent.json("wait", "--text", "Got token"),
    ];
    assert.deepEqual(
      results.flatMap((result) => result.closed_tabs ?? []),
      [{ tab_id, url: `${url}#done` }],
    );
    assert.equal(results[1].tab_id, clicked.tab_id);
  });
}

test("a _blank link opens behind, and takes no focus", async () => {
  const home = await person.focusedWindow();
  const url = server.page("<h1>Terms</h1>");
  const agent = await rig.session(server.page(`<a href="${url}" target="_blank">Terms</a>`));
  const { new_tabs, focus_restored } = await agent.json("click", "a");
  assert.equal(focus_restored, undefined);
  assert.match(await agent("observe", "--tab-id", String(new_tabs[0].tab_id)), /heading "Terms"/);
  assert.equal(await person.focusedWindow(), home);
});

test("the site may open popups only while an action runs", async () => {
  const agent = await rig.session(opening(server.page("Popup"), ""));
  await agent("click", "button");
  await server.reported("opened", true);
  const before = (await witness.tabs.query({})).length;
  await person.openTab(server.page(`<script>report("unasked", !!open("/x"))</script>`));
  await server.reported("unasked", false);
  assert.equal((await witness.tabs.query({})).length, before + 1);
});
