// A copy of the seed shop under Vite's development server, with its API on a second port.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { after } from "node:test";
import { freePort } from "../server.js";
import { end, launch } from "../system/processes.js";
import { until } from "../until.js";

export const VITE_PACKAGES = path.join(import.meta.dirname, "../../apps/vite/node_modules");

async function startApi() {
  const api = { orders: [], requests: [], sharesWeather: false };
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    api.requests.push(`${method} ${url}`);
    const shared = {
      "access-control-allow-origin": "*",
      "access-control-allow-headers": "content-type, authorization",
    };
    const answer = (status, body, headers = shared) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(body));
    if (method === "OPTIONS") return answer(200, {});
    if (url === "/weather")
      return answer(200, { forecast: "Rain by noon." }, api.sharesWeather ? shared : {});
    if (url === "/seeds")
      return answer(
        200,
        ["Kale", "Leek"].map((name) => ({ name, price: "2.40" })),
      );
    const order = JSON.parse(await text(request));
    if (!order.quantity) return answer(500, { error: "KeyError: quantity" });
    api.orders.push(order);
    answer(201, order);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close().closeAllConnections());
  return Object.assign(api, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Serves until the test file ends. `edit(file, old, new)` changes a source as a developer would. */
export async function startVite(rig) {
  const [root, port, api] = [path.join(rig.dir, "shop"), await freePort(), await startApi()];
  await cp(path.join(VITE_PACKAGES, "../shop"), root, { recursive: true });
  await symlink(VITE_PACKAGES, path.join(rig.dir, "node_modules"));
  await writeFile(path.join(root, "package.json"), '{ "type": "module" }');
  // Vite keeps its cache here, and so not among the packages that test runs share.
  await mkdir(path.join(root, "node_modules"));
  const flags = ["--host", "127.0.0.1", "--port", port, "--strictPort"];
  const server = launch(process.execPath, [path.join(VITE_PACKAGES, "vite/bin/vite.js"), ...flags], {
    cwd: root,
    env: { ...rig.env, VITE_API: api.url },
  });
  after(() => end(server, "SIGTERM"));
  const url = `http://127.0.0.1:${port}/`;
  await until(async () => (await fetch(`${url}src/main.jsx`)).ok, {
    what: "Vite to start",
    timeout: 120_000,
  });
  const edit = async (file, old, replacement) => {
    const source = await readFile(path.join(root, file), "utf8");
    assert.ok(source.includes(old), `${file} has no ${old}`);
    await writeFile(path.join(root, file), source.replace(old, replacement));
  };
  return { url, api, edit };
}
