import { mix } from "../view/vec.js";
import { element, setIcon, write } from "./dom.js";
import { positionAt, secondsAt } from "./tour-edits.js";
import { writeTour } from "./tour-file.js";

/** @import { Page } from "./scene.js" */
/** @import { Pose } from "../protocol.js" */
/** @import { Tour } from "./tour-file.js" */

const POSES_PER_SECOND = 30;

/** @type {(a: Pose, b: Pose, share: number) => Pose} */
const blend = (a, b, share) => ({
  eye: mix(a.eye, b.eye, share),
  target: mix(a.target, b.target, share),
  up: mix(a.up, b.up, share),
  fov: a.fov + (b.fov - a.fov) * share,
});

/** Plays a tour along the server's curve, which is also that of `render --path`. Any other move pauses it. */
export class Flight {
  #page;
  #onPosition;
  /** @type {symbol | undefined} Stands for the flight under way. */
  #current;

  /**
   * @param {Page} page
   * @param {(position: number) => void} onPosition
   */
  constructor(page, onPosition) {
    this.#page = page;
    this.#onPosition = onPosition;
    page.viewport.addEventListener("navigate", () => this.stop());
    element("views").addEventListener("click", () => this.stop());
    addEventListener("keydown", (event) => event.key === "Escape" && this.stop());
  }

  get playing() {
    return this.#current !== undefined;
  }

  stop() {
    this.#set(undefined);
  }

  /** @type {(tour: Tour, position: number) => Promise<void>} */
  async play(tour, position) {
    const { connection, viewport } = this.#page;
    const flight = Symbol();
    this.#set(flight);
    try {
      const reply = await connection.request("flight", { path: writeTour(tour), fps: POSES_PER_SECOND });
      if (reply.type !== "flight") return;
      const { poses, fps } = reply;
      const start = await new Promise(requestAnimationFrame);
      for (let now = start; this.#current === flight; now = await new Promise(requestAnimationFrame)) {
        const seconds = secondsAt(tour.stops, position) + (now - start) / 1000;
        const place = seconds * fps;
        const [from, to] = [poses[Math.floor(place)], poses[Math.floor(place) + 1]];
        const pose = from && to ? blend(from, to, place % 1) : tour.stops.at(-1)?.pose;
        if (pose) viewport.setCamera(pose);
        this.#onPosition(to ? positionAt(tour.stops, seconds) : tour.stops.length - 1);
        if (!to) break;
      }
    } finally {
      if (this.#current === flight) this.stop();
    }
  }

  /** @param {symbol | undefined} flight */
  #set(flight) {
    this.#current = flight;
    for (const id of ["play", "remote-play"]) setIcon(element(id), flight ? "pause" : "play");
    write("play-name", flight ? "Pause" : "Play");
  }
}
