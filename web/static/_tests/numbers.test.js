import assert from "node:assert/strict";
import { test } from "node:test";
import { compact, counted, decimalsFor, scalar } from "../ui/numbers.js";

test("large numbers take three digits and a prefix", () => {
  assert.deepEqual([999, 1234, 2_500_000, 1e9].map(compact), ["999", "1.23K", "2.5M", "1G"]);
  assert.deepEqual([counted(1, "point"), counted(2, "point")], ["1 point", "2 points"]);
});

test("decimals tell neighbouring steps apart", () => {
  assert.deepEqual([50, 1, 0.5, 0.02, 1e-7].map(decimalsFor), [0, 0, 1, 2, 7]);
});

test("an attribute loses float32's noise and keeps a large number's digits", () => {
  assert.deepEqual([Math.fround(0.1), 4_294_967_295, 245379.3984].map(scalar), ["0.1", "4294967295", "245379.398"]);
});
