// `read --all` and `find --scroll`, on lists that draw only the rows in view.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stdioClient } from "../../support/agent/mcp.js";
import { BSK } from "../../support/bsk.js";
import { eventually, startRig } from "../../support/index.js";
import { csvOf, virtualPage } from "./pages.js";

const rig = await startRig({ covered: true });
const { server } = rig;
const items = (markdown) => markdown.match(/(?<=^- ).*/gm);
const numbered = (count, text) => Array.from({ length: count }, (_, n) => text(n));
const place = (agent) => agent("evaluate", "[box.scrollLeft, box.scrollTop].join()");

test("a grid is read both ways, with or without indexes, and put back", async () => {
  const agent = await rig.session();
  for (const aria of [true, false]) {
    await agent("navigate", virtualPage(server, `rows: 60, columns: 9, aria: ${aria}`));
    await agent("evaluate", "box.scrollTo(200, 700)");
    assert.equal(await agent("read", "--table", "--all"), csvOf(60, 9));
    assert.equal(await place(agent), "200,700");
  }
});

test("rows that are identical, or load late, each come once", async () => {
  const agent = await rig.session(virtualPage(server, `rows: 80, text: () => "Kale"`));
  const same = await agent.json("read", "--all");
  assert.deepEqual([items(same.text), same.truncated], [numbered(80, () => "Kale"), false]);
  assert.match(same.text, /# Beds\n\n- Kale[\s\S]*Kale\n\nThe end$/);
  await agent("navigate", virtualPage(server, "rows: 120, late: 700"));
  assert.deepEqual(
    items(await agent("read", "--all")),
    numbered(120, (n) => `r${n}c0`),
  );
});

test("rows that are emptied when out of view are read too", async () => {
  const agent = await rig.session(
    server.page(`<div id=box style="height:300px;overflow:auto">${'<div style="height:100px"></div>'.repeat(30)}</div>
    <script>(box.onscroll = () => [...box.children].forEach((row, n) => {
      row.textContent = Math.abs(n * 100 - box.scrollTop - 100) < 400 ? "Post " + n : "";
    }))()</script>`),
  );
  assert.match(await agent("read"), /holds only 5 of about 30 rows/);
  assert.deepEqual(
    items(await agent("read", "--all")),
    numbered(30, (n) => `Post ${n}`),
  );
});

/** A page that adds 20 posts whenever its end shows, up to `count`. */
function feed(count) {
  const more = server.slow(100, "");
  return server.page(`<main><h1>News</h1><div id=posts></div><p id=end>More</p></main>
    <footer style="height:1500px">About</footer><script>
    const add = () => {
      for (let n = 0; n < 20 && posts.children.length < ${count}; n++)
        posts.insertAdjacentHTML("beforeend", "<article style='height:60px'>Post " + posts.children.length);
    };
    add();
    new IntersectionObserver(([it]) => it.isIntersecting && fetch("${more}").then(add)).observe(end);
    </script>`);
}

test("a feed is followed to its end, or to a limit that is stated", async () => {
  const agent = await rig.session(feed(70));
  const whole = await agent.json("read", "--all");
  assert.deepEqual(
    [whole.text.match(/Post \d+/g), whole.truncated],
    [numbered(70, (n) => `Post ${n}`), false],
  );
  assert.equal(await agent("evaluate", "scrollY"), "0");
  await agent("navigate", feed(1e9));
  const part = await agent.json("read", "--all", "--max-rows", 90);
  assert.deepEqual([items(part.text), part.truncated], [numbered(90, (n) => `Post ${n}`), true]);
  assert.match(part.text, /@warning stopped at the limit of 90 rows/);
});

test("a chat is read from its oldest message", async () => {
  const agent = await rig.session(
    server.page(`<div id=box style="height:300px;overflow:auto"></div><script>
    let next = 60;
    const older = () => {
      const before = box.scrollHeight;
      for (let n = 0; n < 20 && next > 0; n++) box.insertAdjacentHTML("afterbegin", "<div style='height:40px'>Word " + --next);
      box.scrollTop = box.scrollHeight - before;
    };
    older();
    box.onscroll = () => box.scrollTop < 10 && next > 0 && setTimeout(() => box.scrollTop < 10 && older(), 100);
    </script>`),
  );
  assert.deepEqual(
    (await agent("read", "--all")).match(/Word \d+/g),
    numbered(60, (n) => `Word ${n}`),
  );
  assert.equal(await place(agent), "0,2100");
});

test("a list goes back when the time runs out, and when the command is cancelled", async () => {
  const agent = await rig.session(virtualPage(server, "rows: 50000, aria: true"));
  await agent("evaluate", "box.scrollTop = 90");
  const part = await agent.json("read", "--all", "--timeout", "4s");
  assert.match(part.text, /@warning stopped after \d+ of 50000 rows, as the time ran out/);
  assert.deepEqual(
    items(part.text),
    numbered(part.row_count, (n) => `r${n}c0`),
  );
  assert.equal(await place(agent), "0,90");

  const call = agent.start("read", "--all");
  await server.reported("scrolled", ([, top]) => top === 0);
  await server.reported("scrolled", ([, top]) => top > 500);
  call.kill();
  await eventually(() => place(agent), "0,90");
});

test("--out keeps the rows out of the result, and a terminal sees progress", async (t) => {
  const agent = await rig.session(virtualPage(server, "rows: 300, columns: 3, aria: true"));
  const inTerminal = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]))";
  const terminal = agent.with({ command: ["python3", "-c", inTerminal, BSK], env: { TERM: "xterm" } });
  assert.match(await terminal("read", "--table", "--all", "--out", "beds.csv"), /\d+\/300 rows/);
  assert.equal(await readFile(path.join(rig.dir, "beds.csv"), "utf8"), `${csvOf(300, 3)}\n`);
  const result = await agent.json("read", "--table", "--out", "part.csv");
  assert.deepEqual([result.text, result.rows, result.truncated], ["", undefined, true]);

  const client = await stdioClient(rig, t);
  const read = { action: "read", session: agent.id, table: true, all: true, max_rows: 20 };
  assert.ok((await client.text("observe", read)).startsWith(`${csvOf(20, 3)}\n`));
  for (const flags of [
    ["--max-rows", 5],
    ["--all", "--max-rows", 0],
    ["--all", "--cursor", "1-1"],
  ])
    await agent.fails("invalid_argument", "read", ...flags);
});

