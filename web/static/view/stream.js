import { Clouds } from "./clouds.js";
import { Errand } from "./errand.js";
import { Model, modelName } from "./model.js";
import { PointNode } from "./node.js";

/** @import { Connection } from "../connection.js" */
/** @import { Mesh, Scene } from "../protocol.js" */
/** @import { Owner } from "./errand.js" */
/** @import { Plan } from "./model.js" */
/** @import { Sight } from "./selection.js" */
/** @import { Tile } from "./tile.js" */

/** The old model is shown for this long, at most, while the new one gains detail. */
const HANDOVER_MS = 400;
/** The page holds this many times the budget. A point takes twice the bytes of a voxel. */
const HELD_BUDGETS = { voxels: 3, points: 2 };
/** Few enough that a moved camera soon gets tiles of its own. */
const TILES_AT_ONCE = 32;

/** Fetches what the camera needs of the newest model, and keeps the one before on show until that can replace it. */
export class Stream {
  /** @type {Model | undefined} */
  shown;
  /** @type {Model | undefined} */
  #newest;
  #outdatedAt = 0;
  /** @type {WeakMap<Tile | Mesh, number>} How many models hold each, beside one. */
  #sharers = new WeakMap();
  #connection;
  #release;
  #errand;
  #nodeErrand;
  /** @type {PointNode[]} The replies to the request for nodes that is under way. */
  #arrived = [];

  /**
   * @param {Connection} connection
   * @param {Owner} owner
   * @param {(dropped: Tile | PointNode | Mesh) => void} release
   */
  constructor(connection, owner, release) {
    this.#connection = connection;
    this.#release = release;
    this.#errand = new Errand(owner);
    this.#nodeErrand = new Errand(owner);
    this.clouds = new Clouds(release);
    connection.on("node", (frame) => this.#arrived.push(new PointNode(frame)));
    connection.on("tile", (tile) => {
      if (this.#newest?.takes(tile)) this.#newest.addTile(tile);
      if (tile.id === 0) owner.wake();
    });
    connection.on("mesh", (mesh) => {
      if (this.#newest?.takes(mesh)) this.#newest.addMesh(mesh);
    });
  }

  get busy() {
    return this.#errand.busy || this.#nodeErrand.busy;
  }

  /** @param {Scene} scene */
  follow(scene) {
    if (this.#newest?.name === modelName(scene)) {
      this.#newest.scene = scene;
      return;
    }
    const earlier = this.#newest;
    this.#newest = new Model(scene, (dropped) => this.#letGo(dropped));
    for (const shared of earlier ? this.#newest.inherit(earlier) : [])
      this.#sharers.set(shared, (this.#sharers.get(shared) ?? 0) + 1);
    if (earlier === this.shown) this.#outdatedAt = performance.now();
    else earlier?.close();
  }

  /** @param {Tile | Mesh} dropped */
  #letGo(dropped) {
    const others = this.#sharers.get(dropped) ?? 0;
    if (others > 0) this.#sharers.set(dropped, others - 1);
    else this.#release(dropped);
  }

  /**
   * Returns what to draw now, and asks for what is missing.
   * @type {(sight: Sight, fullBudget: number, asPoints: boolean) => Plan | undefined}
   */
  update(sight, fullBudget, asPoints) {
    const newest = this.#newest;
    if (!newest) return undefined;
    const { shelf } = this.clouds;
    const nodes = asPoints ? shelf : undefined;
    shelf.tick();
    const plan = newest.plan(sight, nodes);
    newest.shelf.trim(HELD_BUDGETS.voxels * fullBudget);
    shelf.trim(HELD_BUDGETS.points * fullBudget);
    if (this.#connection.open) {
      this.#fetch(newest.scene, plan);
      this.#fetchNodes(newest.scene, plan);
    }
    if (this.shown && this.shown !== newest) {
      const awaited = newest.scene.model === 0 && newest.scene.layers.some(({ state }) => state === "loading");
      const missing = plan.voxels.missing.length + plan.points.missing.length;
      const detailed = missing === 0 || performance.now() - this.#outdatedAt > HANDOVER_MS;
      if (awaited || !plan.whole || !detailed) return this.shown.plan(sight, nodes);
      this.shown.close();
    }
    this.shown = newest;
    shelf.dropAll(({ layer }) => !plan.clouds.includes(layer));
    return plan;
  }

  /** @type {(scene: Scene, plan: Plan) => void} */
  #fetch({ model, limits }, { voxels, missingMeshes: [layer] }) {
    const tiles = voxels.missing
      .slice(0, Math.min(limits.tiles, TILES_AT_ONCE))
      .map(({ layer, key }) => ({ layer, key }));
    if (layer !== undefined) this.#errand.run(() => this.#connection.request("mesh", { model, layer }));
    else if (tiles.length > 0) this.#errand.run(() => this.#connection.request("tiles", { model, tiles }));
  }

  /** @type {(scene: Scene, plan: Plan) => void} */
  #fetchNodes(scene, { points }) {
    const order = !this.#nodeErrand.busy && this.clouds.order(scene, points);
    if (!order) return;
    this.#nodeErrand.run(async () => {
      this.#arrived = [];
      await this.#connection.request("nodes", { layer: order.layer, keys: order.keys, whole: order.whole ?? false });
      this.clouds.receive(order, this.#arrived.splice(0));
    });
  }
}
