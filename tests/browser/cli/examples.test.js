// Runs every command that the skill and the README show. One that fails, or that nothing here can run, fails the test.
//
// A new example usually needs nothing. Otherwise give it a row in one of the tables below.

import assert from "node:assert/strict";
import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { stripVTControlCharacters } from "node:util";
import { allowed } from "../../support/agent/mcp.js";
import { BSK, ROOT } from "../../support/bsk.js";
import { examples } from "../../support/examples.js";
import { attachment } from "../../support/files.js";
import { findRef, startRig, until } from "../../support/index.js";
import { output } from "../../support/system/processes.js";
import { pdf, sendPdf } from "../observe/pdf-files.js";

const rig = await startRig();
const { bsk, person, server } = rig;
const PAGE = server.url("/examples/index.html");

/** Code spans that are names or output. */
const NOT_COMMANDS = [
  "bsk",
  "none",
  "committed",
  "unknown",
  "nothing changed",
  "page error:",
  "request failed:",
  "page status:",
  "refused:",
];

/** Commands that build Lendtab or run this suite. demo.test.js and with-toolchain.test.js cover those scripts. */
const BUILDS = /^(installers\/|tests\/)/;

/** The whole command that a fragment or a bare name stands for. */
const COMPLETIONS = {
  "--viewport": "observe --viewport",
  "--diff": "observe --diff",
  "--role button --name Save": "click --role button --name Save",
  "--label Email": "fill --label Email --value TEXT",
  '--by-text "Show more"': 'click --by-text "Show more"',
  "click --count 2": "click T --count 2",
  "--x --y": "click --x 10 --y 10",
  "--delta-x": "drag --x 10 --y 10 --delta-x 40",
  "read --pages 2-3": "read --url FILE.pdf --pages 2-3",
  "--option": "select T --option Small",
  "--no-text": "wait --no-text Loading",
  "--stable 2s": "wait --stable 2s",
  "--caret after": "select-text --text WORDS --caret after",
  "fill --replace OLD --value NEW": "fill --label Email --value OLD && bsk fill --replace OLD --value NEW",
  'paste --html "<h2>Hi</h2>"': 'focus --label Email && bsk paste --html "<h2>Hi</h2>"',
  "read --table --all --out FILE": "read --table --all --out rows.csv",
  "read --all T": "read --all table",
  "--url": "wait --url examples",
  "T --gone": "wait .spinner --gone",
  "download --url URL": "download --url /prices.csv --out by-url.csv",
  "--dialog accept": "click --role button --name Delete --dialog accept",
  '--note "why"': 'click T --note "why"',
  "--help": "observe --help",
  "--json": "observe --json",
  "--scripts": "tab borrow 12 --scripts",
  '--foreground "REASON"': 'screenshot --foreground "REASON"',
  "--name TASK --owner YOU": "session start --name TASK --owner YOU",
  "--owner YOU": "tab list --session TASK --owner YOU",
  "bsk inbox --wait": "inbox --wait --timeout 100ms 2>&1 | grep reason=wait_timeout",
  "@more observe --cursor TOKEN": "observe --cursor TOKEN",
  evaluate: "evaluate document.title",
  find: "find kale",
  inspect: "inspect T",
  wait: "wait --text Saved",
  batch: "batch --step observe",
  "tab keep": "tab create --url URL && bsk tab keep",
  "--title": "assert --title e",
  "assert --response": "reload && bsk assert --response examples",
  "--response": "reload && bsk assert --response examples",
  "--no-console-errors": "assert --no-console-errors",
  "T --state enabled": "assert T --state enabled",
  "--require text=Saved": "click T --require text=Saved",
  "evidence --out DIR/": "evidence --out proof",
  // A session of its own, whose flow is short.
  "memory save NAME": `session start --name NAME && export BSK_SESSION=NAME
    bsk navigate URL && bsk fill --label Email --value ann && bsk assert --text Saved
    bsk memory save NAME`,
  "--from STEP": "memory save tail --session NAME --from 2",
  "--value-file -": "fill --label Email --value-file - < notes.txt",
  "--set FIELD=TEXT": "replay NAME --set email=TEXT",
};

/** What each placeholder stands for. A ref or T is the control in TARGETS. */
const PLACEHOLDERS = {
  "localhost:3000": () => PAGE,
  URL: () => PAGE,
  "/prices.csv": () => server.url("/prices.csv"),
  "FILE.pdf": () =>
    server.route("/FILE.pdf", (_, response) => sendPdf(response, pdf("Kale", "Leek", "Beet"))),
  kqzt: ({ printed }) => printed,
  12: ({ personsTab }) => personsTab.id,
  ID: async ({ session }) =>
    (await bsk.json("tab", "list", "--session", session, "--scope", "agent")).tabs[0].tab_id,
  T2: (reader) => refOf(reader, ["button", "Save"]),
  TOKEN: async ({ session }) =>
    (await bsk.json("observe", "--session", session, "--max-tokens", 100)).next_cursor,
  TEXT: () => "kale",
  WORDS: () => "Remember",
  LABEL: () => "Large",
  FILE: () => "picture.png",
  PATH: () => "notes.txt",
  "DIR/": () => "saved/",
  '"REASON"': () => '"To see the chart"',
  TASK: () => "seeds",
  YOU: () => "tester",
};

