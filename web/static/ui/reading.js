// Requests that read every point of a layer, and so may take long.

import { create, element } from "./dom.js";
import { sentence } from "./notices.js";
import { counted } from "./numbers.js";
import { throttled } from "./pace.js";
import { shownLayers } from "./scene.js";

/** @import { Connection } from "../connection.js" */
/** @import { Frame, Requests } from "../protocol.js" */

/** @typedef {"profile" | "volume" | "export"} Kind */

/** Quicker requests show no progress. */
const PATIENCE_MS = 400;
const DRAG_INTERVAL_MS = 100;

/**
 * Shows a request's progress in an element, with a button that cancels it. Only the latest counts.
 * @template {Kind} T
 */
export class Reading {
  /** @type {object | undefined} */
  #latest;
  #words = create("small", { className: "grow", role: "status" });
  #connection;
  #kind;
  #row;

  /**
   * @param {Connection} connection
   * @param {T} kind
   * @param {string} id
   */
  constructor(connection, kind, id) {
    this.#connection = connection;
    this.#kind = kind;
    this.#row = element(id);
    const onclick = () => connection.send("stop_reading", { of: kind });
    this.#row.append(this.#words, create("button", { onclick }, "Cancel"));
    connection.on("reading", ({ of, points }) => {
      if (of === kind) this.#words.textContent = `${counted(points, "point")} read…`;
    });
  }

  /**
   * Resolves to `done` if it was cancelled, and to nothing if it is no longer wanted.
   * @param {Requests[T]} keys
   * @returns {Promise<Frame | undefined>}
   */
  async run(keys) {
    this.#latest = keys;
    this.#words.textContent = "Reading…";
    setTimeout(() => {
      if (this.#latest === keys) this.#row.hidden = false;
    }, PATIENCE_MS);
    try {
      const reply = await this.#connection.request(this.#kind, keys);
      return this.#latest === keys ? reply : undefined;
    } catch (error) {
      if (this.#latest === keys) throw error;
      return undefined;
    } finally {
      if (this.#latest === keys) this.#forget();
    }
  }

  stop() {
    if (this.#latest) this.#connection.send("stop_reading", { of: this.#kind });
    this.#forget();
  }

  #forget() {
    this.#latest = undefined;
    this.#row.hidden = true;
  }
}

/**
 * The answer to a request, which is made again whenever its keys change or the points that are shown do.
 * @template {"profile" | "volume"} T
 */
export class LiveReading {
  /** @type {Frame | undefined} It is the last one while the next is awaited. */
  answer;
  isAwaited = false;
  /** Why there is no answer. */
  problem = "";
  #asked = "";
  /** @type {Requests[T] | undefined} */
  #keys;
  #connection;
  #reading;
  #send;

  /**
   * @param {Connection} connection
   * @param {T} kind Its progress shows in KIND-reading.
   * @param {() => void} answered
   */
  constructor(connection, kind, answered) {
    this.#connection = connection;
    this.#reading = new Reading(connection, kind, `${kind}-reading`);
    this.#send = throttled(DRAG_INTERVAL_MS, async () => {
      const keys = this.#keys;
      if (!keys) return;
      const reply = await this.#reading.run({ ...keys }).catch((/** @type {Error} */ error) => error);
      if (!reply || this.#keys !== keys) return;
      if (reply instanceof Error) this.#settle(undefined, sentence(reply.message));
      else if (reply.type === "done") this.#settle(undefined, "Cancelled. Change the drawing to measure again.");
      else this.#settle(reply, "");
      answered();
    });
    connection.on("open", () => {
      this.#asked = "";
    });
  }

  /** @param {Requests[T] | undefined} keys Without any, nothing is wanted. */
  want(keys) {
    const { scene } = this.#connection;
    const layers = scene && shownLayers(scene);
    // While a layer is indexed, its nodes change and its points do not.
    const shown = layers?.map(({ id, filter, color, nodes, indexing }) => [
      id,
      filter,
      color,
      indexing === null && nodes,
    ]);
    const asked = keys ? JSON.stringify([keys, scene?.clip, scene?.up, shown]) : "";
    if (asked === this.#asked) return;
    this.#asked = asked;
    this.#keys = keys;
    if (keys) {
      Object.assign(this, { isAwaited: true, problem: "" });
      this.#send();
    } else {
      this.#reading.stop();
      this.#settle(undefined, "");
    }
  }

  /** @type {(answer: Frame | undefined, problem: string) => void} */
  #settle(answer, problem) {
    Object.assign(this, { answer, problem, isAwaited: false });
  }
}
