// Numbers as the page writes them.

import { clamp } from "../view/vec.js";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString("en");

/**
 * 1.23M, for example.
 * @param {number} value
 */
export const compact = (value) => COMPACT.format(value).replace("B", "G");

/** @type {(amount: number, noun: string) => string} */
export const counted = (amount, noun) => `${compact(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @type {(amount: number, noun: string) => string} */
export const exactly = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @type {(amount: number, seconds: number) => string} */
export const rate = (amount, seconds) => (amount > 0 && seconds > 0 ? compact(amount / seconds) : "–");

/** @param {number} seconds */
export const duration = (seconds) =>
  seconds < 1 ? `${(1000 * seconds).toFixed(seconds < 0.1 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;

/** @type {(value: number, digits: number) => number} */
export const significant = (value, digits) => Number(value.toPrecision(digits));

/**
 * How many decimals tell apart values that differ by step.
 * @param {number} step
 */
export const decimalsFor = (step) => (step > 0 ? clamp(Math.ceil(-Math.log10(step)), 0, 20) : 3);

/** @type {(value: number, decimals: number) => number} */
export const rounded = (value, decimals) => Number(value.toFixed(decimals));

/**
 * A value of an attribute: whole numbers in full, others without float32's noise.
 * @param {number} value
 */
export const scalar = (value) => String(Math.abs(value) >= 1e4 ? rounded(value, 3) : significant(value, 6));
