import { resample } from "./camera.js";
import { Errand } from "./errand.js";
import { modelName } from "./model.js";
import { clamp } from "./vec.js";

/** @import { Connection } from "../connection.js" */
/** @import { Camera, HitMap, Mode, Quality, Scene } from "../protocol.js" */
/** @import { Owner } from "./errand.js" */

/** @typedef {{camera: Camera, mode: Mode, model: string, clip: string}} Subject What a hit map is of. */
/** @typedef {{quality: Quality, scale: number}} Order */
/** @typedef {{subject: Subject, order: Order, map: HitMap}} Cast */

/** What a picture may take while the camera moves, and the last one after it has stopped. */
const MOVING_SECONDS = 0.045;
const FINAL_SECONDS = 0.6;
/** A final picture takes about this many times as long as a fine one. */
const FINAL_COST = 2;
const SMALLEST_SCALE = 0.15;

/** @type {(scene: Scene, camera: Camera, mode: Mode) => Subject} */
export const subjectOf = (scene, camera, mode) => ({
  camera,
  mode,
  model: modelName(scene),
  clip: JSON.stringify(scene.clip),
});

/** @type {(a: Subject, b: Subject) => boolean} */
const same = (a, b) => a.camera === b.camera && a.mode === b.mode && a.model === b.model && a.clip === b.clip;

/** Asks the engine for ever better hit maps of the view, at sizes that suit its measured speed. */
export class Caster {
  /** @type {Cast | undefined} */
  last;
  /** @type {Partial<Record<Quality, number>>} */
  #secondsPerPixel = {};
  #connection;
  #moving;
  #resting;

  /**
   * @param {Connection} connection
   * @param {Owner} owner
   */
  constructor(connection, owner) {
    this.#connection = connection;
    this.#moving = new Errand(owner);
    this.#resting = new Errand(owner);
  }

  get busy() {
    return this.#moving.busy || this.#resting.busy;
  }

  /** @type {(scene: Scene, subject: Subject, moving: boolean, pixelRatio: number) => void} */
  update(scene, subject, moving, pixelRatio) {
    if (!this.#connection.open || scene.model === 0) return;
    const { width, height } = subject.camera;
    const { image_side, image_pixels } = scene.limits;
    const fullScale = Math.min(
      pixelRatio,
      image_side / Math.max(width, height),
      Math.sqrt(image_pixels / (width * height)),
    );
    const had = this.last && same(this.last.subject, subject) ? this.last.order : undefined;
    const order = moving ? !had && this.#whileMoving(subject, fullScale) : this.#atRest(subject, fullScale, had);
    // Moving again does not wait for a long cast, since the server calls that off when it sees a newer one.
    if (!order || (!moving && this.busy)) return;
    (moving ? this.#moving : this.#resting).run(() => this.#cast(scene, subject, order));
  }

  /** @type {(subject: Subject, fullScale: number) => Order} */
  #whileMoving({ camera }, fullScale) {
    const most = Math.min(1, fullScale);
    if (this.#seconds("fine", camera, most) < MOVING_SECONDS) return { quality: "fine", scale: most };
    const seconds = this.#seconds("draft", camera, 1);
    const scale = Number.isFinite(seconds) ? Math.sqrt(MOVING_SECONDS / seconds) : 2 * SMALLEST_SCALE;
    return { quality: "draft", scale: clamp(scale, Math.min(SMALLEST_SCALE, most), most) };
  }

  /** @type {(subject: Subject, fullScale: number, had: Order | undefined) => Order | undefined} */
  #atRest({ camera, mode }, fullScale, had) {
    if (had?.quality === "final") return undefined;
    const scale = Math.min(1, fullScale);
    // A slow device sharpens its picture before it begins a long one.
    const slow = this.#seconds("fine", camera, scale) > FINAL_SECONDS;
    if (slow && had && had.scale < scale) return { quality: "draft", scale };
    if (had?.quality !== "fine" || had.scale < scale) return { quality: "fine", scale };
    const improves = mode === "shaded" || fullScale > scale;
    const quick = FINAL_COST * this.#seconds("fine", camera, fullScale) < FINAL_SECONDS;
    return improves && quick ? { quality: "final", scale: fullScale } : undefined;
  }

  /** @type {(quality: Quality, camera: Camera, scale: number) => number} */
  #seconds(quality, { width, height }, scale) {
    return (this.#secondsPerPixel[quality] ?? Infinity) * width * height * scale ** 2;
  }

  /** @type {(scene: Scene, subject: Subject, order: Order) => Promise<void>} */
  async #cast(scene, subject, order) {
    const { quality, scale } = order;
    const askedAt = performance.now();
    const map = await this.#connection.request("cast", {
      camera: resample(subject.camera, scale),
      mode: subject.mode,
      quality,
    });
    if (map.type !== "hit_map") return;
    // A slow link counts too, but only by half: smaller pictures do not shorten its latency.
    const seconds = Math.max(map.seconds, (performance.now() - askedAt) / 2000) / (map.width * map.height);
    this.#secondsPerPixel[quality] = Math.sqrt(seconds * (this.#secondsPerPixel[quality] ?? seconds));
    this.last = { subject: { ...subject, model: modelName({ ...scene, model: map.model }) }, order, map };
  }
}
