// The suites of third-party code again, with the Agent Window covered and the person typing all the while.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import test from "node:test";

// They need what tests/run prepares for /libraries/ and support/apps/django.
for (const suite of ["libraries/widgets", "libraries/editors", "django/django"]) {
  test(`${suite}, covered, with no keystroke lost`, () => {
    const { NODE_TEST_CONTEXT: _, ...env } = { ...process.env, BSK_COVERED: "1", BSK_TYPING: "1" };
    const file = `${import.meta.dirname}/../${suite}.test.js`;
    const { status, stdout } = spawnSync(process.execPath, ["--test", file], { env, encoding: "utf8" });
    assert.equal(status, 0, stdout);
    assert.match(stdout, /pass [1-9]/);
  });
}
