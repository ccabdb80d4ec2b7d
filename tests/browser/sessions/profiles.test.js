// Two browser profiles at once, each with a host of its own.

import assert from "node:assert/strict";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { eventually, startRig } from "../../support/index.js";

const rig = await startRig();
const { bsk, server } = rig;
const [work, home] = [rig.browser, await rig.addBrowser()];

const connected = async () => (await bsk.json("browsers")).map((browser) => browser.instance_id).sort();

test("both are listed, and neither is chosen by guess", async () => {
  assert.deepEqual(await connected(), [work.id, home.id].sort());
  assert.equal(new Set((await bsk.json("browsers")).map((browser) => browser.host_pid)).size, 2);
  const error = await bsk.fails("several_browsers", "session", "start");
  assert.equal(error.code, "multiple_browsers_online");
  for (const { id } of [work, home]) assert.ok(JSON.stringify(error).includes(id));
  await bsk.fails("browser_not_found", "session", "start", "--browser", "absent", "--timeout", "1s");
  assert.deepEqual(await bsk.json("session", "list"), []);
});

test("a session stays in its profile, with that profile's sign-ins and tabs", async () => {
  const whoAmI = server.page("<body><script>document.body.append(document.cookie)</script>");
  const agents = {};
  for (const [name, browser] of Object.entries({ work, home })) {
    const headers = { "set-cookie": `user=${name}` };
    await browser.person.openTab(server.page(`<title>Mail at ${name}</title>`, { headers }));
    agents[name] = await rig.session(whoAmI, "--browser", browser.id);
  }
  for (const [name, agent] of Object.entries(agents)) {
    assert.match(await agent("observe"), new RegExp(`user=${name}`));
    assert.deepEqual((await agent("tab", "list")).match(/Mail at \w+/g), [`Mail at ${name}`]);
  }
  const { stopped } = await bsk.json("session", "stop", "--all");
  assert.deepEqual(stopped.sort(), [agents.work.id, agents.home.id].sort());
});

test("an MCP server starts sessions in its own browser, unless told another", async (t) => {
  const mcp = await stdioClient(rig, t, { args: [`--browser=${home.id}`] });
  const ids = [await mcp.text("session", { action: "start" })];
  ids.push(await mcp.text("session", { action: "start", browser: work.id }));
  const sessions = await bsk.json("session", "list");
  const browserOf = (id) => sessions.find((session) => id.startsWith(session.session_id)).browser_instance_id;
  assert.deepEqual(ids.map(browserOf), [home.id, work.id]);
});

test("when one browser quits, the other carries on", async () => {
  const agent = await rig.session(server.page("<h1>Still here</h1>"), "--browser", work.id);
  await home.stop();
  await eventually(connected, [work.id]);
  assert.match(await agent("observe"), /Still here/);
  assert.equal((await bsk.json("session", "start")).browser_instance_id, work.id);
});
