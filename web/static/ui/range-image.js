import { clamp } from "../view/vec.js";
import { element, reveal, write } from "./dom.js";
import { chosenLayer } from "./layer-choice.js";
import { count, duration, significant } from "./numbers.js";
import { amountIn, unitsOf } from "./units.js";

/** @import { Page } from "./scene.js" */

/** From near to far. */
const RAMP = ["#fff3b0", "#f5b455", "#e2626b", "#8f4bb0", "#33409a"];
const SHADES = 256;

function makePalette() {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(SHADES, 1).getContext("2d", { willReadFrequently: true })
  );
  const gradient = context.createLinearGradient(0, 0, SHADES, 0);
  for (const [i, color] of RAMP.entries()) gradient.addColorStop(i / (RAMP.length - 1), color);
  context.fillStyle = gradient;
  context.fillRect(0, 0, SHADES, 1);
  return new Uint32Array(context.getImageData(0, 0, SHADES, 1).data.buffer);
}

/**
 * The sensor's ranges on a logarithmic ramp, which keeps detail both near and far.
 * @param {Page} page
 */
export function setUpRangeImage({ connection }) {
  const canvas = element("range-image", HTMLCanvasElement);
  const palette = makePalette();
  connection.on("scene", (scene) => (scene.sensor && scene.model) || reveal("sweep", false));
  connection.on("sweep", ({ sensor, width, height, returns, seconds, arrays }) => {
    reveal("sweep", Boolean(sensor));
    if (!sensor) return;
    const { range } = arrays;
    let [near, far] = [Infinity, 0];
    for (const value of range) {
      if (!(value > 0 && value < Infinity)) continue;
      near = Math.min(near, value);
      far = Math.max(far, value);
    }
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const shadesPerLog = (SHADES - 1) / (Math.log(far / near) || 1);
    range.forEach((value, i) => {
      if (value < Infinity)
        pixels[i] = palette[clamp(Math.round(Math.log(value / near) * shadesPerLog), 0, SHADES - 1)] ?? 0;
    });
    // A LiDAR's columns run leftwards from its heading. A panorama runs rightwards, with the heading in the middle.
    for (let start = 0; sensor.kind === "lidar" && start < pixels.length; start += width) {
      pixels.subarray(start, start + width / 2).reverse();
      pixels.subarray(start + width / 2, start + width).reverse();
    }
    Object.assign(canvas, { width, height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    element("sweep").dataset.kind = sensor.kind;
    write("sweep-returns", `${count(returns)} returns`);
    const farthest = amountIn(significant(far, 3), unitsOf(chosenLayer(connection.scene)).across);
    write("sweep-reach", far > 0 ? `${significant(near, 3)} to ${farthest}` : "Nothing in range");
    write("sweep-time", duration(seconds));
  });
}
