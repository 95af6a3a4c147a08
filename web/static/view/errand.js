import { Disconnected } from "../connection.js";

/** @typedef {{wake: () => void, fail: (message: string) => void}} Owner */

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15000;

/** Keeps one request of a kind in flight, so that replies never queue in the socket, and pauses after a failure. */
export class Errand {
  busy = false;
  #failures = 0;
  #owner;

  /** @param {Owner} owner */
  constructor(owner) {
    this.#owner = owner;
  }

  /**
   * Starts work, unless some is under way.
   * @param {() => Promise<unknown>} work
   */
  async run(work) {
    if (this.busy) return;
    this.busy = true;
    try {
      await work();
      this.#failures = 0;
    } catch (error) {
      if (!(error instanceof Disconnected)) await this.#pause(/** @type {Error} */ (error));
    }
    this.busy = false;
    this.#owner.wake();
  }

  /** @param {Error} error */
  #pause({ message }) {
    if (this.#failures === 0) this.#owner.fail(message);
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** this.#failures++, LONGEST_PAUSE_MS);
    return new Promise((resolve) => setTimeout(resolve, pause));
  }
}
