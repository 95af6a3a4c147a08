import assert from "node:assert/strict";
import { test } from "node:test";
import { tabulateGaps } from "../view/gaps.js";
import { PointNode, STEP_BITS } from "../view/node.js";
import { ground, indexOf, lookingDown, Reader } from "./survey.js";

const SIDE = 256;
const survey = indexOf(ground(SIDE), [0, 0, 0], SIDE);
const whole = { camera: lookingDown(128, 128, 130) };
const fine = { camera: { ...whole.camera, width: 2000, height: 2000 } };
const keysOf = ({ parts }) => [...new Set(parts.map(({ block }) => block.key))];
const depthOf = (selection) => Math.max(...keysOf(selection).map((key) => key.length - 1));

/** Returns each drawn point's place, red and gap, which it looks up as point.vert does. */
function drawn({ parts }) {
  const { numbers, table } = tabulateGaps(parts);
  return parts.flatMap(({ block, first, count }) =>
    Array.from({ length: count }, (_, i) => {
      const [x, y, z, color] = block.words.subarray(4 * (first + i), 4 * (first + i + 1));
      let [at, node] = [0, numbers.get(block)];
      for (let bit = STEP_BITS - 1; bit === STEP_BITS - 1 || node > 0; bit--) {
        at = 2 * (8 * node + ((x >> bit) & 1) + 2 * ((y >> bit) & 1) + 4 * ((z >> bit) & 1));
        node = table[at];
      }
      const place = [x, y, z].map((steps, axis) => block.corner[axis] + steps * block.step);
      return { place, red: color & 255, gap: new Float32Array(table.buffer)[at + 1] };
    }),
  );
}

test("nodes come coarse to fine, and end in every point once", () => {
  const reader = new Reader(survey);
  const points = drawn(reader.settle(fine));
  const levels = reader.asked.flat().map((key) => key.length);
  assert.deepEqual(levels, levels.toSorted());
  assert.deepEqual(points.map(({ place }) => String(place)).sort(), ground(SIDE).map(String).sort());
});

test("detail follows the size on screen, the view and the clip box", () => {
  const reader = new Reader(survey);
  assert.equal(depthOf(reader.settle({ camera: lookingDown(128, 128, 5000) })), 0);
  assert.equal(depthOf(reader.settle({ camera: { ...lookingDown(128, 128, 5000), pixel_size: 3 } })), 1);
  const near = reader.settle({ camera: lookingDown(16, 16, 5) });
  assert.equal(depthOf(near), 3);
  assert.ok(near.count < SIDE ** 2 / 4, `${near.count} points are drawn for a corner`);
  const clipped = reader.settle({ ...fine, clip: { min: [250, 250, 0], max: [255, 255, 1] } });
  assert.deepEqual(keysOf(clipped), ["r", "r3", "r33", "r333"]);
});

test("layers share any budget, also one that their roots would break", () => {
  const reader = new Reader(survey, indexOf(ground(SIDE), [0, 0, 0], SIDE, { layer: 2 }));
  for (const budget of [30_000, 8000, 500]) {
    const { parts, count } = reader.settle({ ...fine, budget });
    assert.ok(count <= budget && count > 0.8 * budget, `${count} points are drawn of ${budget}`);
    assert.equal(new Set(parts.map(({ block }) => block.layer)).size, 2);
  }
  const squares = drawn(reader.plan({ ...fine, budget: 500 })).map(({ place }) => String(place.map((x) => x >> 6)));
  assert.equal(new Set(squares).size, 16);
});

test("a point of any level is as wide as the points around it are apart", () => {
  const reader = new Reader(survey);
  const expectGaps = (points, gap) => {
    assert.ok(points.length > 0);
    for (const point of points) assert.ok(Math.abs(point.gap / gap - 1) < 0.2, `${JSON.stringify(point)}; want ${gap}`);
  };
  expectGaps(drawn(reader.settle({ camera: lookingDown(128, 128, 5000) })), 8);
  expectGaps(drawn(reader.plan({ camera: lookingDown(128, 128, 5000), budget: 256 })), 16);
  const corner = drawn(reader.settle({ camera: lookingDown(16, 16, 5) }));
  expectGaps(
    corner.filter(({ place: [x, y] }) => x < 32 && y < 32),
    1,
  );
  // The index's spacing is that of its grid, which a sparse cloud does not fill.
  const sparse = new Reader(indexOf(ground(32), [0, 0, 0], 32, { grid: 128 }));
  expectGaps(drawn(sparse.settle({ camera: lookingDown(16, 16, 40) })), 1);
});

