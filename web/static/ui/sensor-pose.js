// A sensor as the controls see it, and as the protocol has it.

import { compass } from "../view/moves.js";
import { add, clamp, cross, DEGREE, dot, scale, sub, unit } from "../view/vec.js";
import { rounded } from "./numbers.js";

/** @import { Sensor, Vec3 } from "../protocol.js" */

/** @typedef {{kind: "lidar" | "camera", position: Vec3, yaw: number, tilt: number, range?: number}} SensorPose Angles are in degrees. Without a range, a LiDAR has its model's. */

/** Straight up or down, a camera would have no heading. */
export const STEEPEST = 89;
const CAMERA = { fov: 70, width: 480, height: 320 };

/** @type {(direction: Vec3, up: Vec3) => number} */
export function headingOf(direction, up) {
  const [forward, left] = compass(up);
  return rounded(Math.atan2(dot(direction, left), dot(direction, forward)) / DEGREE, 3);
}

/** @type {(pose: SensorPose, up: Vec3) => Vec3} */
export function aimOf({ yaw, tilt }, up) {
  const [forward, left] = compass(up);
  const level = add(scale(forward, Math.cos(yaw * DEGREE)), scale(left, Math.sin(yaw * DEGREE)));
  return add(scale(level, Math.cos(tilt * DEGREE)), scale(unit(up), Math.sin(tilt * DEGREE)));
}

/**
 * The corners of a camera's picture, at a depth.
 * @type {(pose: SensorPose, up: Vec3, depth: number) => Vec3[]}
 */
export function pictureCorners(pose, up, depth) {
  const aim = aimOf(pose, up);
  const right = scale(unit(cross(aim, up)), Math.tan((CAMERA.fov / 2) * DEGREE));
  const top = scale(cross(right, aim), CAMERA.height / CAMERA.width);
  return [add(top, right), sub(top, right), scale(add(top, right), -1), sub(right, top)].map((offset) =>
    add(pose.position, scale(add(aim, offset), depth)),
  );
}

/** @type {(sensor: Sensor, up: Vec3) => SensorPose} */
export function poseOf(sensor, up) {
  if (sensor.kind === "lidar") {
    const { kind, position, yaw = 0, tilt = 0, range } = sensor;
    return { kind, position, yaw, tilt, range };
  }
  const aim = unit(sub(sensor.camera.target, sensor.camera.eye));
  return {
    kind: "camera",
    position: sensor.camera.eye,
    yaw: headingOf(aim, up),
    tilt: clamp(rounded(Math.asin(clamp(dot(aim, unit(up)), -1, 1)) / DEGREE, 3), -STEEPEST, STEEPEST),
  };
}

/** @type {(pose: SensorPose, up: Vec3, model: string) => Sensor} */
export function sensorOf(pose, up, model) {
  const { kind, position, yaw, tilt, range } = pose;
  if (kind === "lidar") return { kind, model, position, yaw, tilt: tilt || undefined, range };
  return { kind, camera: { ...CAMERA, eye: position, target: add(position, aimOf(pose, up)), up } };
}
