// Helpers for the tests of uploads and downloads.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readdir } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** Gives a page `send(way, files)`, which posts each file and reports what the server received. */
export const SEND_FILES = `<script>
  async function send(way, files) {
    const post = async (file) => {
      const sha256 = await (await fetch("/hash", { method: "POST", body: file })).text();
      return { name: file.name, type: file.type, sha256 };
    };
    report(way, await Promise.all([...files].map(post)));
  }
</script>`;

export function takeUploads(server) {
  server.route("/hash", async (request, response) => {
    const hash = createHash("sha256");
    for await (const chunk of request) hash.update(chunk);
    response.end(hash.digest("hex"));
  });
}

export const attachment = (name) => ({
  "content-type": "text/csv",
  "content-disposition": `attachment; filename="${name}"`,
});

/** The names in the person's own downloads folder. */
export const personsDownloads = (rig) => readdir(path.join(rig.env.HOME, "Downloads")).catch(() => []);

/** The titles of the open file dialogs. */
export async function systemWindows(rig) {
  const { stdout } = await promisify(execFile)("wmctrl", ["-l"], { env: rig.env });
  return stdout.match(/(Open|Save) Files?$|File Upload|Enter name of file to save to/gm) ?? [];
}
