import assert from "node:assert/strict";
import { test } from "node:test";
import { fitChart, ticks } from "../ui/chart-scale.js";
import { crossesItself, legsOf, placeAlong, planArea, planLength, sidesOf } from "../ui/plan.js";
import { amountIn, coordinateIn, unitsOf } from "../ui/units.js";

const UP = [0, 0, 1];
const onMap = (...places) => places.map(([x, y, z = 0]) => [700000 + x, 5000000 + y, z]);

test("an outline is measured as seen from above", () => {
  const ell = onMap([0, 0, 5], [4, 0], [4, 1, 9], [1, 1], [1, 3], [0, 3]);
  assert.equal(planArea(ell, UP), 6);
  assert.equal(planLength(legsOf(ell, true), UP), 14);
  const upright = ell.map(([x, y, z]) => [x, z, y]);
  assert.equal(planArea(upright, [0, 2, 0]), 6);
  assert.equal(crossesItself(ell, UP), false);
  assert.equal(crossesItself(onMap([0, 0], [4, 0], [0, 3], [4, 3]), UP), true);
});

test("a line has two sides, and a place for each station", () => {
  const line = onMap([0, 0, 1], [0, 0, 7], [10, 0, 3], [10, 5]);
  assert.deepEqual(placeAlong(line, 12, 40, UP), onMap([10, 2, 40])[0]);
  assert.deepEqual(sidesOf(line, 2, UP).slice(0, 2), [onMap([0, 1, 7], [10, 1, 3]), onMap([0, -1, 7], [10, -1, 3])]);
});

test("heights have their own unit, or else that of x and y", () => {
  const mixed = unitsOf({ units: ["metre", "metre", "foot"], height_scale: 0.3048 });
  assert.deepEqual([mixed.across, mixed.height, mixed.heightScale], ["m", "ft", 0.3048]);
  assert.deepEqual(unitsOf({ units: ["foot", "foot", ""], height_scale: 1 }).axes, ["ft", "ft", "ft"]);
  assert.deepEqual(unitsOf({ units: ["degree", "degree", ""], height_scale: 1 }).axes, ["°", "°", ""]);
  const texts = [
    amountIn(2, "m", "³"),
    amountIn(1, ""),
    amountIn(2, "", "²"),
    coordinateIn("2", ""),
    coordinateIn("2", "°"),
  ];
  assert.deepEqual(texts, ["2 m³", "1 unit", "2 units²", "2", "2°"]);
});

test("a chart has round ticks, and a true scale allows for the unit of heights", () => {
  const texts = (...range) => ticks(...range).map(({ text }) => text);
  assert.deepEqual(texts(407, 521, 4), ["450", "500"]);
  assert.deepEqual(texts(-0.11, 0.21, 4), ["-0.1", "0.0", "0.1", "0.2"]);
  const room = { width: 500, height: 100 };
  for (const high of [10, 11, 900]) {
    const data = { length: 50, low: 10, high, heightScale: 0.3048 };
    for (const isTrue of [false, true]) {
      const { along, bottom, top, stretch } = fitChart(data, room, isTrue);
      assert.ok(bottom < 10 && top > high && along * 50 <= 500);
      assert.equal(Math.abs(stretch - 1) < 1e-9, isTrue);
    }
  }
});
