import { clamp } from "./vec.js";

/** However slow the browser, a moving picture may have this many voxels. */
const FEWEST_VOXELS = 6000;
/** A still picture may have this many times as many as a moving one. */
const STILL_FACTOR = 16;
/** A moving picture keeps about this many pixels for each voxel that the browser can afford. */
const PIXELS_PER_VOXEL = 12;
/** Few, since each change of resolution makes new buffers. */
const SCALES = [1, 0.7, 0.5];
const SMALLEST_SCALE = 0.35;

/** Learns from the time of frames how much a moving picture can hold. */
export class Pace {
  framesPerSecond = 0;
  #voxels;
  #wantedMs;

  /** @param {boolean} software Whether WebGL runs without a graphics card. */
  constructor(software) {
    this.#voxels = software ? 20_000 : 1_000_000;
    this.#wantedMs = software ? 70 : 25;
  }

  /** @type {(wanted: number, moving: boolean) => number} */
  budget(wanted, moving) {
    return Math.min(wanted, Math.round(this.#voxels * (moving ? 1 : STILL_FACTOR)));
  }

  /**
   * Returns the share of its full width at which to draw a moving picture of so many pixels.
   * @param {number} pixels
   */
  scale(pixels) {
    return SCALES.find((scale) => pixels * scale ** 2 <= PIXELS_PER_VOXEL * this.#voxels) ?? SMALLEST_SCALE;
  }

  /**
   * Notes the time that a moving picture took to draw.
   * @type {(ms: number, voxels: number, pixels: number) => void}
   */
  learn(ms, voxels, pixels) {
    // That a light picture was quick says little about a heavy one.
    const most = Math.max(this.#voxels, 3 * voxels, (3 * pixels) / PIXELS_PER_VOXEL);
    // The gap between the two keeps the detail from flickering.
    if (ms > this.#wantedMs || ms < 0.6 * this.#wantedMs) {
      this.#voxels = clamp(this.#voxels * clamp(this.#wantedMs / ms, 0.4, 1.1), FEWEST_VOXELS, most);
    }
  }

  /**
   * Notes the time between two pictures of a moving camera.
   * @param {number} ms
   */
  count(ms) {
    this.framesPerSecond = this.framesPerSecond ? 1 / (0.8 / this.framesPerSecond + 0.0002 * ms) : 1000 / ms;
  }
}
