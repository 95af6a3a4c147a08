// A tour as the fly-through file of docs/pictures.md, which is also how the browser keeps it.

import { rounded } from "./numbers.js";
import { isVector } from "./scene.js";

/** @import { Pose } from "../protocol.js" */

/** @typedef {{pose: Pose, seconds: number}} Stop seconds is the flight to it from the stop before. */
/** @typedef {{fps: number, stops: Stop[]}} Tour */

const VERSION = 1;
export const LEG_SECONDS = 3;

/** @type {Tour} */
export const EMPTY_TOUR = { fps: 20, stops: [] };

/** @param {Tour} tour */
export function writeTour({ fps, stops }) {
  let time = 0;
  const lines = stops.map(({ pose, seconds }, i) => {
    if (i > 0) time = rounded(time + seconds, 6);
    return `    ${JSON.stringify({ time, ...pose })}`;
  });
  return `{\n  "version": ${VERSION},\n  "fps": ${fps},\n  "viewpoints": [\n${lines.join(",\n")}\n  ]\n}\n`;
}

/** @type {(file: {fps: number, viewpoints: (Pose & {time: number})[]}) => Tour} */
export function tourOf({ fps, viewpoints }) {
  const stops = viewpoints.map(({ time, eye, target, up, fov }, i) => ({
    pose: { eye, target, up, fov },
    seconds: rounded(time - (viewpoints[i - 1]?.time ?? time - LEG_SECONDS), 6),
  }));
  return { fps, stops };
}

/**
 * Each version has keys of its own, so that none overwrites a tour that it cannot read.
 * @param {string} name
 */
const keyOf = (name) => `voxcast tour ${VERSION} ${name}`;

/**
 * Throws if what is kept for this data is damaged.
 * @type {(name: string) => Tour}
 */
export function loadTour(name) {
  const text = localStorage.getItem(keyOf(name));
  if (text === null) return EMPTY_TOUR;
  const file = JSON.parse(text);
  const tour = tourOf(file);
  const whole = tour.stops.every(
    ({ pose, seconds }) => [pose.eye, pose.target, pose.up].every(isVector) && pose.fov > 0 && seconds > 0,
  );
  if (file.version !== VERSION || !(tour.fps > 0) || !whole) throw new Error("unreadable tour");
  return tour;
}

/** @type {(name: string, tour: Tour) => void} */
export const storeTour = (name, tour) => localStorage.setItem(keyOf(name), writeTour(tour));
