// The hooks start by themselves in a lent tab's pages, so they must also leave those that Lendtab never entered.

import test from "node:test";
import { startRig, until } from "../../support/index.js";

const rig = await startRig();
const { person, server, witness } = rig;

/** The browser's own `confirm` refuses a symbol, and so shows nothing. */
const ASKING = `<!doctype html><script src="/report.js"></script><script>
  const ask = () => {
    try {
      confirm(Symbol());
      report("answers", "Lendtab");
    } catch {
      report("answers", "the browser");
    }
  };
  setInterval(ask, 100);
</script>`;

/** The session's own tab keeps the hooks registered after the return. */
async function lend(html = "Home") {
  const tab = await person.openTab(server.page(html));
  const agent = await rig.session(server.page("Work"));
  await agent.borrow(tab.id);
  return { tab, giveBack: () => agent("tab", "return", tab.id) };
}

test("a page on a site that the loan did not cover has its dialogs back", async () => {
  const { tab, giveBack } = await lend();
  await person.goTo(tab.id, server.otherSite(server.page(ASKING)));
  await server.reported("answers", "Lendtab");
  await giveBack();
  await server.reported("answers", "the browser");
});

test("so does a page that arrives after the return", async () => {
  const late = server.held(ASKING);
  const { tab, giveBack } = await lend();
  await witness.tabs.update(tab.id, { url: late.url });
  await late.requested();
  await giveBack();
  late.release();
  await server.reported("answers", "the browser");
});

test("so does a frame that arrives after the return", async () => {
  const late = server.held(ASKING);
  const { tab, giveBack } = await lend(
    `<iframe id="inner"></iframe><script>onhashchange = () => { inner.src = "${late.url}" }</script>`,
  );
  await witness.tabs.update(tab.id, { url: `${tab.url}#load` });
  await late.requested();
  await giveBack();
  late.release();
  await server.reported("answers", "the browser");
});

test("so does a page whose first byte comes after the return", async () => {
  let finish;
  const url = server.route("/late-body", (_, response) => {
    response
      .writeHead(200, { "content-type": "text/html", "x-content-type-options": "nosniff" })
      .flushHeaders();
    finish = () => response.end(ASKING);
  });
  const { tab, giveBack } = await lend();
  await witness.tabs.update(tab.id, { url: server.otherSite(url) });
  await until(() => finish);
  await giveBack();
  finish();
  await server.reported("answers", "the browser");
});
