// The ways in which a pose changes. Each returns a new one.

import { center, corners } from "./box.js";
import { axes, distance, focalLength } from "./camera.js";
import { add, clamp, cross, DEGREE, dot, length, mix, rotate, scale, sub, unit } from "./vec.js";

/** @import { Box, Camera, Pose, Vec3 } from "../protocol.js" */
/** @typedef {"top" | "front" | "side"} Side */
/** @typedef {{width: number, height: number}} Size */

/** @type {(pose: Pose, shift: Vec3) => Pose} */
export const slide = (pose, shift) => ({ ...pose, eye: add(pose.eye, shift), target: add(pose.target, shift) });

/** @type {(pose: Pose, distance: number) => Pose} */
export const standAt = (pose, distance) => ({ ...pose, eye: sub(pose.target, scale(axes(pose).forward, distance)) });

/**
 * Moves the target along the line of sight, which leaves a pinhole camera's picture as it is.
 * @type {(pose: Pose, depth: number) => Pose}
 */
export const aimAt = (pose, depth) => ({ ...pose, target: add(pose.eye, scale(axes(pose).forward, depth)) });

/**
 * Multiplies the distance to anchor, which keeps its place in the picture.
 * @type {(pose: Pose, anchor: Vec3, factor: number) => Pose}
 */
export const approach = (pose, anchor, factor) => ({
  ...pose,
  eye: mix(anchor, pose.eye, factor),
  target: mix(anchor, pose.target, factor),
});

/**
 * Turns the view about pivot, to the left and upwards by the given radians, but never over the pole.
 * @type {(pose: Pose, pivot: Vec3, vertical: Vec3, left: number, upwards: number) => Pose}
 */
export function turn(pose, pivot, vertical, left, upwards) {
  const { right, down, forward } = axes(pose);
  const fromNadir = Math.acos(clamp(-dot(forward, vertical), -1, 1));
  const newFromNadir = clamp(fromNadir + upwards, 0, Math.PI);
  /** @param {Vec3} arm */
  const swing = (arm) => rotate(rotate(arm, right, newFromNadir - fromNadir), vertical, left);
  return {
    ...pose,
    eye: add(pivot, swing(sub(pose.eye, pivot))),
    target: add(pivot, swing(sub(pose.target, pivot))),
    // Along the vertical, only the picture's own up says which way round it is.
    up: Math.sin(newFromNadir) < 0.05 ? swing(scale(down, -1)) : vertical,
  };
}

/**
 * Returns home's pose, with a field of view that shows at least as much in an image of another shape.
 * @type {(home: Camera, size: Size) => Pose}
 */
export function fitHome(home, { width, height }) {
  const focal = focalLength(home) * Math.min(width / home.width, height / home.height);
  // Rounded, since people read it in a copied command.
  const fov = Number(((2 * Math.atan(width / 2 / focal)) / DEGREE).toPrecision(12));
  return { eye: home.eye, target: home.target, up: home.up, fov };
}

/**
 * The level directions at a heading of 0 and of 90 degrees, as picture.LevelAxes has them.
 * @type {(up: Vec3) => [Vec3, Vec3]}
 */
export function compass(up) {
  const left = unit(cross(up, Math.abs(unit(up)[0]) > 0.9 ? [0, 1, 0] : [1, 0, 0]));
  return [unit(cross(left, up)), left];
}

/**
 * Returns the pose that shows all of box from one side. In every one but "side", x runs to the right.
 * @type {(side: Side, box: Box, vertical: Vec3, camera: Camera) => Pose}
 */
export function viewFrom(side, box, vertical, camera) {
  const margin = 1.15;
  const [east, north] = compass(vertical);
  const back = { top: vertical, front: scale(north, -1), side: east }[side];
  const target = center(box);
  const pose = { eye: add(target, back), target, up: side === "top" ? north : vertical, fov: camera.fov };
  const { right, down } = axes(pose);
  const distances = corners(box).map((corner) => {
    const offset = sub(corner, target);
    const pixel = 2 * Math.max(dot(offset, right) / camera.width, dot(offset, down) / camera.height);
    return margin * pixel * focalLength(camera) + (camera.pixel_size ? 0 : dot(offset, back));
  });
  return standAt(pose, Math.max(...distances) || distance(camera));
}

/**
 * Turns a unit vector by a share of the way to another. Opposite ones are joined about fallback.
 * @type {(from: Vec3, to: Vec3, fallback: Vec3, share: number) => (arm: Vec3) => Vec3}
 */
function turning(from, to, fallback, share) {
  const normal = cross(from, to);
  const axis = length(normal) > 1e-6 ? unit(normal) : fallback;
  return (arm) => rotate(arm, axis, share * Math.atan2(length(normal), dot(from, to)));
}

/**
 * Returns the pose at a share of the way from a to b, swinging around the target as that moves.
 * @type {(a: Pose, b: Pose, share: number) => Pose}
 */
export function between(a, b, share) {
  const [from, to] = [axes(a), axes(b)];
  /** @param {number} share */
  const swing = (share) => turning(from.forward, to.forward, from.down, share);
  const roll = turning(swing(1)(from.down), to.down, to.forward, share);
  const target = mix(a.target, b.target, share);
  const away = distance(a) ** (1 - share) * distance(b) ** share;
  // The roll is about b's line of sight, so it is applied there and carried back.
  const down = swing(share - 1)(roll(swing(1)(from.down)));
  return {
    eye: sub(target, scale(swing(share)(from.forward), away)),
    target,
    up: scale(down, -1),
    fov: a.fov + (b.fov - a.fov) * share,
  };
}
