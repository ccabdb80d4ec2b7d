// Which commands the tests have run. As a program, it names those of the binary's that none has.

import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";

const LOG = process.env.LENDTAB_COMMAND_LOG;

/** Notes the words with which a command line begins. */
export function noteCommand(args) {
  const words = args.map(String).filter((word) => !word.startsWith("-"));
  if (LOG && !args.includes("--help")) appendFileSync(LOG, `${JSON.stringify(words.slice(0, 3))}\n`);
}

function commandsOf(bsk, words = []) {
  const help = execFileSync(bsk, [...words, "--help"], { encoding: "utf8" });
  // The root's help lists them under many headings, and a line there may name a command of two words.
  const list = help.match(words.length > 0 ? /^Commands:\n(?: .*\n)+/m : /^Sessions:.*^Options:/ms)?.[0];
  const names = [...new Set(list?.match(/(?<=^ {2})[a-z-]+/gm))].filter((name) => name !== "help");
  return names.length > 0 ? names.flatMap((name) => commandsOf(bsk, [...words, name])) : [words];
}

if (process.argv[1] === import.meta.filename) {
  const ran = readFileSync(LOG, "utf8").trim().split("\n").map(JSON.parse);
  const commands = commandsOf(process.argv[2]);
  const untested = commands.filter(
    (words) => !ran.some((line) => words.every((word, at) => line[at] === word)),
  );
  console.log(`${commands.length - untested.length} of ${commands.length} commands were run`);
  for (const words of untested) console.log(`No test ran: bsk ${words.join(" ")}`);
  process.exitCode = untested.length > 0 ? 1 : 0;
}