test("find --scroll stops at a row that can be clicked, and a replay goes there again", async () => {
  const agent = await rig.session(virtualPage(server, "rows: 100"));
  const missed = await agent.json("find", "r100c0", "--scroll");
  assert.deepEqual([missed.total, missed.truncated], [0, false]);
  assert.equal(await agent("read").then((text) => /r\d+c0/.exec(text)[0]), "r0c0");
  const { matches } = await agent.json("find", "r77c0", "--scroll");
  await agent("click", matches[0].ref);
  await server.reported("clicked", 77);
  await agent("find", "Beds");
  await agent("trace", "--out", "beds.json");
  const { steps } = JSON.parse(await readFile(path.join(rig.dir, "beds.json"), "utf8"));
  assert.deepEqual(
    steps.map((step) => step.op),
    ["navigate", "find", "find", "click"],
  );
  await agent("replay", "beds.json");
  await eventually(() => server.reports("clicked"), [77, 77]);
});

test("secrets in rows are masked, and cannot be searched for", async () => {
  const text = `(r) => r === 40 ? "Card 4242 4242 4242 4242" : "Bed " + r`;
  const agent = await rig.session(virtualPage(server, `rows: 60, aria: true, text: ${text}`));
  assert.match(items(await agent("read", "--all"))[40], /^Card .*•••/);
  assert.equal((await agent.json("find", "4242 4242", "--scroll")).total, 0);
});

test("a tab that is lent for reading is not scrolled", async () => {
  const tab = await rig.person.openTab(virtualPage(server, "aria: true"));
  const agent = await rig.session();
  await agent.borrow(tab.id, "--read-only");
  await agent.fails("loan_read_only", "read", "--all");
  await agent.fails("loan_read_only", "find", "r77c0", "--scroll");
  assert.match(await agent("read"), /14 of 200 rows/);
  assert.deepEqual(server.reports("scrolled"), []);
});
