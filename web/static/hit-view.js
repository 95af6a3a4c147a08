import { centerOn } from "./camera.js";

/** @import { Camera } from "./camera.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Failure, HitMap } from "./protocol.js" */

/** @typedef {{camera: Camera, mode: string, grid: number}} Subject What a hit map is of. */

/** @type {(a: Subject | undefined, b: Subject) => boolean} */
const same = (a, b) => a?.camera === b.camera && a.mode === b.mode && a.grid === b.grid;

/** Asks the engine for hit maps and paints them. One request is in flight at a time, so none queue in the socket. */
export class HitView {
  #canvas;
  #connection;
  /** @type {Subject | undefined} */
  #asked;
  /** @type {number | undefined} */
  #awaitedId;
  /** @type {{subject: Subject, depth: Float32Array} | undefined} */
  #painted;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Connection} connection
   */
  constructor(canvas, connection) {
    this.#canvas = canvas;
    this.#connection = connection;
  }

  get busy() {
    return this.#awaitedId !== undefined;
  }

  /** @param {Subject} subject */
  request(subject) {
    if (this.busy || same(this.#asked, subject) || !this.#connection.open) return;
    this.#asked = subject;
    this.#awaitedId = this.#connection.send({ type: "cast", camera: subject.camera, mode: subject.mode });
  }

  /** @param {HitMap | Failure} reply */
  receive(reply) {
    if (reply.id !== this.#awaitedId || !this.#asked) return;
    this.#awaitedId = undefined;
    if (reply.type === "error") return;
    const { width, height, arrays, grid } = reply;
    Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d")?.putImageData(new ImageData(arrays.color, width, height), 0, 0);
    this.#asked = { ...this.#asked, grid };
    this.#painted = { subject: this.#asked, depth: arrays.depth };
  }

  /** @param {Subject} subject */
  shows(subject) {
    return same(this.#painted?.subject, subject);
  }

  /**
   * Returns camera centred on the hit at x and y, which are shares of the image's sides, or as it is if none is known.
   * @type {(camera: Camera, x: number, y: number) => Camera}
   */
  center(camera, x, y) {
    if (this.#painted?.subject.camera !== camera) return camera;
    const [column, row] = [Math.floor(x * camera.width), Math.floor(y * camera.height)];
    const depth = this.#painted.depth[row * camera.width + column];
    return depth && Number.isFinite(depth) ? centerOn(camera, column, row, depth) : camera;
  }
}