test("points keep their width where a child has none, and a stray is no wider than the rest", () => {
  // The root takes all of the sparse ground, so the child holds only the dense corner.
  const sparse = ground(32).map(([x, y]) => [8 * x, 8 * y, 0.5]);
  const points = drawn(
    new Reader(indexOf([...sparse, ...ground(48), [250, 250, 250]], [0, 0, 0], SIDE)).settle({
      camera: { ...lookingDown(128, 128, 600), width: 8000, height: 8000 },
    }),
  );
  const outside = points.filter(({ place: [x, y] }) => x > 64 || y > 64);
  assert.equal(outside.length, 32 * 32 - 8 * 8 + 1);
  assert.deepEqual([...new Set(outside.map(({ gap }) => gap))], [8]);
});

test("a long flight holds no more than it is allowed, and never loses what is drawn", () => {
  const reader = new Reader(survey);
  const budget = 6000;
  for (let i = 0; i < 64; i++) {
    const sight = { camera: lookingDown(16 + 32 * (i % 8), 16 + 32 * (i >> 3), 5), budget };
    const { count } = reader.settle(sight);
    reader.clouds.shelf.trim(2 * budget);
    assert.ok(reader.clouds.shelf.held <= 2 * budget);
    assert.equal(reader.plan(sight).count, count);
  }
  assert.ok(reader.released.length > 50);
});

const frame = (red, corner) =>
  indexOf(
    ground(128, corner).map((point) => [...point, red]),
    corner,
    128,
  );

test("each frame of a stream replaces the last whole, in the same cube or another", () => {
  const reader = new Reader(frame(0, [0, 0, 0]));
  reader.settle(fine);
  for (let i = 1; i < 6; i++) {
    reader.revise(frame(i, [i >> 1, 0, 0]));
    assert.equal(reader.plan(fine).count, 128 ** 2);
    reader.step(fine);
    assert.equal(drawn(reader.plan(fine)).filter(({ red }) => red === i).length, 128 ** 2);
    assert.equal(reader.plan(fine).count, 128 ** 2);
  }
});

test("revisions that come faster than they are fetched leave no node behind", () => {
  const reader = new Reader(survey);
  const before = new Set(reader.settle(fine).parts.map(({ block }) => block));
  assert.ok(before.size > 64);
  for (let i = 0; i < 2; i++) {
    reader.revise(survey);
    reader.step(fine);
    assert.equal(reader.plan(fine).count, SIDE ** 2);
  }
  assert.ok(reader.plan(fine).parts.every(({ block }) => !before.has(block)));
});

test("a node that does not come is asked for once in each revision", () => {
  const reader = new Reader(new Map());
  assert.equal(reader.settle(fine).count, 0);
  reader.revise(new Map([...survey].filter(([key]) => key !== "r1")));
  assert.ok(!keysOf(reader.settle(fine)).includes("r1"));
  reader.revise(survey);
  assert.equal(reader.settle(fine).count, SIDE ** 2);
  // A server that is between two revisions sends nothing.
  reader.revise(new Map());
  assert.equal(reader.settle(fine).count, SIDE ** 2);
});

test("a live layer's frame is asked for whole, and leaves nothing of the one before", () => {
  const reader = new Reader(survey);
  reader.settle(fine);
  reader.scene.layers[0].live = true;
  const next = indexOf(ground(64), [0, 0, 0], SIDE);
  reader.revise(next);
  const order = reader.clouds.order(reader.scene, reader.plan(fine));
  assert.equal(order.whole, true);
  reader.clouds.receive(
    order,
    [...next.values()].map((frame) => new PointNode(frame)),
  );
  assert.equal(reader.plan(fine).count, 64 * 64);
  assert.equal(reader.clouds.shelf.all.length, next.size);
  assert.equal(reader.step(fine), false);
});
