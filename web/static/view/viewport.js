import { depthOf, distance, footprint, project, ray } from "./camera.js";
import { Director } from "./director.js";
import { FlyKeys } from "./fly-keys.js";
import { watchGestures } from "./gestures.js";
import { fitHome } from "./moves.js";
import { Navigation } from "./navigation.js";
import { watchPictureKeys } from "./picture-keys.js";
import { loadSources } from "./program.js";
import { Rig } from "./rig.js";
import { subjectOf } from "./subject.js";

/** @import { Connection } from "../connection.js" */
/** @import { Box, Camera, HitMap, Layer, Mode, Picture, Scene, Vec3 } from "../protocol.js" */
/** @import { Side } from "./moves.js" */

/**
 * @typedef {object} Settings
 * @property {Picture} picture
 * @property {Mode} mode Of hit maps.
 * @property {boolean} edl Whether points and voxels have eye-dome lighting.
 * @property {number} budget The most points and voxels to draw. A slow browser draws fewer.
 * @property {"orbit" | "fly"} navigation
 * @property {boolean} orthographic
 */

/**
 * @typedef {object} Stats
 * @property {number} points In the drawn picture.
 * @property {number} voxels Likewise.
 * @property {number} cellSize The finest among the voxels, or 0.
 * @property {number} cached The points and voxels that the page holds.
 * @property {number} framesPerSecond When the camera last moved.
 * @property {HitMap | undefined} cast The last.
 * @property {boolean} settled Whether there is nothing more to fetch, cast or draw.
 */

/** The camera is at rest when it has not moved for this long. */
const REST_MS = 180;
/** In pixels: wide enough for rounding, and seldom for a second point. */
const THIN_CONE = 0.02;

/**
 * The picture of the scene, and the camera that the user moves through it. Places are in CSS pixels of the canvas.
 *
 * Its events are "camera" (any change), "navigate" (the user's), "settings", "draw", "stats", "tap" and "error". The
 * last two have a Tap and {message} as their detail.
 */
