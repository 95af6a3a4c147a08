// A tour as the fly-through file of docs/reference/pictures.md, which is also how the browser keeps it.

import { rounded } from "./numbers.js";
import { isVector } from "./scene.js";

/** @import { Pose } from "../protocol.js" */

/** @typedef {{pose: Pose, orthographic?: boolean}} View The pose is a pinhole's, of the same framing. */
/** @typedef {View & {seconds: number}} Stop seconds is the flight to it from the stop before. */
/** @typedef {{fps: number, stops: Stop[]}} Tour */

export const VERSION = 1;
export const LEG_SECONDS = 3;

/** @type {Tour} */
export const EMPTY_TOUR = { fps: 20, stops: [] };

/**
 * Only a stored tour says which views are orthographic, since a fly-through has one projection.
 * @type {(tour: Tour, options?: {stored?: boolean}) => string}
 */
export function writeTour({ fps, stops }, { stored = false } = {}) {
  let time = 0;
  const lines = stops.map(({ pose, orthographic, seconds }, i) => {
    if (i > 0) time = rounded(time + seconds, 6);
    return `    ${JSON.stringify({ time, ...pose, ...(stored && orthographic && { orthographic }) })}`;
  });
  return `{\n  "version": ${VERSION},\n  "fps": ${fps},\n  "viewpoints": [\n${lines.join(",\n")}\n  ]\n}\n`;
}

/** @type {(file: {fps: number, viewpoints: (Pose & {time: number, orthographic?: boolean})[]}) => Tour} */
export function tourOf({ fps, viewpoints }) {
  const stops = viewpoints.map(({ time, eye, target, up, fov, orthographic }, i) => ({
    pose: { eye, target, up, fov },
    orthographic,
    seconds: rounded(time - (viewpoints[i - 1]?.time ?? time - LEG_SECONDS), 6),
  }));
  return { fps, stops };
}

/**
 * Reads a stored tour, and throws if it is damaged.
 * @type {(text: string) => Tour}
 */
export function readTour(text) {
  const file = JSON.parse(text);
  const tour = tourOf(file);
  const whole = tour.stops.every(
    ({ pose, seconds }) => [pose.eye, pose.target, pose.up].every(isVector) && pose.fov > 0 && seconds > 0,
  );
  if (file.version !== VERSION || !(tour.fps > 0) || !whole) throw new Error("unreadable tour");
  return tour;
}
