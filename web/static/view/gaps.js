/** @import { PointNode } from "./node.js" */
/** @import { Part } from "./selection.js" */

/** Texels in a row of the table. */
export const TABLE_ROW = 256;

/** So few points in an octant, with none above them, are strays and no surface that is to be closed. */
const STRAYS = 16;

/**
 * Tabulates the tree of what is drawn, in which a point of any level finds how far apart all the points around it are.
 * Each node has two words for each octant: the number of the child that is drawn there or 0, and the gap as a float32.
 * @type {(parts: Part<PointNode>[]) => {numbers: Map<PointNode, number>, table: Uint32Array}}
 */
export function tabulateGaps(parts) {
  const nodes = [...new Set(parts.map(({ block }) => block))];
  const drawn = new Map(parts.map(({ block, childKey, count }) => [`${block.layer}/${childKey}`, count]));
  const table = new Uint32Array(2 * TABLE_ROW * Math.ceil((8 * nodes.length + 1) / TABLE_ROW));
  const gaps = new Float32Array(table.buffer);
  /** @type {Map<string, {at: number, density: number}>} By the name of the child. Parents come before children. */
  const octants = new Map();
  for (const [number, { layer, key, size, counts, densities }] of nodes.entries()) {
    const above = octants.get(`${layer}/${key}`);
    if (above) table[above.at] = number;
    // An octant where the node has no point may still hold its ancestors'.
    for (const [octant, count] of counts.entries()) {
      const name = `${layer}/${key}${octant}`;
      const own = !above && count < STRAYS ? Math.max(...densities) : (densities[octant] ?? 0);
      const density = (above?.density ?? 0) + (count && (own * (drawn.get(name) ?? count)) / count);
      const at = 2 * (8 * number + octant);
      gaps[at + 1] = Math.min(1 / Math.sqrt(density), size);
      octants.set(name, { at, density });
    }
  }
  return { numbers: new Map(nodes.map((node, number) => [node, number])), table };
}
