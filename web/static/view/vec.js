/** @typedef {import("../protocol.js").Vec3} Vec3 */

/** In radians. */
export const DEGREE = Math.PI / 180;

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const sub = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vec3, s: number) => Vec3} */
export const scale = (a, s) => [a[0] * s, a[1] * s, a[2] * s];

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec3) => number} */
export const length = (a) => Math.sqrt(dot(a, a));

/** @type {(a: Vec3) => Vec3} */
export const unit = (a) => scale(a, 1 / length(a));

/**
 * Turns a about a unit axis.
 * @type {(a: Vec3, axis: Vec3, radians: number) => Vec3}
 */
export const rotate = (a, axis, radians) => {
  const along = scale(axis, dot(a, axis));
  return add(along, add(scale(sub(a, along), Math.cos(radians)), scale(cross(axis, a), Math.sin(radians))));
};

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const mix = (a, b, share) => add(a, scale(sub(b, a), share));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
