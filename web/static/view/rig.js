import { center, diagonal, overlap } from "./box.js";
import { axes, distance, focalLength } from "./camera.js";
import { between, fitHome, standAt, viewFrom } from "./moves.js";
import { dot, sub } from "./vec.js";

/** @import { Box, Camera, Pose, Scene, Vec3 } from "../protocol.js" */
/** @import { Side, Size } from "./moves.js" */

const GLIDE_MS = 450;

/**
 * Holds the camera. Its pose is always a pinhole's: the orthographic camera shows the target's plane at the same scale,
 * from outside the data.
 */
export class Rig {
  /** @type {Pose} */
  pose = { eye: [0, -2, 1], target: [0, 0, 0], up: [0, 0, 1], fov: 60 };
  orthographic = false;
  /** @type {Camera} A new object after each change, and only then. */
  camera = { ...this.pose, width: 1, height: 1 };
  /** @type {Scene | undefined} The last that had something to show. */
  scene;

  /** Whether the pose is still the home view, which follows the data and the window. */
  #atHome = true;
  /** @type {{from: Pose, to: Pose, start: number} | undefined} */
  #glide;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get gliding() {
    return this.#glide !== undefined;
  }

  /** Where a glide will end, or else the pose. */
  get destination() {
    return this.#glide?.to ?? this.pose;
  }

  /** @returns {Vec3} */
  get vertical() {
    return this.scene?.up ?? this.pose.up;
  }

  /** @type {(pose: Pose, animate?: boolean) => void} */
  moveTo(pose, animate = false) {
    if (![...axes(pose).right, focalLength({ width: 1, fov: pose.fov })].every(Number.isFinite)) return;
    this.#atHome = false;
    const glides = animate && this.scene && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#glide = glides ? { from: this.pose, to: pose, start: performance.now() } : undefined;
    if (!glides) this.pose = pose;
    this.#update();
  }

  /** @type {(camera: Partial<Camera> & {eye: Vec3, target: Vec3}, animate?: boolean) => void} */
  adopt({ eye, target, up = this.vertical, fov = this.pose.fov, pixel_size = 0, width = this.camera.width }, animate) {
    const pose = { eye, target, up, fov };
    this.orthographic = pixel_size > 0;
    this.moveTo(this.orthographic ? standAt(pose, pixel_size * focalLength({ width, fov })) : pose, animate);
  }

  /** @param {boolean} animate */
  goHome(animate) {
    if (this.scene) this.moveTo(fitHome(this.scene.home, this.camera), animate);
    this.#atHome = true;
  }

  /** @type {(side: Side, clip: Box | null) => void} */
  look(side, clip) {
    if (!this.scene) return;
    const { bounds } = this.scene;
    this.moveTo(viewFrom(side, (clip && overlap(clip, bounds)) ?? bounds, this.vertical, this.camera), true);
  }

  /** @param {boolean} orthographic */
  setOrthographic(orthographic) {
    this.orthographic = orthographic;
    this.#update();
  }

  /** @param {Size} size */
  resize(size) {
    this.#update(size);
    if (this.#atHome) this.goHome(false);
  }

  /** @param {Scene} scene */
  follow(scene) {
    if (scene.layers.length === 0 && scene.instance === this.scene?.instance) {
      this.scene = undefined;
      this.#atHome = true;
    }
    if (scene.model === 0) return;
    const before = this.scene;
    this.scene = scene;
    // A restarted server shows its layers one by one, and none of them may cost the user's view.
    const loading = scene.layers.some(({ state }) => state === "loading");
    const elsewhere = before && !loading && !overlap(before.bounds, scene.bounds);
    const tipped = before?.instance === scene.instance && dot(before.up, scene.up) < 0.999;
    const homeMoved = JSON.stringify(before?.home) !== JSON.stringify(scene.home);
    if (elsewhere || tipped || (this.#atHome && homeMoved)) this.goHome(Boolean(before) && !elsewhere);
    else this.#update();
  }

  /** Advances a glide to the present. */
  advance() {
    if (!this.#glide) return;
    const { from, to, start } = this.#glide;
    const time = (performance.now() - start) / GLIDE_MS;
    if (time >= 1) this.#glide = undefined;
    this.pose = time >= 1 ? to : between(from, to, time * time * (3 - 2 * time));
    this.#update();
  }

  /** @param {Size} size */
  #update({ width, height } = this.camera) {
    /** @type {Camera} */
    let camera = { ...this.pose, width, height };
    if (this.orthographic) {
      const pixel_size = distance(this.pose) / focalLength(camera);
      camera = { ...standAt(this.pose, Math.max(distance(this.pose), this.#clearance())), width, height, pixel_size };
    }
    const changed = JSON.stringify(camera) !== JSON.stringify(this.camera);
    if (changed) this.camera = camera;
    if (changed || this.gliding) this.#onChange();
  }

  /** Returns how far from the target an eye is sure to have the data before it. */
  #clearance() {
    if (!this.scene) return 0;
    const { bounds } = this.scene;
    return dot(sub(this.pose.target, center(bounds)), axes(this.pose).forward) + diagonal(bounds);
  }
}
