// The tours that the browser keeps, each under the name of a layer.

import { diagonal } from "../view/box.js";
import { length, sub } from "../view/vec.js";
import { EMPTY_TOUR, readTour, VERSION, writeTour } from "./tour-file.js";

/** @import { Layer } from "../protocol.js" */
/** @import { Tour } from "./tour-file.js" */

/**
 * Each version has keys of its own, so that none overwrites a tour that it cannot read.
 * @param {string} name
 */
export const tourKey = (name) => `voxcast tour ${VERSION} ${name}`;

/**
 * A layer that outlives the one whose name the tour bears is its heir. The value is that run of the server, and the name.
 * @param {string} name
 */
const heirKey = (name) => `voxcast heir ${VERSION} ${name}`;

/** @typedef {Pick<Layer, "name" | "key" | "bulk">} Owner */

/**
 * The value is the layer over which the tour of that name was made.
 * @param {string} name
 */
const ownerKey = (name) => `voxcast owner ${VERSION} ${name}`;

/**
 * A file that was moved or edited has another key, but lies where it did.
 * @type {(owner: Owner, layer: Owner) => boolean}
 */
function isSameData({ key, bulk }, layer) {
  const apart = length(sub(bulk.min, layer.bulk.min)) + length(sub(bulk.max, layer.bulk.max));
  return key === layer.key || apart <= diagonal(bulk) / 4;
}

/**
 * The name of a layer's own tour. It is the layer's, with a number if other data has a tour of that name.
 * @type {(layer: Owner) => string}
 */
export function tourName(layer) {
  for (let n = 1; ; n++) {
    const name = n === 1 ? layer.name : `${layer.name}/${n}`;
    const owner = localStorage.getItem(ownerKey(name));
    if (owner === null || isSameData(JSON.parse(owner), layer)) return name;
  }
}

/**
 * Marks a tour as that of the layer whose name it has, if that is among these.
 * @type {(name: string, layers: Owner[]) => void}
 */
export function claimTour(name, layers) {
  const owner = layers.find((layer) => tourName(layer) === name);
  if (owner) localStorage.setItem(ownerKey(name), JSON.stringify({ key: owner.key, bulk: owner.bulk }));
}

/**
 * Throws if what is kept is damaged.
 * @type {(name: string) => Tour}
 */
export function loadTour(name) {
  const text = localStorage.getItem(tourKey(name));
  return text === null ? EMPTY_TOUR : readTour(text);
}

/** @type {(name: string, tour: Tour) => void} */
export function storeTour(name, tour) {
  if (tour.stops.length === 0) localStorage.removeItem(tourKey(name));
  else localStorage.setItem(tourKey(name), writeTour(tour, { stored: true }));
}

/** @type {(name: string, heirs: string[], instance: string) => void} */
export function bequeath(name, heirs, instance) {
  for (const heir of heirs) localStorage.setItem(heirKey(heir), `${instance} ${name}`);
}

/**
 * The name of the tour for these layers. An inherited tour hides a layer's own only until the server stops.
 * @type {(layers: string[], instance: string) => string}
 */
export function findTour(layers, instance) {
  const inherited = layers.flatMap((layer) => {
    const [, run, name] = localStorage.getItem(heirKey(layer))?.match(/^(\S*) (.*)$/s) ?? [];
    return name === undefined ? [] : [{ run, name }];
  });
  const lately = inherited.filter(({ run }) => run === instance);
  const candidates = [...lately.map(({ name }) => name), ...layers, ...inherited.map(({ name }) => name)];
  return candidates.find((name) => localStorage.getItem(tourKey(name)) !== null) ?? layers[0] ?? "";
}
