// Console positions through source maps of the kinds that bundlers write, and without one.

import assert from "node:assert/strict";
import test from "node:test";
import { startRig, until } from "../../support/index.js";

const rig = await startRig({ covered: true });
const { server } = rig;

/** Its second line is line `line` of `src/cart.ts`. */
const CODE = "function total() {\n  throw new Error('no prices');\n}\n";
const mapTo = (line) =>
  JSON.stringify({ version: 3, sources: ["src/cart.ts"], mappings: `;AA${"ACEGIKMOQS"[line - 1]}A` });
const inline = (line) => `data:application/json;charset=utf-8;base64,${btoa(mapTo(line))}`;

function serve(path, body, headers = () => ({})) {
  return server.route(path, (_, response) =>
    response.writeHead(200, { "content-type": "text/javascript", ...headers() }).end(body()),
  );
}

const open = (script) =>
  rig.session(server.page(`<script src="${script}"></script><button onclick="total()">Sum</button>`));

test("a map is found inline, by a comment or by a header, and in a bundle of evaluated modules", async () => {
  serve("/cart.map", () => mapTo(7));
  const evaluated = `${CODE}//# sourceMappingURL=${inline(7)}\n//# sourceURL=webpack-internal:///./cart.ts\n`;
  for (const script of [
    serve("/inline.js", () => `${CODE}//# sourceMappingURL=${inline(7)}`),
    serve("/comment.js", () => `${CODE}//# sourceMappingURL=cart.map\r\n`),
    serve(
      "/header",
      () => CODE,
      () => ({ sourcemap: "/cart.map" }),
    ),
    serve("/bundle.js", () => `eval(${JSON.stringify(evaluated)})`),
  ]) {
    const agent = await open(script);
    assert.match(await agent("click", "button"), /page error: ".*no prices \(cart\.ts:7\)"/, script);
    const [{ url, line, stack_trace }] = (await agent.json("console", "--include-stack")).entries;
    assert.match(url, /src\/cart\.ts$/);
    assert.deepEqual([line, stack_trace[0].url, stack_trace[0].line], [7, url, 7]);
  }
});

test("a map that is missing, or is a page, is named, and the position stays as it was served", async () => {
  for (const [map, why] of [
    [server.page("", { status: 404 }), "status 404"],
    [server.page("The application"), "it is not a valid source map"],
    [server.otherSite("/cart.map"), "it is on another server"],
  ]) {
    const agent = await open(serve("/lost.js", () => `${CODE}//# sourceMappingURL=${map}`));
    assert.match(await agent("click", "button"), new RegExp(`\\(lost\\.js:2\\)[^]*note: .*${why}`));
    assert.match(
      await agent("console"),
      new RegExp(`lost\\.js:2:\\d+\\][^]*note: .*source map of .*lost.js.*${why}`),
    );
  }
});

test("an edit changes no position that was logged, and gives none to the code from before it", async () => {
  let line = 7;
  const script = serve(
    "/edited.js",
    () => `${CODE}//# sourceMappingURL=${inline(line)}`,
    () => ({ etag: `"${line}"` }),
  );
  const lines = async (agent) => (await agent.json("console")).entries.map((it) => it.line);
  const [early, late] = [await open(script), await open(script)];
  await early("click", "button");
  line = 9;
  assert.match(await late("click", "button"), /edited\.js:2.*has changed since the page loaded it/s);
  await early("reload");
  await early("click", "button");
  await until(async () => (await lines(early)).length === 2);
  assert.deepEqual(await lines(early), [7, 9]);
});
