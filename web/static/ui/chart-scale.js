// Where a profile's chart puts things.

import { decimalsFor } from "./numbers.js";

/**
 * Round values from low to high, of which there are at most one more than `most`.
 * @type {(low: number, high: number, most: number) => {value: number, text: string}[]}
 */
export function ticks(low, high, most) {
  const least = (high - low) / Math.max(1, most);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 || 0 }, (_, i) => (first + i) * step).map(
    (value) => ({
      value,
      text: value.toFixed(decimalsFor(1.001 * step)),
    }),
  );
}

/**
 * The pixels for a unit along the line and for one of height, and the heights at the chart's edges. Heights are
 * stretched to fill it, unless the scale is to be true.
 * @param {{length: number, low: number, high: number, heightScale: number}} data
 * @param {{width: number, height: number}} room
 * @param {boolean} isTrue
 */
export function fitChart({ length, low, high, heightScale }, { width, height }, isTrue) {
  const span = 1.1 * Math.max(high - low, length / heightScale / 1e4);
  const along = isTrue ? Math.min(width / length, height / span / heightScale) : width / length;
  const upward = isTrue ? along * heightScale : height / span;
  const bottom = (low + high - height / upward) / 2;
  return { along, upward, bottom, top: bottom + height / upward, stretch: upward / heightScale / along };
}
