// A Streamlit dashboard, with nothing that would reach the network.

import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { end, launch } from "../system/processes.js";
import { pythonWith } from "../system/python.js";
import { until } from "../until.js";

/** Serves tests/apps/streamlit/app.py until the test file ends. `state()` gives what its last run held. */
export async function startStreamlit(rig) {
  const python = await pythonWith("apps/streamlit");
  const [cwd, port] = [path.join(rig.dir, "dashboard"), await freePort()];
  await mkdir(cwd);
  const flags = [
    "--server.headless=true",
    "--server.address=127.0.0.1",
    `--server.port=${port}`,
    "--server.fileWatcherType=none",
    "--browser.serverAddress=127.0.0.1",
    "--browser.gatherUsageStats=false",
  ];
  const app = path.join(import.meta.dirname, "../../apps/streamlit/app.py");
  const server = launch(python, ["-m", "streamlit", "run", app, ...flags], { cwd, env: rig.env });
  after(() => end(server, "SIGTERM"));
  const url = `http://127.0.0.1:${port}/`;
  await until(async () => (await fetch(`${url}_stcore/health`)).ok, {
    what: "Streamlit to start",
    timeout: 120_000,
  });
  return { url, state: async () => JSON.parse(await readFile(path.join(cwd, "state.json"), "utf8")) };
}
