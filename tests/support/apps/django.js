// A fresh Django project with its stock admin site.

import { mkdir } from "node:fs/promises";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { end, launch, output } from "../system/processes.js";
import { pythonWith } from "../system/python.js";
import { until } from "../until.js";

const QUERY = `
import json, sqlite3, sys
database = sqlite3.connect("db.sqlite3")
database.row_factory = sqlite3.Row
print(json.dumps([dict(row) for row in database.execute(sys.argv[1], json.loads(sys.argv[2]))]))`;

/** Makes and serves a project in the rig's scratch folder, until the test file ends. */
export async function startDjango(rig) {
  const interpreter = await pythonWith("apps/django");
  const admin = { username: "admin", password: "turnip-trowel-42" };
  const cwd = path.join(rig.dir, "django");
  await mkdir(cwd);
  const options = { cwd, env: { ...rig.env, DJANGO_SUPERUSER_PASSWORD: admin.password } };
  const python = (...args) => output(interpreter, args, options);
  await python("-m", "django", "startproject", "garden", ".");
  await python("manage.py", "migrate");
  await python(
    "manage.py",
    "createsuperuser",
    "--noinput",
    "--username",
    admin.username,
    "--email",
    "admin@example.com",
  );

  const address = `127.0.0.1:${await freePort()}`;
  const server = launch(interpreter, ["manage.py", "runserver", address, "--noreload"], options);
  after(() => end(server));
  const url = (pathname) => `http://${address}${pathname}`;
  await until(async () => (await fetch(url("/admin/login/"))).ok, { what: "Django to start" });
  return {
    admin,
    url,
    /** The rows of an SQL query, as objects. */
    query: async (sql, ...parameters) =>
      JSON.parse(await python("-c", QUERY, sql, JSON.stringify(parameters))),
    /** Runs Python in the project's shell, where the models are already imported. */
    shell: (code) => python("manage.py", "shell", "--verbosity", 0, "--command", code),
  };
}
