// Runs the product's binary as an agent would.

import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { noteCommand } from "./coverage.js";
import { end, launch } from "./system/processes.js";

export const ROOT = path.join(import.meta.dirname, "../..");
export const BSK = path.resolve(process.env.BSK_BIN ?? path.join(ROOT, "target/release/bsk"));

/** Longer than any command's own default deadline, so it only ends a command that hangs. */
const HANG_MS = 150_000;

/** A function that gives what a stream has carried so far. */
function collect(stream) {
  const chunks = [];
  stream.on("data", (chunk) => chunks.push(chunk));
  return () => Buffer.concat(chunks).toString().trimEnd();
}

function start(args, { env, cwd, input, uid, gid, command: [program, ...first] = [BSK] }) {
  const child = launch(program, [...first, ...args.map(String)], { env, cwd, uid, gid, stdio: "pipe" });
  child.stdin.on("error", () => {}).end(input);
  const hung = setTimeout(end, HANG_MS, child).unref();
  const [printed, warnings] = [child.stdout, child.stderr].map(collect);
  const done = once(child, "close").then(([code]) => ({ code, stdout: printed(), stderr: warnings() }));
  child.on("exit", () => clearTimeout(hung));
  noteCommand(args);
  const describe = ({ code, stdout, stderr }) => `bsk ${args.join(" ")} exited ${code}\n${stdout}\n${stderr}`;
  const call = {
    /** Resolves to `{ code, stdout, stderr }`. */
    done,
    /** Standard output and standard error so far. */
    printed,
    warnings,
    get running() {
      return child.exitCode === null && child.signalCode === null;
    },
    kill: (signal) => end(child, signal),
    async text() {
      const result = await done;
      assert.ok(result.code === 0, describe(result));
      return result.stdout;
    },
    json: async () => JSON.parse(await call.text()),
    async fails(reason) {
      const result = await done;
      assert.ok(result.code && result.stdout.startsWith("{"), `expected ${reason}, but ${describe(result)}`);
      const error = JSON.parse(result.stdout);
      assert.ok(error.data?.reason === reason, `expected ${reason}, but ${describe(result)}`);
      assert.equal(error.exit_code, result.code);
      assert.ok(error.message && error.hint, `an error needs a message and a hint: ${describe(result)}`);
      return error;
    },
  };
  return call;
}

/** A function that runs `bsk ARGS…` and returns its plain output, or throws if it fails. */
export function runner(options) {
  const bsk = (...args) => start(args, options).text();
  /** Starts `bsk --json ARGS…` in the background: `{ done, running, kill(), json(), fails(reason) }`. */
  bsk.start = (...args) => start(["--json", ...args], options);
  /** The parsed `--json` result. */
  bsk.json = (...args) => bsk.start(...args).json();
  /** Expects a failure with this `data.reason`, and returns the parsed error. */
  bsk.fails = (reason, ...args) => bsk.start(...args).fails(reason);
  /** `{ code, stdout, stderr }`, whatever the exit code. */
  bsk.run = (...args) => start(args, options).done;
  /** A runner with further `env`, another `cwd` or `command`, or `input` for standard input. */
  bsk.with = (more) => runner({ ...options, ...more, env: { ...options.env, ...more.env } });
  return bsk;
}
