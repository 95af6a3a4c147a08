import { select } from "./selection.js";
import { Tile } from "./tile.js";

/** @import { Mesh, Scene, Tile as TileFrame } from "../protocol.js" */
/** @import { Selection, Sight } from "./selection.js" */

/** @typedef {Selection & {meshes: Mesh[], missingMeshes: number[], whole: boolean}} Plan Whole: no layer is absent. */

const ROOT = "r";
/** A layer's coarsest tile has no more cells than this, so that any budget holds it. */
const TOP_CELLS = 8;

/** @param {Scene} scene */
export const modelName = ({ instance, model }) => `${instance}/${model}`;

/** The tiles and meshes that the page holds of one of the server's models. */
export class Model {
  /** The cells held. */
  cached = 0;
  /** @type {Map<string, Tile>} */
  #tiles = new Map();
  /** @type {Map<number, Tile>} By layer. */
  #tops = new Map();
  /** @type {Map<number, Mesh>} By layer. */
  #meshes = new Map();
  #clock = 0;
  #release;

  /**
   * @param {Scene} scene
   * @param {(dropped: Tile | Mesh) => void} release
   */
  constructor(scene, release) {
    this.scene = scene;
    this.name = modelName(scene);
    this.#release = release;
  }

  /** @param {TileFrame} frame */
  addTile(frame) {
    if (this.#tiles.has(`${frame.layer}/${frame.key}`)) return;
    let tile = this.#keep(new Tile(frame));
    if (frame.key !== ROOT) return;
    while (tile.count > TOP_CELLS) tile = this.#keep(tile.coarsen());
    this.#tops.set(frame.layer, tile);
  }

  /** @param {Mesh} mesh */
  addMesh(mesh) {
    this.#meshes.set(mesh.layer, mesh);
  }

  /** @type {(sight: Sight) => Plan} */
  plan(sight) {
    this.#clock++;
    const shown = this.scene.model
      ? this.scene.layers.filter(({ state, visible }) => visible && state === "ready")
      : [];
    const tiled = shown
      .filter((layer) => layer.drawn_as === "tiles" && (layer.kind === "mesh" || layer.voxels > 0))
      .map(({ id }) => id);
    const meshed = shown.filter((layer) => layer.drawn_as === "mesh").map(({ id }) => id);
    const tops = tiled.flatMap((id) => this.#tops.get(id) ?? []);
    const selection = select(tops, (layer, key) => this.#use(layer, key), sight);
    const missingRoots = tiled.filter((id) => !this.#tops.has(id)).map((layer) => ({ layer, key: ROOT }));
    const missingMeshes = meshed.filter((id) => !this.#meshes.has(id));
    return {
      ...selection,
      missing: [...missingRoots, ...selection.missing],
      meshes: meshed.flatMap((id) => this.#meshes.get(id) ?? []),
      missingMeshes,
      whole: missingRoots.length + missingMeshes.length === 0,
    };
  }

  /**
   * Drops the tiles that have gone unused longest, until at most cells are held. The last plan's and the roots stay.
   * @param {number} cells
   */
  trim(cells) {
    if (this.cached <= cells) return;
    const idle = [...this.#tiles].filter(([, tile]) => tile.usedAt < this.#clock && !tile.key.endsWith(ROOT));
    for (const [name, tile] of idle.sort(([, a], [, b]) => a.usedAt - b.usedAt || b.key.length - a.key.length)) {
      if (this.cached <= cells) return;
      this.#tiles.delete(name);
      this.cached -= tile.count;
      this.#release(tile);
    }
  }

  close() {
    for (const held of [...this.#tiles.values(), ...this.#meshes.values()]) this.#release(held);
  }

  /** @param {Tile} tile */
  #keep(tile) {
    tile.usedAt = this.#clock;
    this.#tiles.set(`${tile.layer}/${tile.key}`, tile);
    this.cached += tile.count;
    return tile;
  }

  /** @type {(layer: number, key: string) => Tile | undefined} */
  #use(layer, key) {
    const tile = this.#tiles.get(`${layer}/${key}`);
    if (tile) tile.usedAt = this.#clock;
    return tile;
  }
}
