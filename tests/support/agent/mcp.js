// Starts `bsk mcp`, and speaks to it as a plain MCP client of either era would.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { BSK } from "../bsk.js";
import { end, launch } from "../system/processes.js";

/** The last revision that has a handshake, and the first that has none. */
export const ERAS = ["2025-11-25", "2026-07-28"];

const clientInfo = { name: "test-client", version: "1" };

/** A client whose messages go out through `send(message)`, and come in through its `receive`. */
function client(send, era) {
  const waiting = new Map();
  const notifications = [];
  const envelope = era === ERAS[1] && {
    "io.modelcontextprotocol/protocolVersion": era,
    "io.modelcontextprotocol/clientInfo": clientInfo,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  function request(method, params, meta) {
    const id = waiting.size + 1;
    const answer = new Promise((resolve, reject) => {
      waiting.set(id, resolve);
      send({ id, method, params: { ...params, _meta: { ...envelope, ...meta } } })?.catch(reject);
    });
    const cancel = () => send({ method: "notifications/cancelled", params: { requestId: id } });
    return Object.assign(answer, { cancel });
  }
  const call = (name, args, meta) => request("tools/call", { name, arguments: args }, meta);
  return {
    request,
    call,
    notifications,
    /** The text of a call that must succeed. */
    async text(name, args) {
      const { content, isError } = await call(name, args);
      assert.ok(!isError, content[0].text);
      return content[0].text;
    },
    /** The text of a call that must fail for this reason. */
    async fails(reason, name, args) {
      const { content, isError } = await call(name, args);
      assert.ok(isError && content[0].text.includes(`reason=${reason}`), content[0].text);
      return content[0].text;
    },
    receive(message) {
      if (message.method) notifications.push(message);
      else waiting.get(message.id)?.(message.result ?? message);
    },
    async initialize() {
      if (envelope) return;
      await request("initialize", { protocolVersion: era, capabilities: {}, clientInfo });
      await send({ method: "notifications/initialized" });
    },
  };
}

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

function start(rig, t, args, env) {
  const options = { env: { ...rig.env, ...env }, cwd: rig.dir, stdio: ["pipe", "pipe", "inherit"] };
  const child = launch(BSK, ["mcp", ...args], options);
  t.after(() => end(child));
  return child;
}

/** Has the person allow the borrow that `call` is waiting for, and gives its result. */
export async function allowed(person, call) {
  let running = true;
  const ended = call.finally(() => {
    running = false;
  });
  const request = {
    get running() {
      return running;
    },
  };
  return (await Promise.all([ended, person.allow(request)]))[0];
}

/** Starts a server on standard input and output for this test: `{ child, request, call, text, fails }`. */
export function stdioClient(rig, t, { env, args = [], era } = {}) {
  return clientOf(start(rig, t, args, env), era);
}

/** A client of any server that `child` runs on its standard input and output. */
export async function clientOf(child, era = ERAS[0]) {
  child.stdin.on("error", () => {});
  const mcp = client((message) => void child.stdin.write(line(message)), era);
  createInterface(child.stdout).on("line", (text) => mcp.receive(JSON.parse(text)));
  await mcp.initialize();
  return { ...mcp, child };
}

/** Starts an HTTP server for this test: `{ child, url, token }`. */
export async function httpServer(rig, t, ...args) {
  const child = start(rig, t, ["--http", "--port", "0", ...args]);
  const [url] = await once(createInterface(child.stdout), "line");
  return { child, url, token: await rig.bsk("mcp", "token", "show") };
}

export const POST_HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
};

/** A client of an HTTP server. Its `headers` are those of every request, and `hangUp()` drops those that are open. */
export async function httpClient({ url, token }, era = ERAS[0]) {
  const headers = { ...POST_HEADERS, authorization: `Bearer ${token}`, "mcp-protocol-version": era };
  const connection = new AbortController();
  async function post(message) {
    const name = message.params?.name ?? message.params?.uri;
    const routing = era === ERAS[1] && { "mcp-method": message.method, ...(name && { "mcp-name": name }) };
    const options = { headers: { ...headers, ...routing }, body: line(message), signal: connection.signal };
    const response = await fetch(url, { method: "POST", ...options });
    const id = response.headers.get("mcp-session-id");
    if (id) headers["mcp-session-id"] = id;
    const body = await response.text();
    const messages = body.match(/(?<=^(data: ?)?)\{.*/gm) ?? [];
    assert.ok(response.ok || messages.length, `${response.status} ${body}`);
    for (const text of messages) mcp.receive(JSON.parse(text));
  }
  const mcp = client(post, era);
  await mcp.initialize();
  return { ...mcp, headers, hangUp: () => connection.abort() };
}
