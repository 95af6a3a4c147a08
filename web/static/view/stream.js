import { Errand } from "./errand.js";
import { Model, modelName } from "./model.js";

/** @import { Connection } from "../connection.js" */
/** @import { Mesh, Scene } from "../protocol.js" */
/** @import { Owner } from "./errand.js" */
/** @import { Plan } from "./model.js" */
/** @import { Sight } from "./selection.js" */
/** @import { Tile } from "./tile.js" */

/** The old model is shown for this long, at most, while the new one gains detail. */
const HANDOVER_MS = 400;
/** The cache holds this many times the budget. */
const CACHE_BUDGETS = 3;
/** Few enough that a moved camera soon gets tiles of its own. */
const TILES_AT_ONCE = 32;

/** Fetches what the camera needs of the newest model, and keeps the one before on show until that can replace it. */
export class Stream {
  /** @type {Model | undefined} */
  shown;
  /** @type {Model | undefined} */
  #newest;
  #outdatedAt = 0;
  #connection;
  #release;
  #errand;

  /**
   * @param {Connection} connection
   * @param {Owner} owner
   * @param {(dropped: Tile | Mesh) => void} release
   */
  constructor(connection, owner, release) {
    this.#connection = connection;
    this.#release = release;
    this.#errand = new Errand(owner);
    connection.on("tile", (tile) => {
      if (tile.model === this.#newest?.scene.model) this.#newest.addTile(tile);
      if (tile.id === 0) owner.wake();
    });
    connection.on("mesh", (mesh) => {
      if (mesh.model === this.#newest?.scene.model) this.#newest.addMesh(mesh);
    });
  }

  get busy() {
    return this.#errand.busy;
  }

  /** @param {Scene} scene */
  follow(scene) {
    if (this.#newest?.name === modelName(scene)) {
      this.#newest.scene = scene;
      return;
    }
    if (this.#newest === this.shown) this.#outdatedAt = performance.now();
    else this.#newest?.close();
    this.#newest = new Model(scene, this.#release);
  }

  /**
   * Returns what to draw now, and asks for what is missing.
   * @type {(sight: Sight, fullBudget: number) => Plan | undefined}
   */
  update(sight, fullBudget) {
    const newest = this.#newest;
    if (!newest) return undefined;
    const plan = newest.plan(sight);
    newest.trim(CACHE_BUDGETS * fullBudget);
    this.#fetch(newest.scene, plan);
    if (this.shown && this.shown !== newest) {
      const awaited = newest.scene.model === 0 && newest.scene.layers.some(({ state }) => state === "loading");
      const detailed = plan.missing.length === 0 || performance.now() - this.#outdatedAt > HANDOVER_MS;
      if (awaited || !plan.whole || !detailed) return this.shown.plan(sight);
      this.shown.close();
    }
    this.shown = newest;
    return plan;
  }

  /** @type {(scene: Scene, plan: Plan) => void} */
  #fetch({ model, limits }, { missing, missingMeshes: [layer] }) {
    if (!this.#connection.open) return;
    const tiles = missing.slice(0, Math.min(limits.tiles, TILES_AT_ONCE));
    if (layer !== undefined) this.#errand.run(() => this.#connection.request("mesh", { model, layer }));
    else if (tiles.length > 0) this.#errand.run(() => this.#connection.request("tiles", { model, tiles }));
  }
}
