// Virtual environments in tests/.cache.

import { copyFile, readFile } from "node:fs/promises";
import path from "node:path";
import { output } from "./processes.js";

/** A Python that has the packages of `tests/FOLDER/requirements.txt`, which are installed if need be. */
export async function pythonWith(folder, ...pipFlags) {
  const wanted = path.join(import.meta.dirname, "../..", folder, "requirements.txt");
  const venv = path.join(import.meta.dirname, "../../.cache", `python-${path.basename(folder)}`);
  const [python, installed] = [path.join(venv, "bin/python"), path.join(venv, "requirements.txt")];
  if ((await readFile(installed, "utf8").catch(() => "")) === (await readFile(wanted, "utf8"))) return python;
  console.log(`Installing the Python packages of tests/${folder} into tests/.cache`);
  await output("python3", ["-m", "venv", "--clear", venv]);
  await output(python, ["-m", "pip", "install", "--quiet", ...pipFlags, "--requirement", wanted], {
    timeout: 600_000,
  });
  await copyFile(wanted, installed);
  return python;
}
