// Records the JSON of each command, and the frames that its client sends.

import { once } from "node:events";
import { readFile, rename } from "node:fs/promises";
import { connect, createServer } from "node:net";
import path from "node:path";
import test from "node:test";
import { BSK } from "../../support/bsk.js";
import { startRig } from "../../support/index.js";
import { factLog, recording, withoutImplied } from "../pins.js";
import { prepare, runCommands, runOtherCommands } from "../scenarios/commands.js";
import { decode, idsIn, replyFacts, withPlaceholders } from "../scenarios/frames.js";

const rig = await startRig();
const release = recording();

/** Stands between the rig's clients and its host while `work` runs, and gives the bytes of each connection. */
async function tapSocket(work) {
  const { sock_path: socket } = await rig.bsk.json("status");
  const moved = path.join(rig.dir, "host.sock");
  await rename(socket, moved);
  const connections = [];
  const proxy = createServer((client) => {
    const [host, sent, received] = [connect(moved), [], []];
    connections.push([sent, received]);
    client
      .on("data", (bytes) => sent.push(bytes))
      .on("error", () => {})
      .pipe(host);
    host
      .on("data", (bytes) => received.push(bytes))
      .on("error", () => {})
      .pipe(client);
  });
  await once(proxy.listen(socket), "listening");
  await work().finally(() => proxy.close());
  await rename(moved, socket);
  return connections.map((both) => both.map((chunks) => decode(Buffer.concat(chunks))));
}

function writeExchanges(name, exchanges) {
  const lines = exchanges.map(([sent, received]) => JSON.stringify({ sent, ids: idsIn(received) }));
  release.writeLines(
    `${name}-frames.jsonl`,
    lines.map((line) => withPlaceholders(rig, line)),
  );
  release.writeFacts(`${name}-replies.txt`, withoutImplied(exchanges.flatMap((it) => replyFacts(...it))));
}

test("results and frames", async () => {
  const log = factLog();
  const lent = await prepare(rig);
  writeExchanges("socket", await tapSocket(() => runCommands(rig, log, lent)));
  await runOtherCommands(rig, log);
  release.writeFacts("results.txt", withoutImplied(log.facts));
});

test("the relay's frames", async () => {
  const relayed = rig.bsk.with({ env: { BSK_RELAY: `sh -c 'tee sent | "${BSK}" relay | tee received'` } });
  const exchanges = [];
  for (const line of [
    "status",
    "logs",
    "session start --name far",
    "trace --session far",
    "session stop far",
  ]) {
    await relayed(...line.split(" "));
    const read = async (name) => decode(await readFile(path.join(rig.dir, name)));
    exchanges.push([await read("sent"), await read("received")]);
  }
  writeExchanges("relay", exchanges);
});
