import { distance, orbit, pan, resize, standAt } from "./camera.js";
import { watchGestures } from "./gestures.js";
import { GridView } from "./grid-view.js";
import { HitView } from "./hit-view.js";
import { choice, describeGrid, describeHitMap, describeScene, element, notify, watchSlider } from "./panel.js";

/** @import { Camera } from "./camera.js" */
/** @import { Connection } from "./connection.js" */
/** @import { Reply, Scene } from "./protocol.js" */
/** @import { Renderer } from "./renderer.js" */

/** How many times nearer or farther than at home the camera may be from its target. */
const ZOOM_IN = 1000;
const ZOOM_OUT = 30;

/** Joins the controls, the two pictures and the server for one scene. */
export class Viewer {
  #stage = element("stage", HTMLElement);
  #hitCanvas = element("hits", HTMLCanvasElement);
  #scene;
  #connection;
  #gridView;
  #hitView;
  #camera;
  /** The id of the grid that the server casts at. */
  #gridId = 0;
  /** @type {number | undefined} The id of the grid that is on its way. The server sends grid 0 unasked. */
  #awaitedGrid = 0;
  /** @type {number | undefined} A size to ask for once that grid is here. */
  #nextSize;

  /**
   * @param {Scene} scene
   * @param {Connection} connection
   * @param {Renderer} renderer
   */
  constructor(scene, connection, renderer) {
    this.#scene = scene;
    this.#connection = connection;
    this.#gridView = new GridView(renderer, scene.lighting, () => this.update());
    this.#hitView = new HitView(this.#hitCanvas, connection);
    this.#camera = this.#fitted(scene.home);
    describeScene(scene);
    this.#watchControls();
  }

  /** @param {Reply} reply */
  receive(reply) {
    switch (reply.type) {
      case "grid":
        this.#gridId = reply.id;
        if (reply.final) this.#awaitedGrid = undefined;
        this.#gridView.add(reply);
        describeGrid(reply);
        break;
      case "hit_map":
        this.#hitView.receive(reply);
        describeHitMap(reply);
        break;
      case "error":
        if (reply.id === this.#awaitedGrid) this.#awaitedGrid = undefined;
        this.#hitView.receive(reply);
        notify(reply.message);
        break;
    }
    this.update();
  }

  /** Brings both pictures into line with the controls. */
  update() {
    const connected = this.#connection.open;
    if (connected && this.#nextSize !== undefined && this.#awaitedGrid === undefined) {
      this.#awaitedGrid = this.#connection.send({ type: "voxelize", size: this.#nextSize });
      this.#nextSize = undefined;
    }
    const show = connected ? choice("show") : "grid";
    const subject = { camera: this.#camera, mode: choice("mode"), grid: this.#gridId };
    if (show !== "hits") this.#gridView.show(this.#camera);
    if (show !== "grid") this.#hitView.request(subject);
    // Beside the grid, a hit map that lags would tear the picture.
    this.#hitCanvas.hidden = show === "grid" || (show === "split" && !this.#hitView.shows(subject));
    element("mode", HTMLFieldSetElement).disabled = show === "grid";
    this.#stage.dataset.show = show;
    const waiting = connected && (this.#hitView.busy || this.#awaitedGrid !== undefined);
    this.#stage.ariaBusy = String(waiting || this.#gridView.busy);
  }

  #watchControls() {
    const { home, sizes } = this.#scene;
    watchGestures(this.#stage, {
      orbit: (dx, dy) => this.#move(orbit(this.#camera, dx, dy)),
      pan: (dx, dy) => this.#move(pan(this.#camera, dx, dy)),
      zoom: (factor) => {
        const wanted = Math.max(distance(this.#camera) * factor, distance(home) / ZOOM_IN);
        this.#move(standAt(this.#camera, Math.min(wanted, distance(home) * ZOOM_OUT)));
      },
      center: (x, y) => this.#move(this.#hitView.center(this.#camera, x, y)),
    });
    watchSlider(sizes, (size) => {
      this.#nextSize = size;
      this.update();
    });
    document.addEventListener("change", () => this.update());
    element("home", HTMLElement).addEventListener("click", () => this.#move(this.#fitted(home)));
    new ResizeObserver(() => this.#move(this.#fitted(this.#camera))).observe(this.#stage);
  }

  /** @param {Camera} camera */
  #move(camera) {
    this.#camera = camera;
    this.update();
  }

  /**
   * Gives camera a pixel for each of the stage's, within the server's limits.
   * @param {Camera} camera
   */
  #fitted(camera) {
    const { image_side, image_pixels } = this.#scene.limits;
    const [width, height] = [Math.max(1, this.#stage.clientWidth), Math.max(1, this.#stage.clientHeight)];
    const most = Math.min(image_side / Math.max(width, height), Math.sqrt(image_pixels / (width * height)));
    /** @param {number} side */
    const pixels = (side) => Math.max(1, Math.floor(side * Math.min(devicePixelRatio, most)));
    return resize(camera, this.#scene.home, pixels(width), pixels(height));
  }
}
