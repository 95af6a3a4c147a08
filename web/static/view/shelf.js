/** @import { Block } from "./selection.js" */

/** Even a block with nothing in it takes memory. */
const LEAST_WEIGHT = 256;

/** @param {Block} block */
const weightOf = ({ count }) => Math.max(count, LEAST_WEIGHT);

/**
 * The tiles or nodes that the page holds, and when each was last of use.
 * @template {Block} T
 */
export class Shelf {
  /** The cells or points held. */
  held = 0;
  /** @type {Map<string, {block: T, usedAt: number}>} */
  #places = new Map();
  #clock = 0;
  #release;

  /** @param {(dropped: T) => void} release */
  constructor(release) {
    this.#release = release;
  }

  /** Begins a selection. What that uses is safe from trimming until the next. */
  tick() {
    this.#clock++;
  }

  /** @type {(layer: number, key: string) => T | undefined} */
  use(layer, key) {
    const place = this.#places.get(`${layer}/${key}`);
    if (place) place.usedAt = this.#clock;
    return place?.block;
  }

  get all() {
    return [...this.#places.values()].map(({ block }) => block);
  }

  /** What the last selection looked at. */
  get used() {
    return [...this.#places.values()].flatMap(({ block, usedAt }) => (usedAt === this.#clock ? [block] : []));
  }

  /**
   * Takes the place of any block of that layer and key.
   * @param {T} block
   */
  put(block) {
    this.#drop(`${block.layer}/${block.key}`);
    this.#places.set(`${block.layer}/${block.key}`, { block, usedAt: this.#clock });
    this.held += weightOf(block);
    return block;
  }

  /**
   * Drops the blocks that have gone unused longest, until at most count is held. Roots stay.
   * @param {number} count
   */
  trim(count) {
    if (this.held <= count) return;
    const idle = [...this.#places].filter(([name, { usedAt }]) => usedAt < this.#clock && !name.endsWith("r"));
    for (const [name] of idle.sort(([, a], [, b]) => a.usedAt - b.usedAt || b.block.key.length - a.block.key.length)) {
      if (this.held <= count) return;
      this.#drop(name);
    }
  }

  /** @param {(block: T) => boolean} unwanted */
  dropAll(unwanted) {
    for (const [name, { block }] of this.#places) if (unwanted(block)) this.#drop(name);
  }

  /** @param {string} name */
  #drop(name) {
    const block = this.#places.get(name)?.block;
    if (!block) return;
    this.#places.delete(name);
    this.held -= weightOf(block);
    this.#release(block);
  }
}
