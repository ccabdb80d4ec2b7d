// A second extension, through which tests see and arrange the browser without asking the product.

import { cp, writeFile } from "node:fs/promises";
import path from "node:path";
import { json } from "node:stream/consumers";
import { until } from "./until.js";

/**
 * Writes the witness extension to `folder` and returns its `chrome` object, as in
 * `await witness.tabs.get(id)`. Calls run one at a time.
 */
export async function prepareWitness(folder, server) {
  let poll;
  const url = server.route(`/${path.basename(folder)}`, async (request, response) => {
    poll = { answer: await json(request), response };
  });
  await cp(path.join(import.meta.dirname, "witness"), folder, { recursive: true });
  await writeFile(path.join(folder, "rig.json"), JSON.stringify({ url }));

  const nextPoll = () => until(() => poll, { what: "the witness extension", timeout: 60_000, every: 2 });
  async function send(call) {
    const { response } = await nextPoll();
    poll = undefined;
    response.end(JSON.stringify(call));
    const { answer } = await nextPoll();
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
    ["management", "runtime", "tabGroups", "tabs", "windows"].map((api) => [api, methodsOf(api)]),
  );
}
