// Borrows a tab, clicks its Save button and returns it, with the official TypeScript SDK.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { command, url, token, modern, tab } = JSON.parse(process.argv[2]);
const transport = url
  ? new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    })
  : new StdioClientTransport({ command, args: ["mcp"], env: process.env });
const client = new Client(
  { name: "typescript-sdk", version: "1" },
  { versionNegotiation: { mode: modern ? "auto" : "legacy" } },
);
await client.connect(transport);

async function call(name, args) {
  const { content, isError } = await client.callTool({ name, arguments: args });
  if (isError) throw new Error(content[0].text);
  return content[0].text;
}

const { tools } = await client.listTools();
const session = await call("session", { action: "start" });
await call("tab_borrow", { session, tab });
const [, target] = (await call("observe", { session })).match(/@(e\d+) button "Save"/);
await call("pointer", { action: "click", session, target });
const returned = await call("tab", { action: "return", session, tab });
await call("session", { action: "stop", session });
console.log(
  JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools: tools.length, returned }),
);
await client.close();
