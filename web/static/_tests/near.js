import assert from "node:assert/strict";

/** Asserts that two numbers, or two arrays of them, agree. */
export function assertNear(got, want, tolerance = 1e-9) {
  const [a, b] = [[got].flat(), [want].flat()];
  const near = a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= tolerance);
  assert.ok(near, `got ${got}; want ${want}`);
}
