// The places in which a release's files were written, made again for today's build.

import { mkdirSync } from "node:fs";
import path from "node:path";
import { BSK } from "../../support/bsk.js";

/** The rig leads this name to its fixture server, so the files hold no port. */
export const SITE = "http://example.com";

export function servePlot(server) {
  server.page(
    `<title>Plot</title><form onsubmit="event.preventDefault(); if (!confirm('Sow?')) return;
      report('sown', Object.fromEntries(new FormData(this))); this.querySelector('output').textContent = 'Planted'">
    <label>Crop <input name="crop"></label> <label>Password <input name="password" type="password"></label>
    <label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
    <label><input name="wrap" type="checkbox"> Wrap</label> <button>Sow</button> <output></output></form>`,
    { path: "/plot" },
  );
  server.page(`<title>Shed</title><h1>Shed</h1><button onclick="report('paid')">Pay now</button>`, {
    path: "/shed",
  });
}

/**
 * A `bsk` runner that sees `folder` as /srv, with its user's home in /srv/user. An install's records hold
 * whole paths and are named by hashes of them, so they can only be read at the path where they were written.
 */
export function inFixedHome(rig, folder) {
  mkdirSync(path.join(folder, "user"), { recursive: true });
  const mounts = ["--dev-bind", "/", "/", "--bind", folder, "/srv", "--ro-bind", BSK, "/srv/bsk"];
  const env = ["env", "-i", "HOME=/srv/user", "PATH=/usr/bin:/bin", "BSK_BROWSER_WAIT_MS=1"];
  const runner = (...more) =>
    rig.bsk.with({ command: ["bwrap", ...mounts, "--chdir", "/srv", ...env, ...more, "/srv/bsk"] });
  return Object.assign(runner(), { otherHome: runner("BSK_HOME=/srv/user/other-home") });
}
