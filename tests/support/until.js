import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because it only costs time when a test is about to fail. */
const DEFAULT_TIMEOUT_MS = 30_000;

/** Polls until `condition` gives something truthy, and returns that. A throw counts as "not yet". */
export async function until(
  condition,
  { timeout = DEFAULT_TIMEOUT_MS, every = 40, what = String(condition) } = {},
) {
  const deadline = Date.now() + timeout;
  for (;;) {
    let cause;
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) {
      throw new Error(`waited ${timeout} ms for ${what}${cause ? `\n${cause.message}` : ""}`);
    }
    await sleep(every);
  }
}

/** Polls until `read` gives a value deeply equal to `expected`; a failure shows the last difference. */
export async function eventually(read, expected, options) {
  const matches = async () => {
    assert.deepEqual(await read(), expected);
    return true;
  };
  await until(matches, { what: String(read), ...options });
}
