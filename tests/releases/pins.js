// Reads and writes the pins: what a release offered, as lines of text that today's build must still give.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

/** One release's folder. */
class Release {
  constructor(name) {
    this.name = name;
  }

  path = (file) => path.join(import.meta.dirname, this.name, file);
  text = (file) => readFileSync(this.path(file), "utf8");
  json = (file) => JSON.parse(this.text(file));
  lines = (file) => this.text(file).trimEnd().split("\n");

  writeJson = (file, value) => writeFileSync(this.path(file), `${JSON.stringify(value, null, 2)}\n`);
  writeLines = (file, lines) => writeFileSync(this.path(file), `${lines.join("\n")}\n`);

  /** When a file is recorded again, it keeps only the facts that every run gave. */
  writeFacts(file, facts) {
    const before = existsSync(this.path(file)) ? this.lines(file) : facts;
    this.writeLines(
      file,
      [...new Set(facts)].filter((fact) => before.includes(fact)),
    );
  }
}

export const RELEASES = readdirSync(import.meta.dirname)
  .filter((name) => /^[0-9a-f]{7,}$/.test(name))
  .map((name) => new Release(name));
assert.ok(RELEASES.length > 0);

/** The release that record/run is recording. */
export const recording = () => new Release(process.env.PINS_RELEASE);

/** Fields whose values a program would compare with a constant. A receipt's `reason` is a sentence instead. */
const ENUM_FIELD =
  /(?<!foreground\[\])\.(action|code|effect_state|exit_code|kind|op|outcome|reached|reason|verdict)$/;
/** These are null until the browser happens to paint, so only their presence is pinned. */
const PAINT_FIELD = /_paint_ms$/;

/** The paths and types in a JSON value, as in `.tabs[].url: string`. A null pins only that the field is there. */
export function shapeOf(value, at = "") {
  if (value === null || PAINT_FIELD.test(at)) return [at];
  if (Array.isArray(value)) return [at, `${at}: array`, ...value.flatMap((it) => shapeOf(it, `${at}[]`))];
  if (typeof value === "object") {
    return [
      at,
      `${at}: object`,
      ...Object.entries(value).flatMap(([key, it]) => shapeOf(it, `${at}.${key}`)),
    ];
  }
  return [at, `${at}: ${typeof value}`, ...(ENUM_FIELD.test(at) ? [`${at} = ${value}`] : [])];
}

/** Leaves out the facts that another implies, to keep the files short. */
export function withoutImplied(facts) {
  const unique = [...new Set(facts)];
  const implied = new Set(unique.flatMap((fact) => fact.match(/^.*(?=: \w+$)/) ?? []));
  return unique.filter((fact) => !implied.has(fact));
}

/** Every leaf of a JSON value with its path, as in `.steps.0.op = "click"`. */
export function leavesOf(value, at = "") {
  if (typeof value !== "object" || value === null) return [[at, value]];
  return Object.entries(value).flatMap(([key, it]) => leavesOf(it, `${at}.${key}`));
}

export function assertStillOffered(pinned, facts) {
  const offered = new Set(facts);
  const lost = pinned.filter((fact) => !offered.has(fact));
  assert.ok(pinned.length > 0, "nothing is pinned");
  assert.ok(lost.length === 0, `the release gave these, and this build does not:\n${lost.join("\n")}`);
}

/** `actual` has every value of `expected` at the same path, and may have more. */
export function assertContains(actual, expected) {
  const facts = (value) => leavesOf(value).map(([at, leaf]) => `${at} = ${JSON.stringify(leaf)}`);
  assertStillOffered(facts(expected), facts(actual));
}

/** A list of `facts`, and `step(name, runner, ...args)`, which adds those of a command and gives its JSON. */
export function factLog() {
  const facts = [];
  async function add(name, call) {
    const { code, stdout, stderr } = await call.done;
    assert.match(stdout, /^[[{"]/, `${name} printed no JSON: ${stderr}`);
    const result = JSON.parse(stdout);
    // A step that is meant to fail is named after its reason, so that no mishap can be recorded as a pin.
    const reason = name.match(/ !(\w+)$/)?.[1];
    assert.ok(reason ? code !== 0 && stdout.includes(`"${reason}"`) : code === 0, `${name}: ${stdout}`);
    facts.push(...[`exits ${code}`, ...shapeOf(result, "$")].map((fact) => `${name} | ${fact}`));
    return result;
  }
  return { facts, add, step: (name, runner, ...args) => add(name, runner.start(...args)) };
}
