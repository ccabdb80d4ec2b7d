// code-server from conda-forge on a scratch folder, with nothing that would reach the network.

import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { condaPackage } from "../system/conda.js";
import { end, launch } from "../system/processes.js";
import { until } from "../until.js";

const VERSION = "4.114.0";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "chat.disableAIFeatures": true,
  // It is on by default, and would save for an agent that had failed to.
  "files.autoSave": "off",
};

/** Serves a new folder that holds `files`, a text for each name, until the test file ends. */
export async function startCodeServer(rig, files = {}) {
  const prefix = await condaPackage("code-server", VERSION);
  const [folder, data] = ["project", "code-server"].map((name) => path.join(rig.dir, name));
  await mkdir(folder);
  for (const [name, text] of Object.entries(files)) await writeFile(path.join(folder, name), text);
  await mkdir(path.join(data, "User"), { recursive: true });
  await writeFile(path.join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  await writeFile(path.join(rig.env.HOME, ".bashrc"), "PS1='shell ready> '\n");
  const port = await freePort();
  const flags = [
    "--auth=none",
    `--bind-addr=127.0.0.1:${port}`,
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
    `--user-data-dir=${data}`,
    `--extensions-dir=${path.join(data, "extensions")}`,
  ];
  const entry = path.join(prefix, "share/code-server/out/node/entry.js");
  const env = { ...rig.env, SHELL: "/bin/bash", EXTENSIONS_GALLERY: "{}" };
  const server = launch(path.join(prefix, "bin/node"), [entry, ...flags], { cwd: folder, env });
  // Terminals have process groups of their own, so the server must be let to end them.
  after(() => end(server, "SIGTERM"));
  const origin = `http://127.0.0.1:${port}`;
  await until(async () => (await fetch(`${origin}/healthz`)).ok, {
    what: "code-server to start",
    timeout: 120_000,
  });
  return { folder, url: `${origin}/?folder=${encodeURIComponent(folder)}` };
}
