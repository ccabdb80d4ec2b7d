// The frames that a released client sent, sent again to today's host and relay.

import { connect } from "node:net";
import test from "node:test";
import { BSK } from "../support/bsk.js";
import { startRig, until } from "../support/index.js";
import { end, launch } from "../support/system/processes.js";
import { assertStillOffered, leavesOf, RELEASES } from "./pins.js";
import { prepare } from "./scenarios/commands.js";
import { decode, encode, replyFacts, withValues } from "./scenarios/frames.js";

const rig = await startRig();
const ASKS_THE_PERSON = ["tab borrow", "request-help"];
const methodOf = (message) => message.call?.call.method;

/** Sends one connection's messages, each once the last has its answer. `ids` maps recorded ids to this run's. */
async function exchange({ input, output, close }, recorded, ids) {
  const chunks = [];
  output.on("data", (bytes) => chunks.push(bytes));
  const received = () => decode(Buffer.concat(chunks));
  for (const [count, message] of recorded.sent.entries()) {
    input.write(encode(JSON.parse(JSON.stringify(message), (_, value) => ids.get(value) ?? value)));
    const call = {
      get running() {
        return received().length <= count;
      },
    };
    if (ASKS_THE_PERSON.includes(methodOf(message))) await rig.person.allow(call);
    await until(() => !call.running, { every: 2, what: `an answer to ${JSON.stringify(message)}` });
    for (const [at, id] of leavesOf(received())) {
      if (at in recorded.ids && !ids.has(recorded.ids[at])) ids.set(recorded.ids[at], id);
    }
  }
  await close();
  return received();
}

/** Makes each recorded connection again, and gives the facts of the replies. */
async function resend(lines, open) {
  const [facts, ids, transfers] = [[], new Map(), []];
  for (const recorded of lines.map((line) => JSON.parse(withValues(rig, line)))) {
    const method = methodOf(recorded.sent[1]);
    const send = async () => {
      const received = await exchange(open(), recorded, ids);
      // A client watches a download for as long as it takes.
      if (method === "transfer watch" && JSON.stringify(received).includes('"in_progress"')) return send();
      facts.push(...replyFacts(recorded.sent, received));
    };
    if (!method?.startsWith("transfer ")) await Promise.all(transfers.splice(0));
    // These are answered only after further connections have carried their bytes.
    if (["upload", "download"].includes(method)) transfers.push(send());
    else await send();
  }
  return facts;
}

for (const release of RELEASES) {
  test(`${release.name}: the socket`, async () => {
    await prepare(rig);
    const { sock_path } = await rig.bsk.json("status");
    const facts = await resend(release.lines("socket-frames.jsonl"), () => {
      const socket = connect(sock_path);
      return { input: socket, output: socket, close: () => socket.destroy() };
    });
    assertStillOffered(release.lines("socket-replies.txt"), facts);
  });

  test(`${release.name}: the relay`, async () => {
    const facts = await resend(release.lines("relay-frames.jsonl"), () => {
      const relay = launch(BSK, ["relay"], { env: rig.env, stdio: ["pipe", "pipe", "inherit"] });
      return { input: relay.stdin, output: relay.stdout, close: () => end(relay) };
    });
    assertStillOffered(release.lines("relay-replies.txt"), facts);
  });
}
