// Lines and outlines as seen from above.

import { add, cross, dot, length, mix, scale, sub, unit } from "../view/vec.js";

/** @import { Vec3 } from "../protocol.js" */

/** @type {(vertices: Vec3[], closed?: boolean) => [Vec3, Vec3][]} */
export const legsOf = (vertices, closed = false) =>
  vertices.flatMap((vertex, i) => {
    const next = vertices[i + 1] ?? (closed && i > 1 ? vertices[0] : undefined);
    return next ? [/** @type {[Vec3, Vec3]} */ ([vertex, next])] : [];
  });

/** @type {(leg: [Vec3, Vec3], up: Vec3) => number} */
const run = ([a, b], up) => length(cross(sub(b, a), unit(up)));

/** @type {(legs: [Vec3, Vec3][], up: Vec3) => number} */
export const planLength = (legs, up) => legs.reduce((sum, leg) => sum + run(leg, up), 0);

/** @type {(outline: Vec3[], up: Vec3) => number} */
export function planArea(outline, up) {
  const [first = up] = outline;
  const doubled = legsOf(outline).map(([a, b]) => dot(cross(sub(a, first), sub(b, first)), unit(up)));
  return Math.abs(doubled.reduce((sum, part) => sum + part, 0)) / 2;
}

/**
 * Whether two legs of an outline cross, which leaves its area in doubt.
 * @type {(outline: Vec3[], up: Vec3) => boolean}
 */
export function crossesItself(outline, up) {
  /** @type {(leg: [Vec3, Vec3], other: [Vec3, Vec3]) => boolean} */
  const parts = ([a, b], [c, d]) => dot(cross(sub(b, a), sub(c, a)), up) * dot(cross(sub(b, a), sub(d, a)), up) < 0;
  const legs = legsOf(outline, true);
  return legs.some((leg, i) => legs.slice(i + 2).some((other) => parts(leg, other) && parts(other, leg)));
}

/**
 * The two sides of each leg of a line that has a width.
 * @type {(line: Vec3[], width: number, up: Vec3) => [Vec3, Vec3][]}
 */
export const sidesOf = (line, width, up) =>
  legsOf(line)
    .filter((leg) => run(leg, up) > 0)
    .flatMap(([a, b]) =>
      [-width / 2, width / 2].map((offset) => {
        const aside = scale(unit(cross(sub(b, a), up)), offset);
        return /** @type {[Vec3, Vec3]} */ ([add(a, aside), add(b, aside)]);
      }),
    );

/**
 * The place at a distance along a line, and at a height.
 * @type {(line: Vec3[], station: number, height: number, up: Vec3) => Vec3 | undefined}
 */
export function placeAlong(line, station, height, up) {
  let left = station;
  const legs = legsOf(line).filter((leg) => run(leg, up) > 0);
  for (const leg of legs) {
    if (left <= run(leg, up) || leg === legs.at(-1)) {
      const place = mix(...leg, left / run(leg, up));
      return add(place, scale(unit(up), height - dot(place, unit(up))));
    }
    left -= run(leg, up);
  }
  return undefined;
}
