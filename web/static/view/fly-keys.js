import { add, scale } from "./vec.js";

/** @import { Vec3 } from "../protocol.js" */
/** @import { Navigation } from "./navigation.js" */

/** @type {Record<string, Vec3>} Right, up and forward, by the key's place on the keyboard. */
const HEADINGS = {
  KeyW: [0, 0, 1],
  KeyS: [0, 0, -1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyQ: [0, -1, 0],
  KeyE: [0, 1, 0],
};
const SHIFT_FACTOR = 4;
/** A stalled page must not fling the camera away. */
const LONGEST_STEP_MS = 250;
const TYPING = "textarea, select, input:not([type=radio], [type=checkbox], [type=range])";

/** Flies the camera while keys are held. */
export class FlyKeys {
  /** @type {Map<string, Vec3>} */
  #held = new Map();
  #factor = 1;
  #steppedAt = 0;
  #navigation;

  /**
   * @param {Navigation} navigation
   * @param {() => void} onPress
   */
  constructor(navigation, onPress) {
    this.#navigation = navigation;
    addEventListener("keydown", (event) => {
      this.#note(event);
      const heading = HEADINGS[event.code];
      const typing = document.activeElement?.matches(TYPING);
      if (!heading || !navigation.flying || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      this.#held.set(event.code, heading);
      onPress();
    });
    addEventListener("keyup", (event) => {
      this.#note(event);
      this.#held.delete(event.code);
    });
    addEventListener("blur", () => this.#held.clear());
  }

  get active() {
    return this.#held.size > 0;
  }

  /** Flies the way that is due since the last step. */
  advance() {
    const now = performance.now();
    const seconds = Math.min(now - this.#steppedAt, LONGEST_STEP_MS) / 1000;
    this.#steppedAt = now;
    if (this.active) this.#navigation.fly(scale([...this.#held.values()].reduce(add), this.#factor * seconds));
  }

  /** @param {KeyboardEvent} event */
  #note(event) {
    this.advance();
    this.#factor = event.shiftKey ? SHIFT_FACTOR : 1;
  }
}
