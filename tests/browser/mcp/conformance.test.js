// The official conformance suite, against `bsk mcp --http`. docs/internals/compatibility.md says which scenarios do not apply.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import test from "node:test";
import { ERAS, httpServer } from "../../support/agent/mcp.js";
import { startRig } from "../../support/index.js";
import { output } from "../../support/system/processes.js";

const SUITE = path.join(import.meta.dirname, "./clients/conformance.js");

const APPLICABLE = {
  [ERAS[0]]: [
    "dns-rebinding-protection",
    "ping",
    "resources-list",
    "server-initialize",
    "server-session-lifecycle",
    "server-sse-multiple-streams",
    "tools-list",
  ],
  [ERAS[1]]: [
    "caching",
    "dns-rebinding-protection",
    "http-header-validation",
    "resources-list",
    "sep-2164-resource-not-found",
    "server-sse-multiple-streams",
    "server-stateless",
    "tools-list",
  ],
};

const INAPPLICABLE = [
  // These need the tools and resources of the suite's own sample server.
  /^(tools-call-|resources-read-|resources-templates-read|json-schema-|server-sse-polling|http-custom-header-)/,
  // These test optional capabilities that the server does not declare.
  /^(prompts-|completion-|logging-|resources-(un)?subscribe|tasks-)/,
  // The server asks the client nothing: only the person consents, in the browser.
  /^(elicitation-|input-required-)/,
];

/** Within the scenarios that apply, these need prompts or one of the sample tools. */
const INAPPLICABLE_CHECKS = [
  "sep-2549-prompts-list-caching-hints",
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-server-no-log-without-loglevel",
];

const rig = await startRig({ browser: false });

/** The suite cannot send a token. This adds one, and passes everything else on as it came. */
async function withToken(t, { url, token }) {
  const proxy = http.createServer((request, response) => {
    const headers = [...request.rawHeaders, "authorization", `Bearer ${token}`];
    const passed = http.request(url, { method: request.method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
      answer.pipe(response);
    });
    request.pipe(passed).on("error", () => response.destroy());
    response.on("close", () => passed.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

/** Each scenario that a revision requires, with the checks that it failed. */
async function run(url, era) {
  const results = path.join(rig.dir, era);
  const flags = ["--url", url, "--requirements", era, "--output-dir", results];
  await output(process.execPath, [SUITE, "server", ...flags], { timeout: 600_000 }).catch(() => {});
  const scenarios = {};
  for (const folder of await readdir(results)) {
    const checks = JSON.parse(await readFile(path.join(results, folder, "checks.json"), "utf8"));
    const name = folder.match(/^server-(.*)-\d{4}-\d\d-\d\dT/)[1];
    scenarios[name] = checks.filter((check) => check.status === "FAILURE");
  }
  return scenarios;
}

for (const era of ERAS) {
  test(`the scenarios of ${era} that apply pass`, async (t) => {
    const scenarios = await run(await withToken(t, await httpServer(rig, t)), era);
    const applicable = Object.keys(scenarios).filter((name) => !INAPPLICABLE.some((it) => it.test(name)));
    assert.deepEqual(applicable.sort(), APPLICABLE[era]);
    const failures = applicable.flatMap((name) => scenarios[name]);
    assert.deepEqual(
      failures.filter((check) => !INAPPLICABLE_CHECKS.includes(check.id)),
      [],
    );
  });
}
