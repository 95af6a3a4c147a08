import assert from "node:assert/strict";
import { test } from "node:test";
import { Taps } from "../view/taps.js";

const HERE = { x: 100, y: 100 };
const outcome = (tap) => Promise.race([tap.single, "open"]);

test("a tap is single once no second one can follow", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const tap = new Taps().tap(HERE, 0);
  mock.timers.tick(299);
  assert.equal(await outcome(tap), "open");
  mock.timers.tick(1);
  assert.equal(await outcome(tap), true);
});

test("a second press keeps the tap open for as long as it lasts, and a third begins anew", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const taps = new Taps();
  const tap = taps.tap(HERE, 0);
  assert.ok(taps.press({ x: 105, y: 100 }, 200));
  mock.timers.tick(1000);
  taps.settle(false);
  assert.equal(await outcome(tap), false);
  assert.ok(!taps.press(HERE, 250));
});

test("a press elsewhere makes the tap single at once", async () => {
  const taps = new Taps();
  const tap = taps.tap(HERE, 0);
  assert.ok(!taps.press({ x: 200, y: 100 }, 50));
  assert.equal(await outcome(tap), true);
});
