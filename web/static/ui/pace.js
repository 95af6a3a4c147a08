/**
 * Returns a function that runs action at most once an interval, and always once after its last call.
 * @type {(milliseconds: number, action: () => void) => () => void}
 */
export function throttled(milliseconds, action) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    setTimeout(() => {
      waiting = false;
      action();
    }, milliseconds);
  };
}

/** No control sends faster than this, which keeps the page within the server's request rate. */
export const SEND_INTERVAL_MS = 33;

/**
 * A value of the shared scene that a control changes live. While changes are under way it is the user's latest, so
 * that a slow server never drags the control back; afterwards it is the server's, also when that refused.
 * @template T
 */
export class LiveValue {
  /** @type {{value: T} | undefined} */
  #wanted;
  #read;
  #show;
  #flush;

  /**
   * @param {{read: () => T, send: (value: T) => Promise<unknown>, show: () => void}} ends
   */
  constructor({ read, send, show }) {
    this.#read = read;
    this.#show = show;
    this.#flush = throttled(SEND_INTERVAL_MS, async () => {
      const sent = this.#wanted;
      if (!sent) return;
      try {
        await send(sent.value);
      } finally {
        if (this.#wanted === sent) {
          this.#wanted = undefined;
          show();
        }
      }
    });
  }

  get pending() {
    return this.#wanted !== undefined;
  }

  get value() {
    return this.#wanted ? this.#wanted.value : this.#read();
  }

  set value(value) {
    this.#wanted = { value };
    this.#show();
    this.#flush();
  }
}