export class Viewport extends EventTarget {
  /** @type {Omit<Settings, "navigation" | "orthographic">} */
  #settings = { picture: "points", mode: "shaded", edl: true, budget: 2_000_000 };
  #canvas;
  #connection;
  #rig = new Rig(() => this.#onCamera());
  #navigation;
  #keys;
  /** @type {Director | undefined} None without WebGL. */
  #director;
  /** @type {Box | null | undefined} */
  #previewedClip;
  /** @type {number | undefined} The timer that ends the motion. */
  #motion;
  /** @type {number | undefined} */
  #chosenLayer;
  #behind = false;
  #running = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Connection} connection
   */
  constructor(canvas, connection) {
    super();
    this.#canvas = canvas;
    this.#connection = connection;
    this.#navigation = new Navigation(
      this.#rig,
      (x, y) => this.#director?.surfaceAt(x / this.camera.width, y / this.camera.height),
      () => this.#emit("navigate"),
      () => this.#emit("settings"),
    );
    this.#keys = new FlyKeys(this.#navigation, () => this.#wake());
    watchGestures(canvas, this.#navigation, (tap) => this.#emit("tap", tap));
    watchPictureKeys(canvas, this.#navigation, (tap) => this.#emit("tap", tap));
    this.#startGraphics().catch((error) => this.#emit("error", { message: error.message }));
    connection.on("scene", (scene) => this.#follow(scene));
    if (connection.scene) this.#follow(connection.scene);
    this.#measure();
    new ResizeObserver(() => this.#measure()).observe(canvas);
  }

  /** The protocol's camera for the canvas. */
  get camera() {
    return this.#rig.camera;
  }

  /** The pinhole pose that frames what the view will, once a glide has ended. */
  get destination() {
    return this.#rig.destination;
  }

  /** Of flight, in units a second. */
  get speed() {
    return this.#navigation.speed;
  }

  /**
   * The view turns orthographic if camera has a pixel size, and perspective if not. With a width too, it spans as much.
   * @type {(camera: Partial<Camera> & {eye: Vec3, target: Vec3}, options?: {animate?: boolean}) => void}
   */
  setCamera(camera, { animate = false } = {}) {
    const was = this.#rig.orthographic;
    this.#rig.adopt(camera, animate);
    if (was !== this.#rig.orthographic) this.#emit("settings");
  }

  frame() {
    this.#rig.goHome(true);
  }

  /** The scene as the camera takes it, with one layer's bounds and up if they lie far apart. */
  get subject() {
    return this.#rig.scene;
  }

  /**
   * If the layers lie far apart, the camera goes to this one and keeps to it.
   * @param {number | undefined} id
   */
  attendTo(id) {
    this.#chosenLayer = id;
    if (this.#connection.scene) this.#follow(this.#connection.scene);
  }

  /** @param {Layer} layer */
  frameLayer(layer) {
    this.#rig.moveTo(fitHome(layer.home, this.camera), true);
  }

  /**
   * Shows the data, or as much as the clip box leaves, from one side.
   * @param {Side} side
   */
  look(side) {
    this.#rig.look(side, this.#clip);
  }

  /** @returns {Settings} */
  get settings() {
    const navigation = this.#navigation.flying ? "fly" : "orbit";
    return { ...this.#settings, navigation, orthographic: this.#rig.orthographic };
  }

  /** Whether there is a cloud to show as points. */
  get hasClouds() {
    const layers = this.#connection.scene?.layers.filter(({ state, visible }) => state === "ready" && visible) ?? [];
    return layers.length === 0 || layers.some(({ kind }) => kind === "cloud");
  }

  /**
   * The picture on show. Meshes and grids alone have no points, and look best with the hit map's shadows.
   * @returns {Picture}
   */
  get picture() {
    const { picture } = this.#settings;
    return picture === "points" && !this.hasClouds ? "auto" : picture;
  }

  /**
   * The mode on show. Only hit maps have another than shaded.
   * @returns {Mode}
   */
  get mode() {
    return this.picture === "points" || this.picture === "voxels" ? "shaded" : this.#settings.mode;
  }

  /** @param {Partial<Settings>} changes */
  configure({ navigation, orthographic, ...rest }) {
    Object.assign(this.#settings, rest);
    // Flying forward would change nothing in an orthographic view, so each of the two ends the other.
    const flat = orthographic ?? (navigation !== "fly" && this.#rig.orthographic);
    this.#navigation.flying = !flat && (navigation ?? this.settings.navigation) === "fly";
    this.#rig.setOrthographic(flat);
    this.#wake();
    this.#emit("settings");
  }

  /**
   * Clips to box, or not at all if it is null, in place of the scene's box. Undefined ends that.
   * @param {Box | null | undefined} box
   */
  previewClip(box) {
    this.#previewedClip = box;
    if (box) this.#stir();
    this.#wake();
  }

  /** @param {Vec3} point */
  project(point) {
    return project(this.camera, point);
  }

  /** @type {(x: number, y: number) => {origin: Vec3, direction: Vec3}} */
  ray(x, y) {
    return ray(this.camera, x, y);
  }

  /**
   * Returns the cone that picks what is drawn at a place, or else nearest to it within reach, while points are shown.
   * @type {(x: number, y: number, reach: number) => {x: number, y: number, radius: number} | undefined}
   */
  aimAt(x, y, reach) {
    const { camera } = this;
    const spot = this.#director?.spotNear(x / camera.width, y / camera.height, reach / camera.width);
    if (!spot) return undefined;
    const place = spot.point && project(camera, spot.point.position);
    if (!spot.point || !place) return { x: spot.u * camera.width, y: spot.v * camera.height, radius: THIN_CONE };
    const pixel = footprint(camera, depthOf(camera, spot.point.position));
    return { x: place[0], y: place[1], radius: Math.min(THIN_CONE + spot.point.error / pixel, reach) };
  }

  /** At the target. */
  unitsPerPixel() {
    return footprint(this.camera, distance(this.camera));
  }

  /** Returns a copy of the picture, at full size even while the camera moves. */
  snapshot() {
    this.#draw(false); // It has drawn by the time that it returns its promise.
    this.#director?.repaint();
    const copy = new OffscreenCanvas(this.#canvas.width, this.#canvas.height);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (copy.getContext("2d"));
    context.drawImage(this.#canvas, 0, 0);
    return context;
  }

  /** @returns {Stats} */
  get stats() {
    const director = this.#director;
    const { open, scene } = this.#connection;
    const building = !open || !scene || scene.busy || scene.layers.some(({ state }) => state === "loading");
    const working = !director?.ready || director.stream.busy || director.caster.busy;
    const parts = director?.drawn?.voxels.parts ?? [];
    return {
      points: director?.drawn?.points.count ?? 0,
      voxels: director?.drawn?.voxels.count ?? 0,
      cellSize: parts.reduce((finest, { block }) => Math.min(finest || Infinity, block.cellSize), 0),
      cached: (director?.stream.shown?.shelf.held ?? 0) + (director?.stream.clouds.shelf.held ?? 0),
      framesPerSecond: director?.pace.framesPerSecond ?? 0,
      cast: director?.caster.last?.map,
      settled: !building && !working && !this.#running && this.#motion === undefined,
    };
  }

  get #clip() {
    return this.#previewedClip === undefined ? (this.#connection.scene?.clip ?? null) : this.#previewedClip;
  }

  async #startGraphics() {
    const canvas = this.#canvas;
    const gl = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      depth: false,
      powerPreference: "high-performance",
    });
    if (!gl) throw new Error("This browser offers no WebGL2. Turn on its graphics acceleration, or use another.");
    const director = new Director(gl, this.#connection, {
      wake: () => this.#wake(),
      fail: (message) => this.#emit("error", { message }),
    });
    this.#director = director;
    const sources = loadSources();
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // Else the browser never restores it.
      director.stop();
    });
    canvas.addEventListener("webglcontextrestored", async () => director.start(await sources));
    director.start(await sources);
  }

  /** @param {Scene} scene */
  #follow(scene) {
    this.#director?.stream.follow(scene);
    this.#rig.follow(subjectOf(scene, this.#chosenLayer));
    this.#wake();
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (width > 0 && height > 0) this.#rig.resize({ width, height });
  }

  #onCamera() {
    this.#stir();
    this.#wake();
    this.#emit("camera");
  }

  /** Counts the picture as moving for a while. */
  #stir() {
    clearTimeout(this.#motion);
    this.#motion = setTimeout(() => {
      this.#motion = undefined;
      this.#wake();
    }, REST_MS);
  }

  #wake() {
    this.#behind = true;
    if (!this.#running) this.#catchUp();
  }

  /** Draws until nothing has changed since the last frame. A frame waits for the one before, so none pile up. */
  async #catchUp() {
    this.#running = true;
    let lastFrame = 0;
    try {
      while (this.#behind) {
        await new Promise(requestAnimationFrame);
        this.#rig.advance();
        this.#keys.advance();
        this.#behind = this.#rig.gliding || this.#keys.active;
        const moving = this.#motion !== undefined;
        if (!(await this.#draw(moving))) continue;
        const now = performance.now();
        if (moving && lastFrame) this.#director?.pace.count(now - lastFrame);
        lastFrame = moving ? now : 0;
        this.#emit("draw");
        this.#emit("stats");
      }
    } finally {
      this.#running = false;
    }
    this.#emit("stats");
  }

  /** @param {boolean} moving */
  async #draw(moving) {
    const { scene } = this.#connection;
    const settings = { ...this.settings, picture: this.picture };
    return scene && this.#director?.draw({ scene, camera: this.camera, clip: this.#clip, settings, moving });
  }

  /** @type {(type: string, detail?: object) => void} */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
