// JupyterLab on an empty folder, with nothing that would reach the network.

import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { end, launch } from "../system/processes.js";
import { pythonWith } from "../system/python.js";
import { until } from "../until.js";

/** Serves a folder in the rig's scratch folder, until the test file ends. */
export async function startJupyter(rig) {
  const python = await pythonWith("apps/jupyter");
  const [cwd, port, token] = [path.join(rig.dir, "notebooks"), await freePort(), randomUUID()];
  await mkdir(cwd);
  const settings = path.join(rig.env.HOME, ".jupyter/lab/user-settings/@jupyterlab/apputils-extension");
  await mkdir(settings, { recursive: true });
  await writeFile(path.join(settings, "notification.jupyterlab-settings"), '{ "fetchNews": "false" }');
  const flags = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    `--port=${port}`,
    `--IdentityProvider.token=${token}`,
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  const server = launch(python, ["-m", "jupyterlab", ...flags], { cwd, env: rig.env });
  // Kernels have process groups of their own, so the server must be let to end them.
  after(() => end(server, "SIGTERM"));
  const url = (pathname) => `http://127.0.0.1:${port}${pathname}`;
  /** What the REST API answers. */
  const api = async (pathname) => {
    const response = await fetch(url(`/api${pathname}`), { headers: { authorization: `token ${token}` } });
    if (!response.ok) throw new Error(`${pathname}: ${response.status} ${await response.text()}`);
    return response.json();
  };
  await until(() => api("/status"), { what: "JupyterLab to start", timeout: 120_000 });
  return { token, url, api, folder: cwd };
}
