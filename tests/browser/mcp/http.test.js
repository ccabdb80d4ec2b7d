// `bsk mcp --http`: who is let in, and what one tenant can see of another.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { stat, writeFile } from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import test from "node:test";
import { allowed, ERAS, httpClient, httpServer, POST_HEADERS } from "../../support/agent/mcp.js";
import { eventually, startRig, until } from "../../support/index.js";

const rig = await startRig();
const { bsk, person, server } = rig;

const sessions = async () => (await bsk.json("session", "list")).map((session) => session.session_id);
const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** The status of a request whose headers are exactly these; `fetch` would not send another Host. */
async function status(url, headers, method = "GET") {
  const request = http.request(url, { method, headers, agent: false });
  request.flushHeaders();
  const [response] = await once(request, "response");
  request.destroy();
  return response.statusCode;
}

test("a request needs a token, a loopback Host, no foreign Origin and a modest body", async (t) => {
  const { url, token } = await httpServer(rig, t);
  const [health, metrics] = [new URL("/health", url), new URL("/metrics", url)];
  assert.equal(health.hostname, "127.0.0.1");
  assert.deepEqual(await (await fetch(health)).json(), { status: "ok" });
  for (const guarded of [url, metrics, `${url}?access_token=${token}`]) {
    for (const headers of [{}, bearer(""), bearer(token.slice(0, -1)), { authorization: token }]) {
      assert.equal(await status(guarded, headers), 401);
    }
  }
  for (const target of [url, metrics, health]) {
    for (const header of [
      { host: "a.example" },
      { origin: "null" },
      { origin: server.url("/").slice(0, -1) },
    ]) {
      assert.equal(await status(target, { ...bearer(token), ...header }), 403);
    }
  }
  const headers = { ...bearer(token), ...POST_HEADERS };
  assert.equal(await status(url, { ...headers, "content-length": 5_000_000 }, "POST"), 413);

  const mcp = await httpClient({ url, token });
  await mcp.text("status", {});
  const text = await (await fetch(metrics, { headers })).text();
  assert.match(text, /^lendtab_tool_calls_total\{tool="status"\} 1$/m);
  assert.match(text, /^lendtab_refused_requests_total\{reason="token"\} 12$/m);
});

test("tokens are private, have a rate each, and come and go while the server runs", async (t) => {
  const { url, token } = await httpServer(rig, t, "--rate-limit", "1");
  assert.equal((await stat(path.join(rig.env.BSK_HOME, "secrets/mcp-tokens.json"))).mode & 0o777, 0o600);
  const ask = (token) => status(new URL("/metrics", url), bearer(token));
  const guest = await bsk("mcp", "token", "add", "guest");
  await bsk.fails("invalid_argument", "mcp", "token", "add", "guest");
  assert.equal(await bsk("mcp", "token", "list"), "default\nguest");
  await until(async () => (await ask(token)) === 429);
  assert.equal(await ask(guest), 200);
  await bsk("mcp", "token", "remove", "guest");
  assert.equal(await ask(guest), 401);
});

test("a tenant can neither list nor reach another's sessions, or the shell's", async (t) => {
  const served = await httpServer(rig, t);
  const token = await bsk("mcp", "token", "add", "neighbour");
  const [mine, theirs] = [await httpClient(served), await httpClient({ ...served, token }, ERAS[1])];
  const shell = await rig.session(undefined, "--name", "of-the-shell");
  const session = await mine.text("session", { action: "start", name: "of-the-first" });
  await mine.text("batch", { session, steps: [`navigate ${server.page("<h1>Private</h1>")}`] });
  assert.match(
    await mine.text("batch", { session, steps: ["session list", "observe"] }),
    /of-the-first[^$]*Private/,
  );

  const seen = [
    ...["status", "browsers", "session_list"].map((action) => theirs.text("status", { action })),
    theirs.text("batch", { session, steps: ["session list", "status"] }),
    theirs.request("resources/list"),
    theirs.text("session", { action: "stop", all: true, takeover: true }),
  ];
  assert.doesNotMatch(JSON.stringify(await Promise.all(seen)), /of-the-/);
  for (const id of [session, shell.id]) {
    await theirs.fails("session_not_found", "observe", { session: id, takeover: true });
    await theirs.fails("session_not_found", "batch", { session: "x", steps: [`observe --session ${id}`] });
    assert.ok((await theirs.request("resources/read", { uri: `lendtab://sessions/${id}` })).error);
  }
  await theirs.fails("invalid_argument", "status", { action: "logs" });
  const body = JSON.stringify({ jsonrpc: "2.0", id: 9, method: "ping" });
  const posing = await fetch(served.url, {
    method: "POST",
    headers: { ...mine.headers, ...bearer(token) },
    body,
  });
  assert.equal(posing.status, 404);
  assert.match(await mine.text("observe", { session }), /Private/);

  const { agent_window_id: window } = JSON.parse(
    (await mine.request("resources/read", { uri: `lendtab://sessions/${session}` })).contents[0].text,
  );
  served.child.kill("SIGINT");
  assert.deepEqual(await once(served.child, "exit"), [0, null]);
  await until(async () => (await rig.witness.windows.getAll()).every(({ id }) => id !== window));
  assert.deepEqual(await sessions(), [shell.id]);
});

test("a tenant cannot reach the server's files", async (t) => {
  await writeFile(path.join(rig.dir, "note.txt"), "private");
  const mcp = await httpClient(await httpServer(rig, t));
  const session = await mcp.text("session", { action: "start" });
  assert.doesNotMatch(JSON.stringify(await mcp.request("tools/list")), /"(files|file|out|value_file)"/);
  await mcp.fails("not_for_tenants", "input", {
    action: "fill",
    session,
    target: "input",
    value_file: "note.txt",
  });
  for (const step of [
    "fill input --value-file note.txt",
    "upload input --file note.txt",
    `download --url ${server.page("x")} --out made`,
    "get-html --out made",
    "screenshot --out made",
  ]) {
    await mcp.fails("not_for_tenants", "batch", { session, steps: [step] });
  }
  assert.ok(!existsSync(path.join(rig.dir, "made")));
});

test("an idle tenant's tabs are given back", async (t) => {
  const tab = await person.openTab(server.page("<h1>Lent</h1>"));
  const mcp = await httpClient(await httpServer(rig, t, "--idle-timeout", "3s"), ERAS[1]);
  const session = await mcp.text("session", { action: "start" });
  await allowed(person, mcp.text("tab_borrow", { session, tab: tab.id }));
  await eventually(async () => (await rig.witness.tabs.get(tab.id)).windowId, tab.windowId);
  await until(async () => (await mcp.request("resources/list")).resources.length === 0);
});

test("a call is cancelled by a notification in one era, and by hanging up in the other", async (t) => {
  const served = await httpServer(rig, t);
  for (const era of ERAS) {
    const [mcp, next] = [await httpClient(served, era), await httpClient(served, era)];
    const session = await mcp.text("session", { action: "start" });
    const page = server.held();
    const call = mcp.call("navigate", { session, url: page.url, timeout: "10m" });
    call.catch(() => {});
    await page.requested();
    await (era === ERAS[0] ? call.cancel() : mcp.hangUp());
    await next.text("navigate", { session, url: server.page("<h1>Next</h1>") });
  }
});
