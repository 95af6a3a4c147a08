/** @typedef {{x: number, y: number}} Place */
/** @typedef {Place & {single: Promise<boolean>, byKey?: boolean}} Tap It acts only if it turns out to be single. */

/** How soon and how near a second press must follow a tap to make it a double one. */
const DOUBLE = { ms: 300, pixels: 30 };

/** Tells single taps from the first halves of double ones. */
export class Taps {
  /** @type {((single: boolean) => void) | undefined} */
  #decide;
  /** @type {number | undefined} */
  #timer;
  #last = { x: 0, y: 0, time: -Infinity };

  /**
   * Returns whether a press comes in time and place to double the last tap, which then waits for its outcome.
   * @type {(place: Place, time: number) => boolean}
   */
  press({ x, y }, time) {
    const last = this.#last;
    const doubles = time - last.time < DOUBLE.ms && Math.hypot(x - last.x, y - last.y) < DOUBLE.pixels;
    if (doubles) clearTimeout(this.#timer);
    else this.settle(true);
    return doubles;
  }

  /** @type {(place: Place, time: number) => Tap} */
  tap(place, time) {
    this.settle(true);
    this.#last = { ...place, time };
    this.#timer = setTimeout(() => this.settle(true), DOUBLE.ms);
    const single = new Promise((resolve) => {
      this.#decide = resolve;
    });
    return { ...place, single };
  }

  /** @param {boolean} single What the last tap was, unless that is known already. */
  settle(single) {
    clearTimeout(this.#timer);
    this.#decide?.(single);
    if (!single) this.#last.time = -Infinity;
  }
}
