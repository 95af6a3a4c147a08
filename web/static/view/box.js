import { length, mix, sub } from "./vec.js";

/** @import { Box, Vec3 } from "../protocol.js" */

/** @type {(a: Vec3, b: Vec3, choose: (a: number, b: number) => number) => Vec3} */
const each = (a, b, choose) => [choose(a[0], b[0]), choose(a[1], b[1]), choose(a[2], b[2])];

/** @param {Box} box */
export const center = ({ min, max }) => mix(min, max, 0.5);

/** @param {Box} box */
export const diagonal = ({ min, max }) => length(sub(max, min));

/** @type {(box: Box) => Vec3[]} */
export const corners = ({ min, max }) =>
  Array.from({ length: 8 }, (_, i) => [(i & 1 ? max : min)[0], (i & 2 ? max : min)[1], (i & 4 ? max : min)[2]]);

/** @type {(a: Box, b: Box) => Box | null} */
export function overlap(a, b) {
  const box = { min: each(a.min, b.min, Math.max), max: each(a.max, b.max, Math.min) };
  return sub(box.max, box.min).every((side) => side >= 0) ? box : null;
}

/** @type {(a: Box, b: Box) => Box} */
export const union = (a, b) => ({ min: each(a.min, b.min, Math.min), max: each(a.max, b.max, Math.max) });

/** @type {(box: Box, point: Vec3) => Vec3} */
export const nearestTo = ({ min, max }, point) => each(each(point, min, Math.max), max, Math.min);

/**
 * Returns the corner that lies farthest in a direction.
 * @type {(box: Box, direction: Vec3) => Vec3}
 */
export const farthestAlong = ({ min, max }, [x, y, z]) => [
  (x > 0 ? max : min)[0],
  (y > 0 ? max : min)[1],
  (z > 0 ? max : min)[2],
];
