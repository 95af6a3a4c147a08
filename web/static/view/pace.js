import { clamp } from "./vec.js";

/** The voxels that a moving picture starts with and never falls below, and the time that it may take. */
const SOFTWARE = { first: 20_000, fewest: 6000, ms: 70 };
const HARDWARE = { first: 1_000_000, fewest: 100_000, ms: 25 };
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
  #aims;

  /** @param {boolean} software Whether WebGL runs without a graphics card. */
  constructor(software) {
    this.#aims = software ? SOFTWARE : HARDWARE;
    this.#voxels = this.#aims.first;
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
    if (ms > this.#aims.ms || ms < 0.6 * this.#aims.ms) {
      this.#voxels = clamp(this.#voxels * clamp(this.#aims.ms / ms, 0.4, 1.1), this.#aims.fewest, most);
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
