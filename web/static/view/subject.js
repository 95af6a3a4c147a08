// What the camera is about: the whole scene, or one layer if they lie too far apart to be seen together.

import { diagonal, union } from "./box.js";

/** @import { Layer, Scene } from "../protocol.js" */

/** Layers lie far apart if the box around them is this many times as wide as all of them in a row. */
const APART = 5;

/** @param {Scene} scene */
const withData = (scene) =>
  scene.layers.filter(({ state, visible, points }) => state === "ready" && visible && points > 0);

/** @param {Scene} scene */
export function lieApart(scene) {
  const boxes = withData(scene).map(({ bulk }) => bulk);
  const inRow = boxes.reduce((sum, box) => sum + diagonal(box), 0);
  return boxes.length > 1 && diagonal(boxes.reduce(union)) > APART * inRow;
}

/**
 * Returns the scene, with one layer's home, bounds and up if they lie apart: the chosen one's, if that is shown.
 * @type {(scene: Scene, chosen: number | undefined) => Scene}
 */
export function subjectOf(scene, chosen) {
  const layers = lieApart(scene) ? withData(scene) : [];
  const layer = layers.find(({ id }) => id === chosen) ?? layers[0];
  return layer ? { ...scene, home: layer.home, bounds: layer.bulk, up: layer.up } : scene;
}

/**
 * Whether a layer would be hard to find in a view of the whole scene.
 * @type {(layer: Layer, scene: Scene) => boolean}
 */
export const isSpeck = (layer, scene) => 2 * APART * diagonal(layer.bulk) < diagonal(scene.bounds);
