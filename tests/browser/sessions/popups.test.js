import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import test from "node:test";
import { isFirefox } from "../../support/browser/browser.js";
import { needs } from "../../support/browser/capabilities.js";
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
  test(
    `a popup ${kind} joins the session with its opener, and gives focus back`,
    needs("popup grants"),
    async () => {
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
    },
  );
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

test("every way of opening a tab by script gives one tab, and keeps the person's focus", async () => {
  const home = await person.focusedWindow();
  const url = server.page("<h1>Opened</h1>");
  const agent = await rig.session(
    server.page(`<button id=call onclick="window.open('${url}?call').focus(); report('went on')">Call</button>
      <button id=apart onclick="window.open('${url}?apart', '_blank', 'noopener')">Apart</button>
      <button id=loose onclick="Object.assign(document.createElement('a'), { href: '${url}?loose', target: '_blank' }).click()">Loose</button>
      <a id=named target=help href="${url}?named">Named</a>
      <form target=_blank action="${url}"><button id=form name=by value=form>Form</button></form>
      <a id=framed target=inner href="${url}">Framed</a><iframe name=inner></iframe>`),
  );
  for (const way of ["call", "apart", "loose", "named", "form"]) {
    const { new_tabs } = await agent.json("click", `#${way}`);
    assert.equal(new_tabs?.length, 1, way);
    const page = await agent.json("evaluate", "location.search", "--tab-id", new_tabs[0].tab_id);
    assert.ok(page.value.endsWith(way), page.value);
    await eventually(() => person.focusedWindow(), home);
  }
  await server.reported("went on");
  assert.equal((await agent.json("click", "#framed")).new_tabs, undefined);
});

if (isFirefox) {
  test("a tab that stands in for a popup says what it lacks, and what no tab can stand in for is refused", async () => {
    const url = server.page("<script>report('opener', !!opener)</script>");
    const agent = await rig.session(
      server.page(`<button id=open onclick="open('${url}', 'auth', 'width=400')">Open</button>
        <button id=blank onclick="report('blank', !!window.open())">Blank</button>
        <form method=post target=_blank action="${url}"><button id=post>Post</button></form>`),
    );
    assert.match(await agent("click", "#open"), /no window.opener.*bsk request-help/);
    await server.reported("opener", false);
    for (const target of ["#blank", "#post"])
      assert.match(await agent("click", target), /a popup .*needs a person's own click/);
    await server.reported("blank", false);
  });

  test("what a tab in a container opens or downloads has that container's cookies", async () => {
    const { cookieStoreId } = await witness.contextualIdentities.create({
      name: "Work",
      color: "red",
      icon: "cart",
    });
    const who = server.route("/who.txt", ({ headers }, response) =>
      response.writeHead(200, { "content-type": "text/plain" }).end(`[${headers.cookie}]`),
    );
    await person.openTab(server.page("Home", { headers: { "set-cookie": "who=home" } }));
    const url = server.page(
      `<a target=_blank href="${who}">Link</a><button onclick="window.open('${who}')">Open</button><script>report("in")</script>`,
      { headers: { "set-cookie": "who=work" } },
    );
    const tab = await witness.tabs.create({ url, cookieStoreId, windowId: person.windowId });
    await server.reported("in");
    const agent = await rig.session();
    await agent.borrow(tab.id);
    for (const target of ["a", "button"]) {
      const [{ tab_id }] = (await agent.json("click", target)).new_tabs;
      assert.match(await agent("read", "--tab-id", tab_id), /who=work/);
    }
    assert.equal(
      await readFile(await agent("download", "--url", who, "--out", "who/"), "utf8"),
      "[who=work]",
    );
    await agent.fails("not_in_this_browser", "download", "--url", server.otherSite(who), "--out", "who/");
  });
}
