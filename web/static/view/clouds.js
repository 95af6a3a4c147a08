import { PointNode, sidesOf } from "./node.js";
import { ROOT } from "./selection.js";
import { Shelf } from "./shelf.js";
import { add, length, scale, sub } from "./vec.js";

/** @import { Scene } from "../protocol.js" */
/** @import { Selection } from "./selection.js" */

/** @typedef {Pick<PointNode, "corner" | "size">} Cube */
/** @typedef {{layer: number, keys: string[], revision: string, whole?: boolean}} Order Nodes to ask for, or all. */

/** No more new points are asked for at once, so that a moved camera soon gets nodes of its own. */
const POINTS_AT_ONCE = 400_000;

const NOTHING = { spacing: 0, children: [], arrays: { offset: new Float32Array(), color: new Uint8ClampedArray() } };

/** @type {(scene: Scene, layer: number) => string} */
const revisionOf = ({ instance, layers }, layer) =>
  `${instance}/${layers.find(({ id }) => id === layer)?.nodes?.revision}`;

/**
 * Returns the cube that a key names.
 * @type {(root: Cube, key: string) => Cube}
 */
function cubeOf({ corner, size }, key) {
  for (const digit of key.slice(ROOT.length)) {
    size /= 2;
    corner = add(corner, scale(sidesOf(Number(digit)), size));
  }
  return { corner, size };
}

/** @type {(node: PointNode, root: Cube) => boolean} */
function liesUnder(node, root) {
  const { corner, size } = cubeOf(root, node.key);
  return length(sub(node.corner, corner)) + Math.abs(node.size - size) <= 1e-4 * size;
}

/** The nodes that the page holds of all layers. An outdated one stays until its successor comes. */
export class Clouds {
  #round = 0;

  /** @param {(dropped: PointNode) => void} release */
  constructor(release) {
    /** @type {Shelf<PointNode>} */
    this.shelf = new Shelf(release);
  }

  /**
   * Returns what the last selection needs next: its missing nodes, and then those that have been outdated longest.
   * @type {(scene: Scene, selection: Selection<PointNode>) => Order | undefined}
   */
  order(scene, { missing }) {
    const outdated = this.shelf.used
      .filter(({ layer, revision }) => revision !== revisionOf(scene, layer))
      .sort((a, b) => a.round - b.round || a.key.length - b.key.length);
    // Turns alternate, since a layer that changes all the time may always miss something.
    const layer = (this.#round % 2 ? (outdated[0] ?? missing[0]) : (missing[0] ?? outdated[0]))?.layer;
    if (layer === undefined) return undefined;
    const stale = outdated.filter((node) => node.layer === layer).map(({ key }) => key);
    // The root says which cube the others must lie in.
    const keys = new Set(stale.filter((key) => key.length === ROOT.length));
    const isNew = keys.has(ROOT) || missing.some((node) => node.layer === layer && node.key === ROOT);
    if (isNew && scene.layers.find(({ id }) => id === layer)?.live)
      return { layer, keys: [ROOT], revision: revisionOf(scene, layer), whole: true };
    let room = POINTS_AT_ONCE;
    for (const { key, count } of missing.filter((node) => node.layer === layer)) {
      if (room <= 0 || keys.size >= scene.limits.tiles / 2) break;
      keys.add(key);
      room -= count;
    }
    for (const key of stale) keys.add(key);
    return { layer, keys: [...keys].slice(0, scene.limits.tiles), revision: revisionOf(scene, layer) };
  }

  /**
   * Takes all the replies to an order at once, so that no picture has half of a sweep and half of the one before.
   * @type {(order: Order, nodes: PointNode[]) => void}
   */
  receive({ layer, keys, revision, whole }, nodes) {
    const round = ++this.#round;
    const came = new Map(nodes.map((node) => [node.key, node]));
    const root = came.get(ROOT) ?? this.shelf.use(layer, ROOT) ?? { corner: [0, 0, 0], size: 0 };
    if (whole && came.has(ROOT)) this.shelf.dropAll((node) => node.layer === layer);
    for (const key of new Set([...keys, ...came.keys()])) {
      const node = came.get(key);
      if (node && liesUnder(node, root)) this.shelf.put(node);
      // What did not come is not asked for again in this revision. The node before it, or an empty one, stands in.
      const held =
        this.shelf.use(layer, key) ?? this.shelf.put(new PointNode({ layer, key, ...cubeOf(root, key), ...NOTHING }));
      Object.assign(held, { revision, round });
    }
    this.shelf.dropAll((node) => node.layer === layer && !liesUnder(node, root));
  }
}
