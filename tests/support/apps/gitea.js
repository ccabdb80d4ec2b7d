// A fresh Gitea from conda-forge, with one account and an SQLite database.

import { mkdtempSync, rmSync } from "node:fs";
import { chown, copyFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { condaPackage } from "../system/conda.js";
import { end, launch, output } from "../system/processes.js";
import { until } from "../until.js";

const VERSION = "1.25.5";
const NOBODY = 65534;

const settings = (port) => `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
`;

/** Serves Gitea until the test file ends. */
export async function startGitea() {
  const account = { username: "gardener", password: "turnip-trowel-42" };
  // Gitea refuses to run as root, and another user can enter neither the rig's folder nor root's checkout.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const home = mkdtempSync(path.join(tmpdir(), "lendtab-gitea-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const [program, config, port] = [path.join(home, "gitea"), path.join(home, "app.ini"), await freePort()];
  await copyFile(path.join(await condaPackage("gitea", VERSION, "--no-deps"), "bin/gitea"), program);
  await writeFile(config, settings(port));
  if (user.uid) for (const file of [home, config]) await chown(file, user.uid, user.gid);

  const env = { PATH: process.env.PATH, HOME: home, USER: "gitea", GITEA_WORK_DIR: home };
  const options = { ...user, cwd: home, env };
  const gitea = (...args) => output(program, ["--config", config, ...args], options);
  await gitea("migrate");
  const identity = ["--username", account.username, "--password", account.password];
  await gitea("admin", "user", "create", ...identity, "--email", "gardener@example.com");
  const server = launch(program, ["--config", config, "web"], options);
  after(() => end(server));
  const url = (pathname) => `http://127.0.0.1:${port}${pathname}`;
  await until(async () => (await fetch(url("/api/healthz"))).ok, { what: "Gitea to start", timeout: 90_000 });

  const authorization = `Basic ${btoa(`${account.username}:${account.password}`)}`;
  return {
    account,
    url,
    /** What the API answers, as the account. With a body it is a POST. */
    async api(pathname, body) {
      const response = await fetch(url(`/api/v1${pathname}`), {
        headers: { authorization, "content-type": "application/json" },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      });
      if (!response.ok) throw new Error(`${pathname}: ${response.status} ${await response.text()}`);
      return response.json();
    },
  };
}
