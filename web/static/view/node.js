import { ROOT } from "./selection.js";
import { add, scale } from "./vec.js";

/** @import { Node as NodeFrame, Vec3 } from "../protocol.js" */
/** @import { Part } from "./selection.js" */

/** A point is held in whole steps of its cube, so that the shader can subtract a place near the eye without rounding. */
export const STEP_BITS = 28;
export const STEPS = 2 ** STEP_BITS;

/** @typedef {{bits: number, marks: Uint8Array}} Grid */

/** The grids on which a node's points are ranked and their area is measured, the finest first. */
const COARSEST_BITS = 3;
const GRIDS = [3, 2, 1, 0]
  .map((finer) => COARSEST_BITS + finer)
  .map((bits) => ({ bits, marks: new Uint8Array(8 ** bits) }));
const RANKS = GRIDS.length + 1;
/** With fewer points to a cell, a grid sees single points and not the surface that they lie on. */
const POINTS_PER_CELL = 4;

/** @type {(octant: number) => Vec3} */
export const sidesOf = (octant) => [octant & 1, (octant >> 1) & 1, octant >> 2];

/** The points of a cube at one level of a layer. They add to those of its ancestors. */
export class PointNode {
  adds = true;
  /** The layer's revision when it was last asked for, and the number of that request. */
  revision = "";
  round = 0;

  /** @param {Pick<NodeFrame, "layer" | "key" | "corner" | "size" | "spacing" | "children" | "arrays">} frame */
  constructor({ layer, key, corner, size, spacing, children, arrays }) {
    this.layer = layer;
    this.key = key;
    this.corner = corner;
    this.size = size;
    this.step = size / STEPS || 1;
    this.cellSize = spacing;
    this.count = arrays.offset.length / 3;
    const { words, tallies } = arrange(arrays, this.step, key === ROOT);
    /** For each point x, y and z in steps, and its colour. */
    this.words = words;
    /** For each octant its points, and those to a unit of area. */
    this.counts = tallies.map((tally) => tally.at(-1) ?? 0);
    this.densities = densitiesOf(tallies, size);
    let end = 0;
    /** @type {Part<PointNode>[]} */
    this.parts = this.counts.flatMap((count, octant) => {
      const childCount = children[octant] ?? 0;
      const min = add(corner, scale(sidesOf(octant), size / 2));
      const box = { min, max: add(min, [size / 2, size / 2, size / 2]) };
      end += count;
      return count + childCount > 0
        ? [{ block: this, first: end - count, count, box, childKey: key + octant, childCount }]
        : [];
    });
  }
}

/** @param {number} steps Rounding may put a point just outside its cube. */
const inside = (steps) => Math.min(Math.max(steps, 0), STEPS - 1);

/** @type {(x: number, y: number, z: number) => number} */
const octantAt = (x, y, z) => Number(x >= STEPS / 2) + 2 * Number(y >= STEPS / 2) + 4 * Number(z >= STEPS / 2);

/** @type {(a: number, b: number) => number} */
const commonFactor = (a, b) => (b === 0 ? a : commonFactor(b, a % b));

/**
 * Returns the numbers below count, in turn or jumping about evenly.
 * @type {(count: number, scattered: boolean) => Uint32Array}
 */
function orderOf(count, scattered) {
  let stride = scattered ? Math.ceil(0.618034 * count) : 1;
  while (commonFactor(stride, count) > 1) stride++;
  const order = new Uint32Array(count);
  for (let done = 0, i = 0; done < count; done++, i = (i + stride) % count) order[done] = i;
  return order;
}

/**
 * Gives each point its octant and its rank there, as one number. The more grids in which it is the first of its cell,
 * the lower the rank, so an octant's first points, however few, are spread all over it.
 * @type {(steps: Int32Array, order: Uint32Array) => Uint8Array}
 */
function rank(steps, order) {
  for (const { marks } of GRIDS) marks.fill(0);
  const ranks = new Uint8Array(order.length);
  for (let done = 0; done < order.length; done++) {
    const i = order[done] ?? 0;
    const x = inside(steps[3 * i] ?? 0);
    const y = inside(steps[3 * i + 1] ?? 0);
    const z = inside(steps[3 * i + 2] ?? 0);
    let own = RANKS - 1;
    for (; own > 0; own--) {
      const { bits, marks } = /** @type {Grid} */ (GRIDS[RANKS - 1 - own]);
      const shift = STEP_BITS - bits;
      const cell = (x >> shift) | ((y >> shift) << bits) | ((z >> shift) << (2 * bits));
      if (marks[cell]) break;
      marks[cell] = 1;
    }
    ranks[i] = RANKS * octantAt(x, y, z) + own;
  }
  return ranks;
}

/**
 * Sorts points by octant and rank. Tallies has, for each octant, its cells with a point in each grid from the
 * coarsest, and then its points. Scattering takes time, and only a root is ever cut short.
 * @type {(arrays: NodeFrame["arrays"], step: number, scattered: boolean) => {words: Int32Array, tallies: number[][]}}
 */
function arrange({ offset, color }, step, scattered) {
  const steps = new Int32Array(offset.length);
  for (let i = 0; i < steps.length; i++) steps[i] = Math.round((offset[i] ?? 0) / step);
  const order = orderOf(steps.length / 3, scattered);
  const ranks = rank(steps, order);
  const starts = new Uint32Array(8 * RANKS + 1);
  for (const own of ranks) starts[own + 1] = (starts[own + 1] ?? 0) + 1;
  for (let i = 1; i < starts.length; i++) starts[i] = (starts[i] ?? 0) + (starts[i - 1] ?? 0);
  const tallies = Array.from({ length: 8 }, (_, octant) => {
    const [first = 0, ...ends] = starts.subarray(RANKS * octant, RANKS * (octant + 1) + 1);
    return ends.map((end) => end - first);
  });
  const colors = new Int32Array(color.buffer, color.byteOffset, order.length);
  const words = new Int32Array(4 * order.length);
  for (let done = 0; done < order.length; done++) {
    const i = order[done] ?? 0;
    const own = ranks[i] ?? 0;
    const at = starts[own] ?? 0;
    starts[own] = at + 1;
    for (let axis = 0; axis < 3; axis++) words[4 * at + axis] = steps[3 * i + axis] ?? 0;
    words[4 * at + 3] = colors[i] ?? 0;
  }
  return { words, tallies };
}

/**
 * Returns each octant's points to a unit of area. The area is that of the cells with a point, in the finest grid that
 * still sees a surface.
 * @type {(tallies: number[][], size: number) => number[]}
 */
function densitiesOf(tallies, size) {
  /** @param {number} level */
  const total = (level) => tallies.reduce((sum, tally) => sum + (tally[level] ?? 0), 0);
  let level = GRIDS.length - 1;
  while (level > 0 && total(RANKS - 1) < POINTS_PER_CELL * total(level)) level--;
  const cellArea = (size / 2 ** (COARSEST_BITS + level)) ** 2;
  return tallies.map((tally) => (tally.at(-1) ?? 0) / ((tally[level] ?? 0) * cellArea) || 0);
}
