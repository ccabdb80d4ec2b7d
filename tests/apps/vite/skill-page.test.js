// Runs every command that the skill's page for developers shows, on the seed shop.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { startVite } from "../../support/apps/vite.js";
import { BSK, ROOT } from "../../support/bsk.js";
import { examples } from "../../support/examples.js";
import { isFirefox, startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";

const rig = await startRig({ covered: true, flags: ["--enable-features=WebMCPTesting"] });
const app = await startVite(rig);

test("every command in skill/references/developing.md runs", async () => {
  const agent = await rig.session();
  const blocks = examples(await readFile(path.join(ROOT, "skill/references/developing.md"), "utf8"));
  const lines = blocks.filter((it) => !it.inline).flatMap((it) => it.lines);
  assert.ok(lines.length > 20, "the examples were not found");
  for (const shown of lines) {
    // The shop has no polyfill for WebMCP, and Firefox none of its own.
    if (isFirefox && shown.includes("page-tool call")) continue;
    // The person's part is in picking.test.js.
    const ending = shown.includes("--pick") ? " --timeout 300ms | grep timed_out" : "";
    // The catalogue has a broken image.
    if (shown.includes("assert")) await agent("navigate", `${app.url}order`);
    const line = shown
      .replace("localhost:5173", app.url)
      .replace(" e7", " 'nav a:first-child'")
      .replace(/^bsk/, BSK);
    const env = { ...rig.env, BSK_SESSION: agent.id };
    await output("bash", ["-c", line + ending], { env, cwd: rig.dir }).catch((error) =>
      assert.fail(`\`${shown}\`: ${error.stdout} ${error.message}`),
    );
    if (shown.includes("navigate")) await agent("wait", "--text", "Leek", "--timeout", "60s");
  }
});