/** By command: the control that it is aimed at, and the event that the page must then report. */
const TARGETS = {
  click: ["button", "Add", "click"],
  hover: ["button", "Add"],
  drag: ["button", "Add", "pointerup"],
  fill: ["searchbox", "Find", "input"],
  type: ["searchbox", "Find", "keydown"],
  paste: ["searchbox", "Find", "input"],
  select: ["combobox", "Size", "change"],
  check: ["checkbox", "Remember me", "change"],
  uncheck: ["checkbox", "Remember me", "change"],
  upload: ["button", "Photo", "change"],
  download: ["link", "Price list"],
  read: ["link", "Red kale"],
};

const ASKS_THE_PERSON = /^bsk (tab borrow|request-help|.* --confirm) /;

server.route("/prices.csv", (_, response) =>
  response.writeHead(200, attachment("prices.csv")).end("kale,3\n"),
);
await writeFile(path.join(rig.dir, "notes.txt"), "notes");
await mkdir(path.join(rig.dir, "bin"));
await symlink(BSK, path.join(rig.dir, "bin/bsk"));
// So that there is a harness to find.
await mkdir(path.join(rig.env.HOME, ".claude"));

async function refOf({ session }, [role, name]) {
  return findRef(await bsk("snapshot", "--session", session), role, name);
}

async function withRealValues(line, reader, target = TARGETS.click) {
  const words = [];
  for (const word of line.split(/([ =\n])/)) {
    if (/^(T|\[?e\d+\]?)$/.test(word)) words.push(await refOf(reader, target));
    else words.push(Object.hasOwn(PLACEHOLDERS, word) ? await PLACEHOLDERS[word](reader) : word);
  }
  return words.join("");
}

/** Runs a line in a shell, and keeps what it printed and the session that it exported. */
async function run(line, reader) {
  const target = TARGETS[line.split(" ")[1]];
  const event = target?.[2];
  const seen = server.reports(event).length;
  const script = `set -e\n${await withRealValues(line, reader, target)}\nprintf '\\n%s' "\${BSK_SESSION:?}"`;
  const env = { ...rig.env, PATH: `${rig.dir}/bin:${rig.env.PATH}`, BSK_SESSION: reader.session };
  const call = output("bash", ["-c", `exec </dev/null\n${script}`], { env, cwd: rig.dir });
  const lines = (await (ASKS_THE_PERSON.test(line) ? allowed(person, call) : call)).split("\n");
  reader.session = lines.pop();
  reader.printed = lines.join("\n").trim();
  if (event) await until(() => server.reports(event).length > seen, { what: `${event} in the page` });
}

for (const page of ["skill/SKILL.md", "README.md"]) {
  test(`every command in ${page} runs`, async (t) => {
    const personsTab = await person.openTab(PAGE);
    const agent = await rig.session(`${PAGE}?earlier`);
    await agent("navigate", PAGE);
    const [ran, failures] = [new Set(), []];
    for (const { inline, lines } of examples(await readFile(path.join(ROOT, page), "utf8"))) {
      const reader = { session: agent.id, personsTab };
      for (const shown of lines) {
        if (inline ? NOT_COMMANDS.includes(shown) || ran.has(shown) : BUILDS.test(shown)) continue;
        const line = inline ? (COMPLETIONS[shown] ?? shown).replace(/^(bsk )?/, "bsk ") : shown;
        await run(line, reader).catch((error) => failures.push(`\`${shown}\`: ${error.message}`));
        ran.add(shown);
      }
    }
    assert.ok(failures.length === 0, failures.join("\n"));
    assert.ok(ran.has("bsk session stop"), "the examples were not found");
    t.diagnostic(`${ran.size} commands`);
  });
}

test("the picker installs the skill for what is ticked at a terminal", async () => {
  const terminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
  const [toggle, down] = [" ", "\\033[B"];
  const keys = `${toggle}${down.repeat(2)}${toggle}${down.repeat(4)}${toggle}\\r`;
  const script = `printf '${keys}' | python3 -c '${terminal}' bin/bsk install-skill`;
  const screen = stripVTControlCharacters(
    await output("bash", ["-c", script], { env: rig.env, cwd: rig.dir }),
  );
  assert.match(screen, /\[x\] Claude Code +\(found\).*\[ \] Claude Code/s);
  assert.deepEqual(screen.match(/[\w-]+(?=: installed)/g), ["cursor", "pi"]);
});
