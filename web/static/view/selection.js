import { farthestAlong, nearestTo, overlap } from "./box.js";
import { footprint, frustum } from "./camera.js";
import { dot, length, sub } from "./vec.js";

/** @import { Box, Camera } from "../protocol.js" */

/** @typedef {{camera: Camera, clip: Box | null, budget: number}} Sight What cells and points are chosen for. */

/**
 * A tile of voxels or a node of points.
 * @typedef {object} Block
 * @property {number} layer
 * @property {string} key
 * @property {number} count Its cells or points.
 * @property {number} cellSize How far apart those are.
 * @property {boolean} adds Whether its children are drawn with it, and not in its place.
 * @property {Part<Block>[]} parts
 */

/**
 * The cells or points of one octant of a block, which its child refines.
 * @template T
 * @typedef {object} Part
 * @property {T} block
 * @property {number} first
 * @property {number} count
 * @property {Box} box
 * @property {string} childKey
 * @property {number} childCount 0 if there is nothing finer.
 */

/**
 * @template T
 * @typedef {object} Selection
 * @property {Part<T>[]} parts What to draw, parents before children.
 * @property {number} count The cells or points in those.
 * @property {{layer: number, key: string, count: number}[]} missing What would improve it, the most needed first.
 */

export const ROOT = "r";

/** Cells or points that look closer together than this, in pixels, are fine enough. */
const FINE_PIXELS = 1.8;

/** @param {{count: number}[]} parts */
export const countOf = (parts) => parts.reduce((sum, { count }) => sum + count, 0);

/**
 * Chooses what to draw, by refining the part that looks coarsest for as long as the budget allows.
 * @param {Block[]} roots
 * @param {(layer: number, key: string) => Block | undefined} find
 * @param {Sight} sight
 * @returns {Selection<Block>}
 */
export function select(roots, find, { camera, clip, budget }) {
  const planes = frustum(camera);
  /** @param {Block} block */
  const inView = ({ parts, cellSize }) =>
    parts.flatMap((part) => {
      const box = clip ? overlap(part.box, clip) : part.box;
      if (!box || planes.some(({ point, normal }) => dot(sub(farthestAlong(box, normal), point), normal) < 0))
        return [];
      const away = Math.max(length(sub(nearestTo(box, camera.eye), camera.eye)), cellSize);
      return [{ part, count: part.count, pixels: cellSize / footprint(camera, away) }];
    });

  const queue = roots.flatMap(inView).sort((a, b) => a.pixels - b.pixels);
  /** @type {Part<Block>[]} */
  let parts = [];
  /** @type {Selection<Block>["missing"]} */
  const missing = [];
  // Room is kept for missing blocks, so that none is fetched only to be left out.
  let planned = countOf(queue);
  for (let next = queue.pop(); next; next = queue.pop()) {
    const { part, pixels } = next;
    const { layer, adds } = part.block;
    if (part.childCount > 0 && pixels > FINE_PIXELS) {
      const child = find(layer, part.childKey);
      const finer = child && inView(child);
      const extra = (finer ? countOf(finer) : part.childCount) - (adds ? 0 : part.count);
      if (planned + extra <= budget) {
        planned += extra;
        for (const candidate of finer ?? []) insert(queue, candidate);
        if (!finer) missing.push({ layer, key: part.childKey, count: part.childCount });
        else if (!adds) continue;
      }
    }
    parts.push(part);
  }
  if (planned > budget) parts = thin(parts, budget);
  return { parts, count: countOf(parts), missing };
}

/**
 * Fits roots that break the budget by themselves into it. A part's points are in an order that may be cut anywhere.
 * @type {(parts: Part<Block>[], budget: number) => Part<Block>[]}
 */
function thin(parts, budget) {
  const points = countOf(parts.filter(({ block }) => block.adds));
  const share = Math.max(0, budget - (countOf(parts) - points)) / points;
  return parts.map((part) => (part.block.adds ? { ...part, count: Math.floor(part.count * share) || 0 } : part));
}

/**
 * Keeps queue sorted by pixels.
 * @type {<T extends {pixels: number}>(queue: T[], item: T) => void}
 */
function insert(queue, item) {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((queue[middle]?.pixels ?? 0) < item.pixels) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, item);
}
