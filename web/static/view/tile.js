import { add, scale } from "./vec.js";

/** @import { Tile as TileFrame, Vec3 } from "../protocol.js" */
/** @import { Part } from "./selection.js" */

/** Cells in a row of a tile's texture. */
export const ROW = 256;
const HALF = 32;

/** A block of 64 cells each way, at one level of a layer. */
export class Tile {
  /** @type {Part<Tile>[]} */
  parts = [];
  adds = false;

  /** @param {Pick<TileFrame, "layer" | "key" | "corner" | "cell_size" | "children" | "arrays">} frame */
  constructor({ layer, key, corner, cell_size, children, arrays }) {
    this.layer = layer;
    this.key = key;
    this.corner = corner;
    this.cellSize = cell_size;
    this.count = arrays.cell.length / 4;
    /** For each cell, its place and its colour as a word each, padded to whole rows. */
    this.words = new Uint32Array(2 * ROW * Math.max(1, Math.ceil(this.count / ROW)));
    const [cells, colors] = [wordsOf(arrays.cell), wordsOf(arrays.color)];
    cells.forEach((cell, i) => {
      this.words[2 * i] = cell;
      this.words[2 * i + 1] = colors[i] ?? 0;
    });
    for (let first = 0; first < this.count; ) {
      const { octant, end, low, high } = scanOctant(cells, first);
      const box = { min: add(corner, scale(low, cell_size)), max: add(corner, scale(high, cell_size)) };
      // A tile above the root has the one below as its only child.
      const childKey = key.startsWith("^") ? key.slice(1) : key + octant;
      this.parts.push({ block: this, first, count: end - first, box, childKey, childCount: children[octant] ?? 0 });
      first = end;
    }
  }

  /** Returns a tile above this root, with cells twice as wide, for a budget that the root alone would break. */
  coarsen() {
    /** @type {Map<number, number>} */
    const merged = new Map();
    for (let i = 0; i < this.count; i++) {
      merged.set(((this.words[2 * i] ?? 0) >> 1) & 0x1f1f1f, this.words[2 * i + 1] ?? 0);
    }
    return new Tile({
      layer: this.layer,
      key: `^${this.key}`,
      corner: this.corner,
      cell_size: 2 * this.cellSize,
      children: [this.count],
      arrays: { cell: bytesOf(merged.keys()), color: bytesOf(merged.values()) },
    });
  }
}

/** @param {Uint8ClampedArray} bytes */
const wordsOf = (bytes) => new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

/** @param {Iterable<number>} words */
const bytesOf = (words) => new Uint8ClampedArray(Uint32Array.from(words).buffer);

/**
 * Finds the end and the bounds of the run of cells that share the octant of the first.
 * @type {(cells: Uint32Array, first: number) => {octant: number, end: number, low: Vec3, high: Vec3}}
 */
function scanOctant(cells, first) {
  const upperBits = HALF * 0x010101;
  const upper = (cells[first] ?? 0) & upperBits;
  let [lowX, lowY, lowZ, highX, highY, highZ] = [2 * HALF, 2 * HALF, 2 * HALF, 0, 0, 0];
  let end = first;
  for (; end < cells.length; end++) {
    const cell = cells[end] ?? 0;
    if ((cell & upperBits) !== upper) break;
    const [x, y, z] = [cell & 255, (cell >> 8) & 255, (cell >> 16) & 255];
    lowX = Math.min(lowX, x);
    lowY = Math.min(lowY, y);
    lowZ = Math.min(lowZ, z);
    highX = Math.max(highX, x + 1);
    highY = Math.max(highY, y + 1);
    highZ = Math.max(highZ, z + 1);
  }
  const octant = Number(lowX >= HALF) + 2 * Number(lowY >= HALF) + 4 * Number(lowZ >= HALF);
  return { octant, end, low: [lowX, lowY, lowZ], high: [highX, highY, highZ] };
}
