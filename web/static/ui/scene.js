// What the panels derive from the server's scene.

import { diagonal } from "../view/box.js";
import { clamp } from "../view/vec.js";
import { decimalsFor } from "./numbers.js";

/** @import { Connection } from "../connection.js" */
/** @import { Box, Scene, Vec3 } from "../protocol.js" */
/** @import { Viewport } from "../view/viewport.js" */

/** @typedef {{connection: Connection, viewport: Viewport}} Page */
/** @typedef {0 | 1 | 2} Axis */

/** @type {Axis[]} */
export const AXES = [0, 1, 2];
export const AXIS_NAMES = /** @type {const} */ (["x", "y", "z"]);

/** @type {(component: (axis: Axis) => number) => Vec3} */
export const vector = (component) => [component(0), component(1), component(2)];

/**
 * @param {unknown} value
 * @returns {value is Vec3}
 */
export const isVector = (value) => Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);

/** @type {(direction: Vec3) => Axis} */
export const mainAxis = (direction) =>
  AXES.reduce((best, axis) => (Math.abs(direction[axis]) > Math.abs(direction[best]) ? axis : best));

/** @param {Scene} scene */
export const shownLayers = (scene) => scene.layers.filter((layer) => layer.state === "ready" && layer.visible);

/**
 * The box around all that is shown, outliers included.
 * @type {(scene: Scene) => Box}
 */
export function extent(scene) {
  const boxes = shownLayers(scene).flatMap(({ points, bounds }) => (points > 0 ? [bounds] : []));
  return {
    min: vector((axis) => Math.min(scene.bounds.min[axis], ...boxes.map(({ min }) => min[axis]))),
    max: vector((axis) => Math.max(scene.bounds.max[axis], ...boxes.map(({ max }) => max[axis]))),
  };
}

/**
 * The name by which the page knows this data again: that of its first layer.
 * @param {Scene} scene
 */
export const dataName = (scene) => scene.layers.find((layer) => layer.state !== "failed")?.name ?? "";

/**
 * Decimals for coordinates: a thousandth of a unit, and finer for small things.
 * @param {Scene} scene
 */
export const coordinateDecimals = (scene) => clamp(decimalsFor(diagonal(scene.bounds) / 1e4), 3, 12);

/**
 * A name for a download, after a layer's.
 * @type {(layerName: string, ending: string) => string}
 */
export const fileName = (layerName, ending) => `${layerName.replace(/\.\w+$/, "") || "voxcast"}-${ending}`;
