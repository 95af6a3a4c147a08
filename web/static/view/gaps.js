/** @import { PointNode } from "./node.js" */
/** @import { Part } from "./selection.js" */

/** Texels in a row of the table. */
export const TABLE_ROW = 256;

/** @param {Part<PointNode>} part */
const octantOf = ({ childKey }) => Number(childKey.at(-1));

/**
 * Tabulates the tree of what is drawn, in which a point of any level finds how far apart all the points around it are.
 * Each node has two words for each octant: the number of the child that is drawn there or 0, and the gap as a float32.
 * @type {(parts: Part<PointNode>[]) => {numbers: Map<PointNode, number>, table: Uint32Array}}
 */
export function tabulateGaps(parts) {
  /** @type {Map<PointNode, number>} */
  const numbers = new Map();
  for (const { block } of parts) if (!numbers.has(block)) numbers.set(block, numbers.size);
  const table = new Uint32Array(2 * TABLE_ROW * Math.ceil((8 * numbers.size + 1) / TABLE_ROW));
  const gaps = new Float32Array(table.buffer);
  /** @type {Map<string, {at: number, density: number}>} By the name of the child. Parents come before children. */
  const octants = new Map();
  for (const part of parts) {
    const { block, count, childKey } = part;
    const number = numbers.get(block) ?? 0;
    const above = octants.get(`${block.layer}/${block.key}`);
    if (above) table[above.at] = number;
    const share = count / (block.parts.find((whole) => whole.childKey === childKey)?.count || 1);
    const density = (above?.density ?? 0) + share * (block.densities[octantOf(part)] ?? 0);
    const at = 2 * (8 * number + octantOf(part));
    gaps[at + 1] = Math.min(1 / Math.sqrt(density), block.size);
    octants.set(`${block.layer}/${childKey}`, { at, density });
  }
  return { numbers, table };
}
