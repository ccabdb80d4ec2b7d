import { createHash } from "node:crypto";

/** A repeatable `Math.random`. */
export function seeded(seed) {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}
