// A second extension, through which tests see and arrange the browser without asking the product.

import { cp, writeFile } from "node:fs/promises";
import path from "node:path";
import { json } from "node:stream/consumers";
import { until } from "../until.js";

/**
 * Writes the witness extension to `folder` and returns its `chrome` object, as in
 * `await witness.tabs.get(id)`. Calls run one at a time.
 */
export async function prepareWitness(folder, server, kind) {
  let poll;
  let answer = {};
  const url = server.route(`/${path.basename(folder)}`, async (request, response) => {
    answer = await json(request);
    poll = response;
  });
  await cp(path.join(import.meta.dirname, "witness"), folder, { recursive: true });
  if (kind === "firefox")
    await cp(path.join(folder, "manifest.firefox.json"), path.join(folder, "manifest.json"));
  await writeFile(path.join(folder, "rig.json"), JSON.stringify({ url }));

  let lastId = 0;
  async function send(call) {
    const id = ++lastId;
    // A reply can get lost on its way, so every poll is given the call until one brings its answer.
    const answered = () => {
      if (answer.id === id) return true;
      poll?.end(JSON.stringify({ id, ...call }));
      poll = undefined;
    };
    const what = `the witness extension to answer chrome.${call.api}.${call.method}`;
    await until(answered, { what, timeout: 60_000, every: 2 });
    if (answer.error) throw new Error(`chrome.${call.api}.${call.method}: ${answer.error}`);
    return answer.value;
  }

  let queue = Promise.resolve();
  function enqueue(call) {
    const result = queue.then(() => send(call));
    queue = result.catch(() => {});
    return result;
  }
  const methodsOf = (api) =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...args) =>
            enqueue({ api, method, args }),
      },
    );
  return Object.fromEntries(
    ["contextualIdentities", "idle", "management", "runtime", "tabGroups", "tabs", "windows"].map((api) => [
      api,
      methodsOf(api),
    ]),
  );
}
