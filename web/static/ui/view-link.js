// The view as the fragment of the page's URL. docs/reference/viewer.md lists its keys.

import { cross, length, sub } from "../view/vec.js";
import { isVector } from "./scene.js";

/** @import { Box, Camera, Layer, Sensor, Vec3 } from "../protocol.js" */
/** @import { Settings } from "../view/viewport.js" */

/**
 * @typedef {object} View
 * @property {string} data The name of the data that it shows.
 * @property {Omit<Camera, "height">} camera
 * @property {Pick<Settings, "picture" | "mode" | "navigation" | "edl" | "budget">} settings
 * @property {{size: number, color: string, up: Vec3, clip: Box | null, sensor: Sensor | null, hidden: string[]}} scene
 * @property {LayerView[]} layers A link without any gives the scene's size, colouring and up to all.
 */

/** @typedef {Pick<Layer, "key" | "label" | "visible" | "size" | "color" | "range" | "up" | "filter">} LayerView Size 0 is its initial one. */

const VERSION = "1";

/** @param {View} view */
export function writeLink({ data, camera, settings, scene, layers }) {
  const { eye, target, up, fov, width, pixel_size = 0 } = camera;
  const { size, color, clip, sensor, hidden } = scene;
  const values = {
    data,
    eye,
    target,
    up,
    fov,
    span: width * pixel_size,
    ...settings,
    size,
    color,
    vertical: scene.up,
    ...clip,
    ...(sensor && { sensor: JSON.stringify(sensor) }),
  };
  const query = new URLSearchParams(Object.entries(values).map(([key, value]) => [key, String(value)]));
  for (const name of hidden) query.append("hide", name);
  for (const layer of layers) query.append("layer", JSON.stringify(layer));
  // The version comes last, so that a link cut short has none.
  query.append("v", VERSION);
  return `#${String(query).replaceAll("%2C", ",")}`;
}

/**
 * Throws, with the cause, unless the whole link is good.
 * @type {(fragment: string) => View}
 */
export function readLink(fragment) {
  const query = new URLSearchParams(fragment.slice(1));
  // A link at the end of a sentence takes the full stop along.
  const version = query.get("v")?.match(/^\d+/)?.[0];
  if (!version) throw new Error("it is cut short");
  if (version !== VERSION) throw new Error("it is from another version of Voxcast");

  /** @type {<T>(key: string, parse: (text: string) => T, valid: (value: T) => unknown) => T} */
  const read = (key, parse, valid) => {
    try {
      const text = query.get(key);
      if (text !== null && valid(parse(text))) return parse(text);
    } catch {
      // Text that does not parse is damaged like any other.
    }
    throw new Error(`its ${key} is damaged`);
  };
  /** @type {(text: string) => Vec3} Until it is checked, it is any list. */
  const list = (text) => JSON.parse(`[${text}]`);
  /** @type {(key: string, min: number, max: number) => number} */
  const number = (key, min, max) =>
    read(key, JSON.parse, (value) => Number.isFinite(value) && value >= min && value <= max);
  /** @type {<T extends string>(key: string, ...choices: T[]) => T} */
  const choice = (key, ...choices) =>
    read(
      key,
      (text) => /** @type {never} */ (text),
      (text) => choices.includes(text),
    );

  const eye = read("eye", list, isVector);
  const target = read("target", list, (value) => isVector(value) && length(sub(value, eye)) > 0);
  const up = read("up", list, (value) => isVector(value) && length(cross(value, sub(target, eye))) > 0);
  return {
    data: read("data", String, Boolean),
    camera: { eye, target, up, fov: number("fov", 0.01, 179), width: 1, pixel_size: number("span", 0, Infinity) },
    settings: {
      picture: choice("picture", "points", "auto", "voxels", "engine"),
      mode: choice("mode", "shaded", "depth", "normal", "id"),
      navigation: choice("navigation", "orbit", "fly"),
      edl: choice("edl", "true", "false") === "true",
      budget: number("budget", 1, 1e8),
    },
    scene: {
      size: number("size", 0, Infinity),
      color: read("color", String, Boolean),
      up: read("vertical", list, (value) => isVector(value) && length(value) > 0),
      clip: query.has("min") ? { min: read("min", list, isVector), max: read("max", list, isVector) } : null,
      sensor: query.has("sensor") ? read("sensor", JSON.parse, (value) => value.kind) : null,
      hidden: query.getAll("hide"),
    },
    layers: query.getAll("layer").map(readLayer),
  };
}

/** @type {(text: string) => LayerView} */
function readLayer(text) {
  try {
    const { key, label, visible, size, color, range, up, filter = null } = JSON.parse(text);
    const texts = [key, label, color].every((value) => typeof value === "string");
    const ends = range === null || (range.length === 2 && range.every(Number.isFinite));
    if (texts && ends && size >= 0 && isVector(up) && typeof filter === "object")
      return { key, label, visible: Boolean(visible), size, color, range, up, filter };
  } catch {
    // Text that does not parse is damaged like any other.
  }
  throw new Error("one of its layers is damaged");
}

/**
 * Pairs the open layers with a view's. A file that has moved has another key, and is known by its label.
 * If all that the view showed is gone, as results and uploads are after a restart, what is left shows instead.
 * @type {(open: Layer[], views: LayerView[]) => [Layer, LayerView][]}
 */
export function matchLayers(open, views) {
  const pairs = open.flatMap((now) => {
    const was = views.find(({ key }) => key === now.key) ?? views.find(({ label }) => label === now.label);
    return was ? [{ now, was }] : [];
  });
  const isGone = views.some(({ visible }) => visible) && !pairs.some(({ was }) => was.visible);
  return pairs.map(({ now, was }) => [now, { ...was, visible: was.visible || isGone }]);
}
