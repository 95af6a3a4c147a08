// The tours that the browser keeps, each under the name of a layer.

import { EMPTY_TOUR, readTour, VERSION, writeTour } from "./tour-file.js";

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
