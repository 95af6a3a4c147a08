/** @import { Camera } from "./camera.js" */
/** @import { Grid, Lighting } from "./protocol.js" */
/** @import { Level, Renderer } from "./renderer.js" */

/** A finest level that takes longer than this to draw gives way to the coarsest while the camera moves. */
const SLOW_MS = 80;
/** The camera is at rest when it has not moved for this long. */
const REST_MS = 200;

/** Keeps the local drawing up to date with the newest grid and camera, drawing only when either changes. */
export class GridView {
  #renderer;
  #lighting;
  #onDrawn;
  /** @type {Level[]} Coarse to fine. */
  #levels = [];
  #gridId = -1;
  /** @type {Camera | undefined} */
  #camera;
  #movedAt = 0;
  #slow = false;
  /** @type {{level?: Level, camera?: Camera}} */
  #drawn = {};
  /** Whether the picture is still behind. */
  busy = false;

  /**
   * @param {Renderer} renderer
   * @param {Lighting} lighting
   * @param {() => void} onDrawn Called when the picture has caught up.
   */
  constructor(renderer, lighting, onDrawn) {
    this.#renderer = renderer;
    this.#lighting = lighting;
    this.#onDrawn = onDrawn;
  }

  /** @param {Grid} grid A finer level of the current grid, or the first of a new one. */
  add(grid) {
    if (grid.id !== this.#gridId) {
      for (const level of this.#levels.splice(0)) this.#renderer.release(level);
      this.#gridId = grid.id;
    }
    this.#levels.push(this.#renderer.upload(grid));
  }

  /** @param {Camera} camera */
  show(camera) {
    if (camera !== this.#camera) this.#movedAt = performance.now();
    this.#camera = camera;
    if (!this.busy && this.#isBehind()) this.#catchUp();
  }

  #isBehind() {
    return (
      this.#levels.length > 0 && (this.#drawn.level !== this.#levels.at(-1) || this.#drawn.camera !== this.#camera)
    );
  }

  async #catchUp() {
    this.busy = true;
    while (this.#isBehind()) {
      await new Promise(requestAnimationFrame);
      const started = performance.now();
      const camera = this.#camera;
      const finest = this.#levels.at(-1);
      const level = this.#slow && started - this.#movedAt < REST_MS ? this.#levels[0] : finest;
      if (!level || !camera || (level === this.#drawn.level && camera === this.#drawn.camera)) continue;
      await this.#renderer.draw(level, camera, this.#lighting);
      this.#drawn = { level, camera };
      if (level === finest) this.#slow = performance.now() - started > SLOW_MS;
    }
    this.busy = false;
    this.#onDrawn();
  }
}
