import { add, cross, dot, length, rotate, scale, sub, unit } from "./vec.js";

/** @import { Vec3 } from "./vec.js" */

/**
 * A pinhole camera in world coordinates. Moving one makes a new one.
 * @typedef {object} Camera
 * @property {Vec3} eye
 * @property {Vec3} target The point that it looks at and orbits.
 * @property {Vec3} up
 * @property {number} fov Horizontal, in degrees.
 * @property {number} width In pixels.
 * @property {number} height
 */

/** How near, in radians, the line of sight may come to the vertical. */
const POLE = 0.02;

/** @param {Camera} camera */
export function axes({ eye, target, up }) {
  const forward = unit(sub(target, eye));
  const right = unit(cross(forward, up));
  return { right, down: cross(forward, right), forward };
}

/** @param {Camera} camera */
export const distance = ({ eye, target }) => length(sub(target, eye));

/** @param {Camera} camera */
export const focalLength = ({ width, fov }) => width / 2 / Math.tan((fov * Math.PI) / 360);

/**
 * Gives camera another image, which shows at least what home's does.
 * @type {(camera: Camera, home: Camera, width: number, height: number) => Camera}
 */
export function resize(camera, home, width, height) {
  const focal = focalLength(home) * Math.min(width / home.width, height / home.height);
  return { ...camera, width, height, fov: (Math.atan(width / 2 / focal) * 360) / Math.PI };
}

/**
 * Turns the scene as if dragged by dx and dy, which are shares of the image's height.
 * @type {(camera: Camera, dx: number, dy: number) => Camera}
 */
export function orbit(camera, dx, dy) {
  const { right, forward } = axes(camera);
  const fromNadir = Math.acos(-dot(forward, camera.up));
  const tilt = Math.min(Math.max(fromNadir - dy * Math.PI, POLE), Math.PI - POLE) - fromNadir;
  const arm = rotate(rotate(sub(camera.eye, camera.target), right, tilt), camera.up, -dx * Math.PI);
  return { ...camera, eye: add(camera.target, arm) };
}

/**
 * Slides the scene so that the target follows a drag by dx and dy, which are shares of the image's height.
 * @type {(camera: Camera, dx: number, dy: number) => Camera}
 */
export function pan(camera, dx, dy) {
  const { right, down } = axes(camera);
  const shift = scale(add(scale(right, dx), scale(down, dy)), (distance(camera) * camera.height) / focalLength(camera));
  return { ...camera, eye: sub(camera.eye, shift), target: sub(camera.target, shift) };
}

/** @type {(camera: Camera, distance: number) => Camera} */
export const standAt = (camera, distance) => ({
  ...camera,
  eye: sub(camera.target, scale(axes(camera).forward, distance)),
});

/**
 * Slides the camera until its target is the point that pixel (x,y) shows at the given depth.
 * @type {(camera: Camera, x: number, y: number, depth: number) => Camera}
 */
export function centerOn(camera, x, y, depth) {
  const { right, down, forward } = axes(camera);
  const offset = add(scale(right, x + 0.5 - camera.width / 2), scale(down, y + 0.5 - camera.height / 2));
  const eye = add(camera.eye, scale(offset, depth / focalLength(camera)));
  return { ...camera, eye, target: add(eye, scale(forward, depth)) };
}
