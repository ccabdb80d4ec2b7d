// A SOCKS 5 proxy that stands for the internet: example.com leads to the fixture server, and no other name resolves.

import { once } from "node:events";
import { connect, createServer } from "node:net";

const [VERSION, BY_NAME] = [5, 3];
const [SUCCEEDED, HOST_UNREACHABLE] = [0, 4];
const reply = (status) => Buffer.from([VERSION, status, 0, 1, 0, 0, 0, 0, 0, 0]);

/** Gives its `port`, and the `hosts` that it has been asked for. */
export async function startSocks(fixturePort) {
  const hosts = [];
  const serve = async (client) => {
    await once(client, "data");
    client.write(Buffer.from([VERSION, 0]));
    const [request] = await once(client, "data");
    const host = request[3] === BY_NAME ? request.toString("latin1", 5, 5 + request[4]) : "an address";
    hosts.push(host);
    if (host !== "example.com") return client.end(reply(HOST_UNREACHABLE));
    client.write(reply(SUCCEEDED));
    const fixture = connect(fixturePort, "127.0.0.1").unref();
    client.pipe(fixture.on("error", () => client.destroy())).pipe(client);
  };
  const server = createServer((client) => serve(client.unref().on("error", () => {})).catch(() => {}));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { port: server.address().port, hosts };
}
