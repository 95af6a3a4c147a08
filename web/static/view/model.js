import { countOf, ROOT, select } from "./selection.js";
import { Shelf } from "./shelf.js";
import { Tile } from "./tile.js";

/** @import { Layer, Mesh, Scene, Tile as TileFrame } from "../protocol.js" */
/** @import { PointNode } from "./node.js" */
/** @import { Block, Selection, Sight } from "./selection.js" */

/**
 * @typedef {object} Plan
 * @property {Selection<Tile>} voxels
 * @property {Selection<PointNode>} points
 * @property {number[]} clouds The layers that are drawn as points.
 * @property {Mesh[]} meshes
 * @property {number[]} missingMeshes
 * @property {boolean} whole Whether no layer is absent.
 */

/** A layer's coarsest tile has no more cells than this, so that any budget holds it. */
const TOP_CELLS = 8;

/** @param {Scene} scene */
export const modelName = ({ instance, model }) => `${instance}/${model}`;

/**
 * Returns as much of a selection as is of some layers, whose blocks are all of one kind.
 * @type {<T>(selection: Selection<Block>, layers: number[], roots: Block[]) => Selection<T>}
 */
function shareOf({ parts, missing }, layers, roots) {
  const own = parts.filter(({ block }) => layers.includes(block.layer));
  const rootless = layers.filter((id) => !roots.some(({ layer }) => layer === id));
  return {
    parts: /** @type {never[]} */ (own),
    count: countOf(own),
    missing: [
      ...rootless.map((layer) => ({ layer, key: ROOT, count: 0 })),
      ...missing.filter(({ layer }) => layers.includes(layer)),
    ],
  };
}

/** The tiles and meshes that the page holds of one of the server's models. */
export class Model {
  /** @type {Map<number, Tile>} By layer. */
  #tops = new Map();
  /** @type {Map<number, Mesh>} By layer. */
  #meshes = new Map();
  #release;

  /**
   * @param {Scene} scene
   * @param {(dropped: Tile | Mesh) => void} release
   */
  constructor(scene, release) {
    this.scene = scene;
    this.name = modelName(scene);
    this.shelf = new Shelf((/** @type {Tile} */ tile) => release(tile));
    this.#release = release;
  }

  /**
   * Whether a frame's layer has not changed since its model, though others may have.
   * @param {{layer: number, model: number}} frame
   */
  takes({ layer, model }) {
    return this.scene.layers.some(({ id, visible, revision }) => id === layer && visible && revision <= model);
  }

  /** @param {TileFrame} frame */
  addTile(frame) {
    if (this.shelf.use(frame.layer, frame.key)) return;
    let tile = this.shelf.put(new Tile(frame));
    if (frame.key !== ROOT) return;
    while (tile.count > TOP_CELLS) tile = this.shelf.put(tile.coarsen());
    this.#tops.set(frame.layer, tile);
  }

  /**
   * Shares what an earlier model holds of the layers that have not changed since, and returns that.
   * @type {(earlier: Model) => (Tile | Mesh)[]}
   */
  inherit(earlier) {
    /** @type {(scene: Scene, id: number) => number | undefined} */
    const revision = ({ layers }, id) => layers.find((layer) => layer.id === id && layer.visible)?.revision;
    /** @param {{layer: number}} held */
    const isKept = ({ layer }) =>
      earlier.scene.instance === this.scene.instance && revision(earlier.scene, layer) === revision(this.scene, layer);
    const tiles = earlier.shelf.all.filter(isKept);
    const meshes = [...earlier.#meshes.values()].filter(isKept);
    for (const tile of tiles) this.shelf.put(tile);
    for (const mesh of meshes) this.addMesh(mesh);
    for (const top of [...earlier.#tops.values()].filter(isKept)) this.#tops.set(top.layer, top);
    return [...tiles, ...meshes];
  }

  /** @param {Mesh} mesh */
  addMesh(mesh) {
    this.#meshes.set(mesh.layer, mesh);
  }

  /**
   * Given nodes, which outlast a model, the layers that have some are drawn as points. All share one budget.
   * @type {(sight: Sight, nodes: Shelf<PointNode> | undefined) => Plan}
   */
  plan(sight, nodes) {
    this.shelf.tick();
    const shown = this.scene.layers.filter(({ state, visible }) => visible && state === "ready");
    /** @type {(test: (layer: Layer) => unknown) => number[]} */
    const idsOf = (test) => shown.filter(test).map(({ id }) => id);
    const clouds = idsOf((layer) => nodes && layer.nodes);
    const built = this.scene.model !== 0;
    const tiled = idsOf(
      ({ id, drawn_as, kind, voxels }) =>
        built && drawn_as === "tiles" && (kind === "mesh" || voxels > 0) && !clouds.includes(id),
    );
    const meshed = idsOf((layer) => built && layer.drawn_as === "mesh");
    const roots = [
      ...tiled.flatMap((id) => this.#tops.get(id) ?? []),
      ...clouds.flatMap((id) => nodes?.use(id, ROOT) ?? []),
    ];
    const selection = select(roots, (id, key) => (clouds.includes(id) ? nodes : this.shelf)?.use(id, key), sight);
    const missingMeshes = meshed.filter((id) => !this.#meshes.has(id));
    return {
      voxels: shareOf(selection, tiled, roots),
      points: shareOf(selection, clouds, roots),
      clouds,
      meshes: meshed.flatMap((id) => this.#meshes.get(id) ?? []),
      missingMeshes,
      whole: roots.length === tiled.length + clouds.length && missingMeshes.length === 0,
    };
  }

  close() {
    this.shelf.dropAll(() => true);
    for (const mesh of this.#meshes.values()) this.#release(mesh);
  }
}
