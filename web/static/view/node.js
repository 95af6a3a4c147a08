import { add, scale } from "./vec.js";

/** @import { Node as NodeFrame, Vec3 } from "../protocol.js" */
/** @import { Part } from "./selection.js" */

/** A point is held in whole steps of its cube, so that the shader can subtract a place near the eye without rounding. */
export const STEP_BITS = 28;
export const STEPS = 2 ** STEP_BITS;

/** The grids on which the area that a node's points cover is measured, in bits of an axis, the finest first. */
const GRID_BITS = [6, 5, 4, 3];
/** With fewer points to a cell, a grid sees single points and not the surface that they lie on. */
const POINTS_PER_CELL = 4;
const marks = GRID_BITS.map((bits) => new Uint8Array(8 ** bits));

/** @type {(octant: number) => Vec3} */
export const sidesOf = (octant) => [octant & 1, (octant >> 1) & 1, octant >> 2];

/** The points of a cube at one level of a layer. They add to those of its ancestors. */
export class PointNode {
  adds = true;

  /**
   * @param {Pick<NodeFrame, "layer" | "key" | "corner" | "size" | "spacing" | "children" | "arrays">} frame
   * @param {string} revision The layer's when it was asked for.
   * @param {number} round The request that it came by.
   */
  constructor({ layer, key, corner, size, spacing, children, arrays }, revision, round) {
    this.layer = layer;
    this.key = key;
    this.corner = corner;
    this.size = size;
    this.step = size / STEPS || 1;
    this.cellSize = spacing;
    this.revision = revision;
    this.round = round;
    this.count = arrays.offset.length / 3;
    const { words, counts } = sortByOctant(arrays, this.step, key === "r");
    /** For each point x, y and z in steps, and its colour. */
    this.words = words;
    /** For each octant, its points to a unit of area. */
    this.densities = coverOf(words).map((share, octant) => (counts[octant] ?? 0) / (share * size ** 2) || 0);
    let end = 0;
    /** @type {Part<PointNode>[]} */
    this.parts = counts.flatMap((count, octant) => {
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
 * With mixed, the first of an octant's points, however few, are spread all over it.
 * @type {(arrays: NodeFrame["arrays"], step: number, mixed: boolean) => {words: Int32Array, counts: number[]}}
 */
function sortByOctant({ offset, color }, step, mixed) {
  const count = offset.length / 3;
  const steps = new Int32Array(3 * count);
  for (let i = 0; i < steps.length; i++) steps[i] = Math.round((offset[i] ?? 0) / step);
  const colors = new Int32Array(color.buffer, color.byteOffset, count);
  const octants = new Uint8Array(count);
  const counts = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < count; i++) {
    const octant = octantAt(steps[3 * i] ?? 0, steps[3 * i + 1] ?? 0, steps[3 * i + 2] ?? 0);
    octants[i] = octant;
    counts[octant] = (counts[octant] ?? 0) + 1;
  }
  const next = counts.map((_, octant) => counts.slice(0, octant).reduce((a, b) => a + b, 0));
  let stride = mixed ? Math.ceil(0.618034 * count) : 1;
  while (commonFactor(stride, count) > 1) stride++;
  const words = new Int32Array(4 * count);
  for (let done = 0, i = 0; done < count; done++, i = (i + stride) % count) {
    const octant = octants[i] ?? 0;
    const at = next[octant] ?? 0;
    next[octant] = at + 1;
    for (let axis = 0; axis < 3; axis++) words[4 * at + axis] = steps[3 * i + axis] ?? 0;
    words[4 * at + 3] = colors[i] ?? 0;
  }
  return { words, counts };
}

/**
 * Returns the area of the surface in each octant, in faces of the cube, by counting the cells that hold a point.
 * @param {Int32Array} words
 */
function coverOf(words) {
  /** @type {number[]} */
  let cover = [];
  for (const [level, bits] of GRID_BITS.entries()) {
    const marked = /** @type {Uint8Array} */ (marks[level]).fill(0);
    const cells = [0, 0, 0, 0, 0, 0, 0, 0];
    const shift = STEP_BITS - bits;
    for (let i = 0; i < words.length; i += 4) {
      const x = inside(words[i] ?? 0);
      const y = inside(words[i + 1] ?? 0);
      const z = inside(words[i + 2] ?? 0);
      const cell = (x >> shift) | ((y >> shift) << bits) | ((z >> shift) << (2 * bits));
      if (marked[cell]) continue;
      marked[cell] = 1;
      const octant = octantAt(x, y, z);
      cells[octant] = (cells[octant] ?? 0) + 1;
    }
    cover = cells.map((count) => count / 4 ** bits);
    if (words.length / 4 >= POINTS_PER_CELL * cells.reduce((a, b) => a + b)) break;
  }
  return cover;
}
