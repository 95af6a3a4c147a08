// What the panels derive from the server's scene.

import { diagonal, nearestTo } from "../view/box.js";
import { clamp, length, sub } from "../view/vec.js";
import { decimalsFor } from "./numbers.js";

/** @import { Connection } from "../connection.js" */
/** @import { Box, Hit, Layer, Scene, Vec3 } from "../protocol.js" */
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
export const readyLayers = (scene) => scene.layers.filter((layer) => layer.state === "ready");

/** @param {Scene} scene */
export const shownLayers = (scene) => readyLayers(scene).filter((layer) => layer.visible);

/** @typedef {{key: string, point: Vec3}} Anchor The layer of a reading, and where on it that was taken. */

/** @type {(scene: Scene, hit: Hit) => Anchor} */
export const anchorOf = (scene, { layer, point }) => ({
  key: scene.layers.find(({ id }) => id === layer)?.key ?? "",
  point,
});

/**
 * Whether a reading's layer is on show. It may be again after Undo, or after a restart on the same file.
 * @type {(scene: Scene, anchor: Anchor) => boolean}
 */
export const holds = (scene, { key, point }) =>
  shownLayers(scene).some(
    (layer) =>
      layer.key === key &&
      length(sub(nearestTo(layer.bounds, point), point)) <= diagonal(layer.bounds) / 100 + layer.size,
  );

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

/** A hundred-millionth of a degree is about a millimetre. */
const DEGREE_DECIMALS = 8;

/**
 * Decimals for one coordinate of a layer's points.
 * @type {(layer: Layer, axis: Axis) => number}
 */
export function axisDecimals({ bulk, units }, axis) {
  const side = bulk.max[axis] - bulk.min[axis];
  // Degrees that the file does not declare show as a cloud that is far taller than wide.
  const isThin = axis < 2 && side > 0 && side < diagonal(bulk) / 100;
  const decimals = clamp(decimalsFor((isThin ? side : diagonal(bulk)) / 1e4), 3, 12);
  return units[axis] === "degree" ? Math.max(decimals, DEGREE_DECIMALS) : decimals;
}

/**
 * A name for a download, after a layer's.
 * @type {(layerName: string, ending: string) => string}
 */
export const fileName = (layerName, ending) => `${layerName.replace(/\.\w+$/, "") || "voxcast"}-${ending}`;
