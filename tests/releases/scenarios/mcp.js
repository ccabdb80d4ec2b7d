// What the MCP server lists and serves, and whether it accepts an argument that it does not list.

import { httpClient, httpServer, POST_HEADERS, stdioClient } from "../../support/agent/mcp.js";
import { shapeOf } from "../pins.js";

const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];

/** No command takes this, and it sorts after every real name. */
const UNKNOWN = "zzz";

/** Whether a tool takes these arguments. The call is refused for one more that nothing takes, so it never runs. */
export async function accepts(mcp, tool, args) {
  const { content, isError } = await mcp.call(tool, { ...args, [UNKNOWN]: 1 });
  const [problem] = content?.[0].text.split("\n") ?? [""];
  return isError === true && problem.match(/"[^"]*"/g)?.join() === `"${UNKNOWN}"`;
}

function toolFacts({ name, annotations, inputSchema: { properties, required = [] } }) {
  const argumentFacts = ([key, { type, items, default: usual, enum: choices = items?.enum ?? [] }]) => [
    `${key}: ${type}${items ? ` of ${items.type}` : ""}`,
    ...(required.includes(key) ? [] : [`${key} is optional`]),
    ...(usual === undefined ? [] : [`${key} defaults to ${usual}`]),
    ...choices.map((choice) => `${key} = ${choice}`),
  ];
  const hints = Object.entries(annotations).map(([hint, value]) => `${hint} = ${value}`);
  return [...hints, ...Object.entries(properties).flatMap(argumentFacts)].map((fact) => `${name} | ${fact}`);
}

async function listingFacts(transport, mcp) {
  const { tools } = await mcp.request("tools/list");
  return tools.flatMap(toolFacts).map((fact) => `${transport} ${fact}`);
}

export async function stdioFacts(rig, t) {
  const facts = await listingFacts("stdio", await stdioClient(rig, t));
  for (const era of REVISIONS.slice(0, -1)) {
    const { request } = await stdioClient(rig, t, { era });
    facts.push(`revision ${era} | lists tools: ${(await request("tools/list")).tools.length > 0}`);
  }
  return facts;
}

export async function httpFacts(rig, t) {
  const served = await httpServer(rig, t);
  const mcp = await httpClient(served, REVISIONS.at(-1));
  const facts = await listingFacts("http", mcp);
  await mcp.text("wait", { action: "ms", duration: "1ms" });

  const authorization = `Bearer ${served.token}`;
  const clientInfo = { name: "pins", version: "1" };
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params });
  async function request(name, method, route, headers, body) {
    const response = await fetch(new URL(route, served.url), { method, headers, body });
    const add = (fact) => facts.push(`${method} ${route}${name} | ${fact}`);
    add(`status ${response.status}`);
    if (response.ok) add(`type ${response.headers.get("content-type")}`);
    return { response, add };
  }

  const health = await request("", "GET", "/health");
  health.add(await health.response.text());
  await request(" with no token", "GET", "/metrics");
  await request(" with no token", "POST", "/mcp", POST_HEADERS, body);
  await request(
    " from a page",
    "POST",
    "/mcp",
    { ...POST_HEADERS, authorization, origin: rig.server.url() },
    body,
  );
  const metrics = await request("", "GET", "/metrics", { authorization });
  for (const line of (await metrics.response.text()).match(/^# TYPE .*|^lendtab_\S+/gm)) metrics.add(line);

  const opened = await request("", "POST", "/mcp", { ...POST_HEADERS, authorization }, body);
  const { result } = JSON.parse((await opened.response.text()).match(/\{.*/)[0]);
  shapeOf(result, "$").forEach(opened.add);
  const headers = {
    ...POST_HEADERS,
    authorization,
    "mcp-session-id": opened.response.headers.get("mcp-session-id"),
  };
  await (await request("", "GET", "/mcp", headers)).response.body.cancel();
  await request("", "DELETE", "/mcp", headers);
  return facts;
}
