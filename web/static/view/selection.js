import { farthestAlong, nearestTo, overlap } from "./box.js";
import { footprint, frustum } from "./camera.js";
import { dot, length, sub } from "./vec.js";

/** @import { Box, Camera } from "../protocol.js" */
/** @import { Part, Tile } from "./tile.js" */

/** @typedef {{camera: Camera, clip: Box | null, budget: number}} Sight What cells are chosen for. */
/** @typedef {{layer: number, key: string}} TileId */

/**
 * @typedef {object} Selection
 * @property {Part[]} parts What to draw.
 * @property {number} voxels In those.
 * @property {TileId[]} missing The tiles that would improve it, the most needed first.
 */

/** Cells that look narrower than this, in pixels, are fine enough. */
const FINE_PIXELS = 1.8;

/**
 * Chooses the cells to draw, by replacing the part that looks coarsest with its child for as long as the budget allows.
 * @param {Tile[]} roots
 * @param {(layer: number, key: string) => Tile | undefined} find
 * @param {Sight} sight
 * @returns {Selection}
 */
export function select(roots, find, { camera, clip, budget }) {
  const planes = frustum(camera);
  /** @param {Tile} tile */
  const inView = (tile) =>
    tile.parts.flatMap((part) => {
      const box = clip ? overlap(part.box, clip) : part.box;
      if (!box || planes.some(({ point, normal }) => dot(sub(farthestAlong(box, normal), point), normal) < 0))
        return [];
      const away = Math.max(length(sub(nearestTo(box, camera.eye), camera.eye)), tile.cellSize);
      return [{ part, pixels: tile.cellSize / footprint(camera, away) }];
    });
  /** @param {{part: Part}[]} candidates */
  const cost = (candidates) => candidates.reduce((sum, { part }) => sum + part.count, 0);

  const queue = roots.flatMap(inView).sort((a, b) => a.pixels - b.pixels);
  /** @type {Selection} */
  const selection = { parts: [], voxels: 0, missing: [] };
  // Room is kept for missing tiles, so that none is fetched only to be left out.
  let planned = cost(queue);
  for (let next = queue.pop(); next; next = queue.pop()) {
    const { part, pixels } = next;
    if (part.childCount > 0 && pixels > FINE_PIXELS) {
      const child = find(part.tile.layer, part.childKey);
      const finer = child && inView(child);
      const extra = (finer ? cost(finer) : part.childCount) - part.count;
      if (planned + extra <= budget) {
        planned += extra;
        if (finer) {
          for (const candidate of finer) insert(queue, candidate);
          continue;
        }
        selection.missing.push({ layer: part.tile.layer, key: part.childKey });
      }
    }
    selection.parts.push(part);
    selection.voxels += part.count;
  }
  return selection;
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
