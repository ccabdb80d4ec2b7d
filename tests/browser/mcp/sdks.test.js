// The official MCP clients, over both transports and in both eras of the protocol.

import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { allowed, ERAS, httpServer } from "../../support/agent/mcp.js";
import { BSK } from "../../support/bsk.js";
import { startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";
import { pythonWith } from "../../support/system/python.js";

const SDKS = {
  TypeScript: [process.execPath, "./clients/borrow.js"],
  Python: [await pythonWith("browser/mcp/clients"), "./clients/borrow.py"],
};

const rig = await startRig();
const { person, server } = rig;

for (const [sdk, [program, script]] of Object.entries(SDKS)) {
  for (const transport of ["stdio", "HTTP"]) {
    for (const era of ERAS) {
      test(`${sdk} over ${transport}, ${era}: borrow, observe, click and return`, async (t) => {
        const tab = await person.openTab(server.page(`<button onclick="report('saved')">Save</button>`));
        const { url, token } = transport === "HTTP" ? await httpServer(rig, t) : {};
        const job = JSON.stringify({ command: BSK, url, token, modern: era === ERAS[1], tab: tab.id });
        const done = output(program, [path.join(import.meta.dirname, script), job], { env: rig.env });
        const { version, tools, returned } = JSON.parse(await allowed(person, done));
        assert.deepEqual([version, tools > 0, returned.startsWith("returned")], [era, true, true]);
        await server.reported("saved");
        assert.equal(server.reports("saved").length, 1);
        assert.equal((await rig.witness.tabs.get(tab.id)).windowId, tab.windowId);
      });
    }
  }
}
