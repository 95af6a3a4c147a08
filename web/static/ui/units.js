// The units of readings, from a layer's coordinate system.

import { mainAxis } from "./scene.js";

/** @import { Layer, Vec3 } from "../protocol.js" */

const SYMBOLS = new Map([
  ["metre", "m"],
  ["foot", "ft"],
  ["US survey foot", "ftUS"],
  ["millimetre", "mm"],
  ["centimetre", "cm"],
  ["kilometre", "km"],
  ["degree", "°"],
]);

/**
 * @typedef {object} Units A symbol is empty if the file states none.
 * @property {[string, string, string]} axes Those of x, y and z.
 * @property {string} across That of distances, areas and volumes.
 * @property {string} height
 * @property {number} heightScale The length of a unit of height, in those across.
 * @property {boolean} areDegrees Whether distances across are no lengths.
 */

/**
 * Heights that have no unit of their own are in that of x and y.
 * @type {(layer: Pick<Layer, "units" | "height_scale"> | undefined, up?: Vec3) => Units}
 */
export function unitsOf(layer, up) {
  const [across = "", , own = ""] = layer?.units.map((name) => SYMBOLS.get(name) ?? name) ?? [];
  const areDegrees = across === "°";
  const z = own || (areDegrees ? "" : across);
  const isUpright = !up || mainAxis(up) === 2;
  return {
    axes: [across, across, z],
    across,
    height: isUpright ? z : across,
    heightScale: (isUpright && layer?.height_scale) || 1,
    areDegrees,
  };
}

/**
 * A coordinate, which goes without a unit if it has none.
 * @type {(number: string, symbol: string) => string}
 */
export const coordinateIn = (number, symbol) => (symbol === "°" ? `${number}°` : `${number} ${symbol}`.trim());

/**
 * A length, or with a power an area or a volume.
 * @type {(number: string | number, symbol: string, power?: "" | "²" | "³") => string}
 */
export const amountIn = (number, symbol, power = "") =>
  coordinateIn(String(number), (symbol || (String(number) === "1" ? "unit" : "units")) + power);
