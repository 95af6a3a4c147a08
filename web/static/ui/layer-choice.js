// The layer that the controls act on.

import { diagonal, nearestTo } from "../view/box.js";
import { isSpeck, lieApart } from "../view/subject.js";
import { length, sub } from "../view/vec.js";
import { element, input, reveal } from "./dom.js";
import { tell } from "./notices.js";
import { readyLayers, shownLayers } from "./scene.js";

/** @import { Layer, Scene } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/** @type {number | undefined} */
let chosenId;
const changes = new EventTarget();

/**
 * The one that was last clicked or added, or else the first.
 * @type {(scene: Scene | undefined) => Layer | undefined}
 */
export function chosenLayer(scene) {
  const layers = scene ? readyLayers(scene) : [];
  return layers.find(({ id }) => id === chosenId) ?? layers.find(({ visible }) => visible) ?? layers[0];
}

/** @param {number} id */
export function chooseLayer(id) {
  chosenId = id;
  changes.dispatchEvent(new Event("change"));
}

/** @param {() => void} action */
export const onLayerChosen = (action) => changes.addEventListener("change", action);

/** @param {Scene | undefined} scene */
export const changesAll = (scene) => input("together").checked && Boolean(scene && readyLayers(scene).length > 1);

/**
 * The `layer` of a request that changes a setting. None stands for all.
 * @param {Scene | undefined} scene
 */
export const changedLayer = (scene) => (changesAll(scene) ? undefined : chosenLayer(scene)?.id);

/**
 * Takes the camera to a new layer, unless it looks at that place already.
 * @type {(page: Page, scene: Scene, layer: Layer) => void}
 */
function goTo({ viewport }, scene, layer) {
  const { target } = viewport.camera;
  const isThere = length(sub(nearestTo(layer.bulk, target), target)) <= diagonal(layer.bulk) / 10;
  if (lieApart(scene)) viewport.frame();
  else if (isSpeck(layer, scene)) viewport.frameLayer(layer);
  else if (!isThere) viewport.frame();
}

/** @param {Page} page */
export function setUpLayerChoice(page) {
  const { connection, viewport } = page;
  /** Neither Undo nor a restart on the same files makes a layer new. */
  const seen = new Set();
  let greeted = false;
  onLayerChosen(() => viewport.attendTo(chosenLayer(connection.scene)?.id));
  input("together").addEventListener("change", () => changes.dispatchEvent(new Event("change")));
  connection.on("scene", (scene) => {
    const fresh = shownLayers(scene).filter(({ id, key, points }) => points > 0 && !seen.has(`${id} ${key}`));
    for (const { id, key, points } of readyLayers(scene)) if (points > 0) seen.add(`${id} ${key}`);
    const layer = fresh.at(-1);
    if (layer && greeted) {
      chooseLayer(layer.id);
      if (shownLayers(scene).length > 1 && scene.role !== "guest") goTo(page, scene, layer);
    }
    greeted = true;
    if (lieApart(scene) && element("apart-note").hidden)
      tell("The layers lie far apart. Click one in the list to go to it.");
    reveal("apart-note", lieApart(scene));
    reveal("together-row", readyLayers(scene).length > 1);
  });
}
