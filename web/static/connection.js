import { decode, encode } from "./protocol.js";

/** @import { Frame, Frames, Requests, Scene } from "./protocol.js" */

/**
 * @typedef {object} States
 * @property {undefined} open
 * @property {{reason: string}} close
 * @property {boolean} silent Whether the server has stopped answering, though the socket is open.
 * @property {undefined} ended The server is there, and refuses this page's link.
 * @property {string} granted The type of a request that has succeeded.
 */
/** @typedef {Frames & States} Events */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
const HEARTBEAT_MS = 1500;
/** Beats without a frame until the user is told, and until the socket is given up. A large frame may take that long. */
const SILENT_BEATS = 4;
const DEAD_BEATS = 40;

/** The server has refused a request. */
export class Refusal extends Error {
  /** @param {string} message @param {string} request Its type. */
  constructor(message, request) {
    super(message);
    this.request = request;
  }
}

/** A request failed for want of a connection, which the "close" event has already told of. */
export class Disconnected extends Error {
  constructor() {
    super("The viewer is not connected.");
  }
}

/** The websocket to the server that sent this page. It reconnects by itself. */
export class Connection extends EventTarget {
  /** @type {Scene | undefined} The last one. */
  scene;
  /** Whether the socket is open and has brought its first scene. */
  open = false;

  #socket = this.#dial();
  #lastId = 0;
  #beatsUnheard = 0;
  #retryMs = FIRST_RETRY_MS;
  /** @type {Map<number, {type: string, resolve: (frame: Frame) => void, reject: (error: Error) => void}>} */
  #awaited = new Map();

  constructor() {
    super();
    setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  /**
   * Calls handler with each frame of a type. An error that answers `request` is not among them.
   * @template {keyof Events} T
   * @param {T} type
   * @param {(detail: Events[T]) => void} handler
   */
  on(type, handler) {
    this.addEventListener(type, (event) => handler(/** @type {CustomEvent} */ (event).detail));
  }

  /**
   * Sends a request without waiting for its reply. With no connection it is dropped.
   * @template {keyof Requests} T
   * @param {T} type
   * @param {Requests[T]} keys
   */
  send(type, keys) {
    if (this.open) this.#socket.send(encode({ ...keys, type, id: ++this.#lastId }));
  }

  /**
   * Resolves to the request's last reply, which is `done` if a newer request took its place.
   * @template {keyof Requests} T
   * @param {T} type
   * @param {Requests[T]} keys
   * @returns {Promise<Frame>}
   */
  request(type, keys) {
    if (!this.open) return Promise.reject(new Disconnected());
    this.send(type, keys);
    return new Promise((resolve, reject) => this.#awaited.set(this.#lastId, { type, resolve, reject }));
  }

  #dial() {
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event) => this.#receive(event.data);
    socket.onclose = (event) => {
      if (!this.open) this.#checkLink();
      this.#lose(event.reason);
    };
    return socket;
  }

  /** A page cannot see why a socket was refused, so it asks for itself again. */
  async #checkLink() {
    const response = await fetch(".", { method: "HEAD" }).catch(() => undefined);
    if (response?.status === 403 && !this.open) this.#emit("ended");
  }

  /** Counts beats and not time, since a tab in the background gets few. */
  #beat() {
    if (!this.open) return;
    this.#beatsUnheard++;
    if (this.#beatsUnheard === 2) this.send("ping", {});
    if (this.#beatsUnheard === SILENT_BEATS) this.#emit("silent", true);
    if (this.#beatsUnheard === DEAD_BEATS) this.#hangUp("");
  }

  /** @param {string} reason */
  #hangUp(reason) {
    this.#socket.onclose = null;
    this.#socket.close();
    this.#lose(reason);
  }

  /** @param {ArrayBuffer} message */
  #receive(message) {
    if (this.#beatsUnheard >= SILENT_BEATS) this.#emit("silent", false);
    this.#beatsUnheard = 0;
    let frame;
    try {
      frame = decode(message);
    } catch (error) {
      return this.#hangUp(/** @type {Error} */ (error).message);
    }
    if (frame.type === "scene") this.#enter(frame);
    const asker = frame.type === "tile" || frame.type === "node" ? undefined : this.#awaited.get(frame.id);
    if (asker) this.#awaited.delete(frame.id);
    if (asker && frame.type === "error") return asker.reject(new Refusal(frame.message, asker.type));
    if (asker) this.#emit("granted", asker.type);
    asker?.resolve(frame);
    this.#emit(frame.type, frame);
  }

  /** @param {Scene} scene */
  #enter(scene) {
    this.scene = scene;
    if (this.open) return;
    this.open = true;
    this.#retryMs = FIRST_RETRY_MS;
    this.#emit("open");
  }

  /** @param {string} reason */
  #lose(reason) {
    this.open = false;
    for (const { reject } of this.#awaited.values()) reject(new Disconnected());
    this.#awaited.clear();
    // Spread out, so that a room of guests does not return at the same instant.
    const delay = this.#retryMs * (0.75 + Math.random() / 2);
    setTimeout(() => {
      this.#socket = this.#dial();
    }, delay);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#emit("close", { reason });
  }

  /** @type {(type: string, detail?: unknown) => void} */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
