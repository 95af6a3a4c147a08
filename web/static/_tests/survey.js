// A server's nodes, made here, and a page's use of them.

import { Clouds } from "../view/clouds.js";
import { Model } from "../view/model.js";
import { PointNode, sidesOf } from "../view/node.js";

/** Returns the frames of an octree by key. A node keeps one point in each cell of its grid. */
export function indexOf(points, corner, size, { layer = 1, grid = 32, leaf = 1500, key = "r" } = {}) {
  const [kept, taken, below] = [[], new Set(), Array.from({ length: 8 }, () => [])];
  for (const point of points) {
    const [x, y, z] = corner.map((low, axis) => Math.floor(((point[axis] - low) / size) * grid));
    const cell = x + grid * (y + grid * z);
    if (points.length <= leaf || !taken.has(cell)) kept.push(point);
    else below[(x >= grid / 2) + 2 * (y >= grid / 2) + 4 * (z >= grid / 2)].push(point);
    taken.add(cell);
  }
  const frames = new Map();
  const children = below.map((own, octant) => {
    if (own.length === 0) return 0;
    const low = sidesOf(octant).map((side, axis) => corner[axis] + (side * size) / 2);
    for (const entry of indexOf(own, low, size / 2, { layer, grid, leaf, key: key + octant })) frames.set(...entry);
    return frames.get(key + octant).arrays.offset.length / 3;
  });
  const arrays = {
    offset: Float32Array.from(kept.flatMap((point) => corner.map((low, axis) => point[axis] - low))),
    color: Uint8ClampedArray.from(kept.flatMap(([, , , red = 0, green = 0, blue = 0]) => [red, green, blue, 255])),
  };
  return frames.set(key, { layer, key, corner, size, spacing: size / grid, children, arrays });
}

/** Returns level ground with side points each way, one unit apart. */
export const ground = (side, [x, y, z] = [0, 0, 0]) =>
  Array.from({ length: side * side }, (_, i) => [x + (i % side) + 0.5, y + Math.floor(i / side) + 0.5, z + 0.5]);

export const lookingDown = (x, y, height) => ({
  eye: [x, y, height],
  target: [x, y, 0],
  up: [0, 1, 0],
  fov: 90,
  width: 400,
  height: 400,
});

export class Reader {
  /** The keys of each request. */
  asked = [];
  released = [];
  clouds = new Clouds((node) => this.released.push(node));

  constructor(...indexes) {
    this.indexes = indexes;
    const layers = indexes.map((_, i) => ({ id: i + 1, state: "ready", visible: true, nodes: { revision: 1 } }));
    this.scene = { instance: "a", model: 1, layers, limits: { tiles: 64 } };
    this.model = new Model(this.scene, () => {});
  }

  revise(index, layer = 1) {
    this.indexes[layer - 1] = index;
    this.scene.layers[layer - 1].nodes.revision++;
  }

  plan(sight) {
    this.clouds.shelf.tick();
    return this.model.plan({ clip: null, budget: 1e9, ...sight }, this.clouds.shelf).points;
  }

  /** Makes one request, and returns whether there was any to make. */
  step(sight) {
    const order = this.clouds.order(this.scene, this.plan(sight));
    if (!order) return false;
    this.asked.push(order.keys);
    this.clouds.receive(
      order,
      order.keys.flatMap((key) => this.indexes[order.layer - 1].get(key) ?? []).map((frame) => new PointNode(frame)),
    );
    return true;
  }

  settle(sight) {
    for (let steps = 0; this.step(sight); steps++) if (steps > 200) throw new Error("the requests never end");
    return this.plan(sight);
  }
}
