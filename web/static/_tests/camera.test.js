import assert from "node:assert/strict";
import { test } from "node:test";
import { corners } from "../view/box.js";
import { axes, project, unproject } from "../view/camera.js";
import { turn, viewFrom } from "../view/moves.js";
import { assertNear } from "./near.js";

const UP = [0, 0, 1];
const PINHOLE = { eye: [5e5, 4e6 - 10, 0], target: [5e5, 4e6, 0], up: UP, fov: 90, width: 200, height: 100 };

test("a point in map coordinates goes to its pixel and back", () => {
  const point = [5e5 + 2, 4e6, 1];
  for (const camera of [PINHOLE, { ...PINHOLE, pixel_size: 0.1 }]) {
    assertNear(project(camera, point), [120, 40]);
    assertNear(unproject(camera, 120, 40, 10), point);
  }
  assert.equal(project(PINHOLE, [5e5, 4e6 - 11, 0]), null);
});

test("a turn stops at the pole", () => {
  assertNear(axes(turn(PINHOLE, PINHOLE.target, UP, 0, -10)).forward, [0, 0, -1]);
});

test("a view from any side shows the whole box", () => {
  const box = { min: [0, 0, 0], max: [30, 5, 80] };
  for (const side of ["top", "front", "side"]) {
    const camera = { ...PINHOLE, ...viewFrom(side, box, UP, PINHOLE) };
    for (const [x, y] of corners(box).map((corner) => project(camera, corner))) {
      assert.ok(x > 0 && x < camera.width && y > 0 && y < camera.height, `from the ${side}, a corner is at ${x},${y}`);
    }
  }
});
