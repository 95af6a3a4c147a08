import { resample } from "./camera.js";
import { Caster, subjectOf } from "./caster.js";
import { finished, isSoftware } from "./gl.js";
import { Pace } from "./pace.js";
import { Raster } from "./raster.js";
import { Screen } from "./screen.js";
import { Stream } from "./stream.js";

/** @import { Connection } from "../connection.js" */
/** @import { Box, Camera, Scene, Sweep, Vec3 } from "../protocol.js" */
/** @import { Cast } from "./caster.js" */
/** @import { Owner } from "./errand.js" */
/** @import { Sources } from "./program.js" */
/** @import { Plan } from "./model.js" */
/** @import { Spot } from "./raster.js" */
/** @import { Finish, Picture } from "./screen.js" */
/** @import { Sight } from "./selection.js" */
/** @import { Settings } from "./viewport.js" */

/** @typedef {{scene: Scene, camera: Camera, clip: Box | null, settings: Settings, moving: boolean}} Shot */

const FADE_MS = 220;
/** A still picture waits this long, at most, for the nodes that a new revision has put its detail in. */
const REFILL_MS = 1000;
/** Denser screens gain nothing that is worth their pixels. */
const MOST_PIXEL_RATIO = 2;

/** @type {(a: unknown[], b: unknown[]) => boolean} */
const sameItems = (a, b) => a.length === b.length && a.every((item, i) => item === b[i]);

/** Decides what each frame shows, the browser's drawing or a hit map or a blend, and draws only what has changed. */
export class Director {
  /** @type {Plan | undefined} What the drawn picture holds. */
  drawn;
  stream;
  caster;
  pace;

