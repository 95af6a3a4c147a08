// What a camera sees. All of it is float64, in the files' coordinates.

import { add, cross, dot, length, scale, sub, unit } from "./vec.js";

/** @import { Camera, Pose, Vec3 } from "../protocol.js" */

/** @param {Pose} pose */
export function axes({ eye, target, up }) {
  const forward = unit(sub(target, eye));
  const right = unit(cross(forward, up));
  return { right, down: cross(forward, right), forward };
}

/** @param {Pose} pose */
export const distance = ({ eye, target }) => length(sub(target, eye));

/** @param {{width: number, fov: number}} camera */
export const focalLength = ({ width, fov }) => width / 2 / Math.tan((fov * Math.PI) / 360);

/**
 * Returns the width of a pixel at a depth.
 * @type {(camera: Camera, depth: number) => number}
 */
export const footprint = (camera, depth) => camera.pixel_size || depth / focalLength(camera);

/** @type {(camera: Pose, point: Vec3) => number} */
export const depthOf = (camera, point) => dot(sub(point, camera.eye), axes(camera).forward);

/**
 * Returns the point at a depth behind (x,y), which is in pixels from the top left corner.
 * @type {(camera: Camera, x: number, y: number, depth: number) => Vec3}
 */
export function unproject(camera, x, y, depth) {
  const { right, down, forward } = axes(camera);
  const across = add(scale(right, x - camera.width / 2), scale(down, y - camera.height / 2));
  return add(camera.eye, add(scale(forward, depth), scale(across, footprint(camera, depth))));
}

/**
 * Returns where a point is in the image, or null if it is behind a pinhole camera.
 * @type {(camera: Camera, point: Vec3) => [number, number] | null}
 */
export function project(camera, point) {
  const { right, down, forward } = axes(camera);
  const offset = sub(point, camera.eye);
  const pixel = footprint(camera, dot(offset, forward));
  if (!(pixel > 0)) return null;
  return [camera.width / 2 + dot(offset, right) / pixel, camera.height / 2 + dot(offset, down) / pixel];
}

/** @type {(camera: Camera, x: number, y: number) => {origin: Vec3, direction: Vec3}} */
export function ray(camera, x, y) {
  const origin = unproject(camera, x, y, 0);
  return { origin, direction: unit(sub(unproject(camera, x, y, distance(camera)), origin)) };
}

/**
 * Returns the same view with factor times as many pixels each way.
 * @type {(camera: Camera, factor: number) => Camera}
 */
export function resample(camera, factor) {
  const width = Math.max(1, Math.floor(camera.width * factor));
  const height = Math.max(1, Math.floor(camera.height * factor));
  if (!camera.pixel_size) return { ...camera, width, height };
  return { ...camera, width, height, pixel_size: (camera.pixel_size * camera.width) / width };
}

/**
 * Returns the planes around what camera sees. Their normals point inwards.
 * @type {(camera: Camera) => {point: Vec3, normal: Vec3}[]}
 */
export function frustum(camera) {
  const { right, down, forward } = axes(camera);
  /** @type {(outwards: Vec3, pixels: number) => {point: Vec3, normal: Vec3}} */
  const side = (outwards, pixels) => ({
    point: add(camera.eye, scale(outwards, (footprint(camera, 0) * pixels) / 2)),
    normal: sub(scale(forward, camera.pixel_size ? 0 : pixels / 2 / focalLength(camera)), outwards),
  });
  return [
    { point: camera.eye, normal: forward },
    ...[-1, 1].flatMap((sign) => [side(scale(right, sign), camera.width), side(scale(down, sign), camera.height)]),
  ];
}
