import { diagonal } from "./box.js";
import { axes, depthOf, distance, footprint, project, unproject } from "./camera.js";
import { aimAt, approach, slide, standAt, turn } from "./moves.js";
import { add, clamp, length, scale, sub, unit } from "./vec.js";

/** @import { Pose, Vec3 } from "../protocol.js" */
/** @import { Rig } from "./rig.js" */

/** How near and far the target may be, as shares of the data's diagonal. */
const NEAREST = 1e-5;
const FARTHEST = 30;
/** A flight crosses the data in this time, until the wheel changes its pace within these bounds. */
const CROSSING_SECONDS = 12;
const PACE = { slowest: 1e-5, fastest: 30 };

/** Moves the camera as the user asks. Places and drags are in CSS pixels. */
export class Navigation {
  flying = false;
  #rig;
  #surfaceAt;
  #onMove;
  #onSpeed;
  #pace = 1;
  /** @type {{point: Vec3, pose: Pose} | undefined} What was last zoomed towards, and where that left the camera. */
  #anchor;

  /**
   * @param {Rig} rig
   * @param {(x: number, y: number) => Vec3 | undefined} surfaceAt
   * @param {() => void} onMove
   * @param {() => void} onSpeed
   */
  constructor(rig, surfaceAt, onMove, onSpeed) {
    this.#rig = rig;
    this.#surfaceAt = surfaceAt;
    this.#onMove = onMove;
    this.#onSpeed = onSpeed;
  }

  get camera() {
    return this.#rig.camera;
  }

  /** Of flight, in units a second. The gap between layers that lie far apart does not count. */
  get speed() {
    const { scene } = this.#rig;
    if (!scene) return 0;
    const layers = scene.layers.filter(({ state, visible }) => state === "ready" && visible);
    const extent = Math.min(diagonal(scene.bounds), Math.max(0, ...layers.map(({ bulk }) => diagonal(bulk))));
    return (this.#pace * (extent || 1)) / CROSSING_SECONDS;
  }

  /** @param {number} factor Multiplies the speed. */
  hasten(factor) {
    this.#pace = clamp(this.#pace * factor, PACE.slowest, PACE.fastest);
    this.#onSpeed();
  }

  /** @type {(dx: number, dy: number) => void} */
  turn(dx, dy) {
    const { pose, camera, vertical } = this.#rig;
    const radians = (this.flying ? 1.5 : Math.PI) / camera.height;
    this.#move(turn(pose, this.flying ? pose.eye : pose.target, vertical, -dx * radians, -dy * radians));
  }

  /**
   * Makes what is at (x,y) the thing that follows the pans to come.
   * @type {(x: number, y: number) => void}
   */
  grab(x, y) {
    const point = this.#surfaceAt(x, y);
    if (point) this.#rig.moveTo(this.#aimedAt(point));
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    const { pose, camera } = this.#rig;
    const { right, down } = axes(pose);
    this.#move(slide(pose, scale(add(scale(right, dx), scale(down, dy)), -footprint(camera, distance(pose)))));
  }

  /**
   * Multiplies the distance to what is at (x,y).
   * @type {(x: number, y: number, factor: number) => void}
   */
  zoom(x, y, factor) {
    const point = this.#anchorAt(x, y);
    this.#zoomAbout(this.#aimedAt(point), point, factor);
    this.#anchor = { point, pose: this.#rig.pose };
  }

  /**
   * Zooms about what a pair of fingers has grabbed.
   * @type {(x: number, y: number, factor: number) => void}
   */
  pinch(x, y, factor) {
    this.#zoomAbout(this.#rig.pose, this.#inTargetPlane(x, y), factor);
  }

  /** @type {(x: number, y: number) => void} */
  focus(x, y) {
    const point = this.#surfaceAt(x, y);
    if (!point) return;
    const pose = this.#aimedAt(point);
    this.#move(standAt(slide(pose, sub(point, pose.target)), this.#allowed(distance(pose) / 2)), true);
  }

  /**
   * Moves to the right, up and forward, each for so many seconds.
   * @param {Vec3} step
   */
  fly([rightwards, upwards, forwards]) {
    const { pose, vertical } = this.#rig;
    const { right, forward } = axes(pose);
    const heading = add(add(scale(right, rightwards), scale(vertical, upwards)), scale(forward, forwards));
    this.#move(slide(pose, scale(heading, this.speed)));
  }

  /** @type {(pose: Pose, point: Vec3, factor: number) => void} */
  #zoomAbout(pose, point, factor) {
    // A flyer keeps its speed, and so passes through what it nears.
    if (this.flying) this.#move(slide(pose, scale(unit(sub(point, pose.eye)), -2 * Math.log(factor) * this.speed)));
    else this.#move(approach(pose, point, this.#allowed(distance(pose) * factor) / distance(pose)));
  }

  /** @param {number} wanted A distance to the target. */
  #allowed(wanted) {
    const { scene, pose } = this.#rig;
    const extent = (scene && Math.max(diagonal(scene.bounds), scene.size)) || 1;
    return clamp(wanted, Math.min(NEAREST * extent, distance(pose)), Math.max(FARTHEST * extent, distance(pose)));
  }

  /**
   * Reading the picture stalls the graphics card, so a run of zooms at one place reads it once.
   * @type {(x: number, y: number) => Vec3}
   */
  #anchorAt(x, y) {
    if (this.flying) return this.#inTargetPlane(x, y);
    if (this.#anchor?.pose === this.#rig.pose) {
      const place = project(this.#rig.camera, this.#anchor.point);
      if (place && length([place[0] - x, place[1] - y, 0]) < 2) return this.#anchor.point;
    }
    return this.#surfaceAt(x, y) ?? this.#inTargetPlane(x, y);
  }

  /** @type {(x: number, y: number) => Vec3} */
  #inTargetPlane(x, y) {
    const { camera } = this.#rig;
    return unproject(camera, x, y, distance(camera));
  }

  /**
   * Returns a pose with the same picture, whose target is as deep as point.
   * @param {Vec3} point
   */
  #aimedAt(point) {
    const { pose, orthographic } = this.#rig;
    const depth = depthOf(pose, point);
    if (orthographic) return slide(pose, scale(axes(pose).forward, depth - distance(pose)));
    return depth > 0 ? aimAt(pose, depth) : pose;
  }

  /** @type {(pose: Pose, animate?: boolean) => void} */
  #move(pose, animate) {
    if (!this.#rig.scene) return;
    this.#rig.moveTo(pose, animate);
    this.#onMove();
  }
}