  #gl;
  #owner;
  /** @type {{raster: Raster, screen: Screen} | undefined} */
  #graphics;
  /** @type {Sweep | undefined} */
  #sweep;
  /** @type {{top: Picture, opacity: number, finish: Finish} | undefined} */
  #shown;
  /** @type {unknown[]} All that the drawn picture was made from. */
  #rasterInputs = [];
  /** @type {unknown[]} All that the canvas was made from. */
  #screenInputs = [];
  /** @type {number | undefined} When the hit map began to cover the voxels. */
  #fadeStart;
  /** @type {Cast | undefined} The last hit map from before engine mode. */
  #leftOver;
  /** What brought the last voxel picture to the brightness of its hit map. */
  #gain = 1;
  /** @type {Picture | undefined} That hit map. */
  #metered;
  /** When a frame that only adds detail is next worth its time. */
  #detailDue = 0;
  /** @type {number | undefined} Since when the plan has had fewer points than the picture. */
  #thinSince;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Connection} connection
   * @param {Owner} owner
   */
  constructor(gl, connection, owner) {
    this.#gl = gl;
    this.#owner = owner;
    this.pace = new Pace(isSoftware(gl));
    this.stream = new Stream(connection, owner, (dropped) => this.#graphics?.raster.release(dropped));
    this.caster = new Caster(connection, owner);
    connection.on("sweep", (sweep) => {
      this.#sweep = sweep;
      owner.wake();
    });
  }

  get ready() {
    return this.#graphics !== undefined;
  }

  /**
   * Begins with a new or restored context, which gets its data from the page's own copies.
   * @param {Sources} sources
   */
  start(sources) {
    this.#graphics = { raster: new Raster(this.#gl, sources), screen: new Screen(this.#gl, sources) };
    this.#owner.wake();
  }

  stop() {
    this.#graphics = this.#shown = undefined;
    this.#rasterInputs = this.#screenInputs = [];
  }

  /**
   * Resolves once the frame is drawn, to whether there was anything to draw.
   * @param {Shot} shot
   */
  async draw(shot) {
    if (!this.#graphics) return false;
    const { raster, screen } = this.#graphics;
    const started = performance.now();
    const pixelRatio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const { camera, moving, settings } = shot;
    const affordable = pixelRatio * (moving ? this.pace.scale(camera.width * camera.height * pixelRatio ** 2) : 1);
    const sight = {
      camera: resample(camera, affordable),
      clip: shot.clip,
      budget: this.pace.budget(settings.budget, moving),
    };
    const alone = this.#showsHitMapsAlone(shot);
    const plan = alone ? undefined : this.stream.update(sight, settings.budget, settings.picture === "points");
    const cast = this.#chooseHitMap(shot, pixelRatio, alone);
    const opacity = cast && !alone ? this.#fade() : 1;
    if (!cast) this.#fadeStart = undefined;
    const rastered = plan && this.#updateDrawing(raster, shot, sight, plan);
    const top = cast ? screen.pictureOf(cast) : raster.picture;
    if (!top) return false;
    const finish = this.#finishOf(shot, affordable);
    const inputs = [top, opacity, finish.width, finish.height, finish.edl, finish.sweep];
    if (sameItems(inputs, this.#screenInputs)) return false;
    this.#screenInputs = inputs;
    if (!alone && opacity === 1 && cast?.map.mode === "shaded" && raster.picture && top !== this.#metered) {
      this.#gain = screen.gainBetween(raster.picture, top);
      this.#metered = top;
    }
    this.#shown = { top, opacity, finish };
    this.repaint();

    await finished(this.#gl);
    const ms = performance.now() - started;
    if (moving && (rastered || alone)) {
      this.pace.learn(ms, plan ? plan.voxels.count + plan.points.count : 0, finish.width * finish.height);
    }
    this.#detailDue = performance.now() + 2 * ms;
    return true;
  }

  /** Puts the last frame on the canvas again, which keeps it only until the browser has shown it. */
  repaint() {
    if (!this.#shown || !this.#graphics) return;
    const { top, opacity, finish } = this.#shown;
    this.#graphics.screen.show(top, opacity, this.#graphics.raster.picture, finish);
  }

  /**
   * Returns the point on show at u and v, which are shares of the canvas's sides.
   * @type {(u: number, v: number) => Vec3 | undefined}
   */
  surfaceAt(u, v) {
    return this.#shown && this.#graphics?.screen.probe(this.#shown.top, u, v);
  }

  /** @type {(u: number, v: number, reach: number) => Spot | undefined} */
  spotNear(u, v, reach) {
    return this.#graphics?.raster.spotNear(u, v, reach);
  }

  /**
   * Asks for the next hit map, and returns the last if it is fit to show.
   * @type {(shot: Shot, pixelRatio: number, alone: boolean) => Cast | undefined}
   */
  #chooseHitMap({ scene, camera, clip, settings, moving }, pixelRatio, alone) {
    if (settings.picture === "points" || settings.picture === "voxels" || scene.model === 0) return undefined;
    const subject = subjectOf(scene, camera, settings.mode);
    const { last } = this.caster;
    if (settings.picture === "engine") {
      this.caster.update(scene, subject, moving, pixelRatio);
      return alone ? last : undefined;
    }
    const clipText = JSON.stringify(clip);
    // Tiles come first, since a slow device would keep them waiting behind the cast.
    const quiet = !moving && !scene.busy && !this.stream.busy;
    if (quiet && clipText === subject.clip) this.caster.update(scene, subject, false, pixelRatio);
    if (last?.subject.camera !== camera || last.subject.clip !== clipText) return undefined;
    return [subject.model, this.stream.shown?.name].includes(last.subject.model) ? last : undefined;
  }

  /**
   * In engine mode the voxels stay until there is a hit map that is not left over from an earlier view.
   * @param {Shot} shot
   */
  #showsHitMapsAlone({ scene, camera, settings }) {
    const { last } = this.caster;
    if (settings.picture !== "engine" || scene.model === 0) {
      this.#leftOver = last;
      return false;
    }
    if (!last || (last === this.#leftOver && last.subject.camera !== camera)) return false;
    this.#leftOver = this.drawn = undefined;
    this.#rasterInputs = [];
    return true;
  }

  /** Returns the hit map's opacity. */
  #fade() {
    const now = performance.now();
    this.#fadeStart ??= now - FADE_MS / 10;
    const opacity = Math.min(1, (now - this.#fadeStart) / FADE_MS);
    if (opacity < 1) this.#owner.wake();
    return opacity;
  }

  /**
   * Draws the plan unless nothing has changed, and returns whether it did.
   * @type {(raster: Raster, shot: Shot, sight: Sight, plan: Plan) => boolean}
   */
  #updateDrawing(raster, { scene, camera, clip }, sight, plan) {
    const view = [camera, sight.camera.width, JSON.stringify([clip, scene.sun]), this.stream.shown];
    const points = plan.points.parts.flatMap(({ box, count }) => [box, count]);
    const inputs = [...view, ...plan.meshes, ...plan.voxels.parts, ...points];
    if (sameItems(inputs, this.#rasterInputs)) return false;
    const onlyDetail = sameItems(view, this.#rasterInputs.slice(0, view.length));
    if (onlyDetail && this.stream.busy && (!plan.whole || performance.now() < this.#detailDue)) return false;
    const sameSight = sameItems(view.slice(0, -1), this.#rasterInputs.slice(0, view.length - 1));
    if (this.#awaitsPoints(plan, sameSight)) return false;
    this.#rasterInputs = inputs;
    this.drawn = plan;
    raster.draw(plan, sight.camera, clip, scene);
    return true;
  }

  /**
   * Returns whether to keep the picture, since the plan's points would be a passing step back.
   * @type {(plan: Plan, sameSight: boolean) => boolean}
   */
  #awaitsPoints({ points }, sameSight) {
    const now = performance.now();
    const thin =
      sameSight && this.stream.busy && points.missing.length > 0 && points.count < (this.drawn?.points.count ?? 0);
    this.#thinSince = thin ? (this.#thinSince ?? now) : undefined;
    if (this.#thinSince !== undefined && now - this.#thinSince > REFILL_MS) this.#thinSince = undefined;
    return this.#thinSince !== undefined;
  }

  /** @type {(shot: Shot, pixelRatio: number) => Finish} */
  #finishOf({ scene, camera, settings }, pixelRatio) {
    const { width, height } = resample(camera, pixelRatio);
    const sizes = scene.layers.filter(({ visible, kind }) => visible && kind !== "mesh").map(({ size }) => size);
    const sweep = scene.sensor ? this.#sweep : undefined;
    return {
      width,
      height,
      pixelRatio,
      background: scene.background,
      edl: settings.edl,
      gain: settings.picture === "points" ? 1 : this.#gain,
      sweep,
      voxelSize: Math.max(0, ...sizes),
    };
  }
}
