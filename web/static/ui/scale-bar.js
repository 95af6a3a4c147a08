import { element, reveal, write } from "./dom.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { significant } from "./numbers.js";
import { amountIn, unitsOf } from "./units.js";

/** @import { Page } from "./scene.js" */

const LONGEST_PIXELS = 120;

/**
 * A bar of 1, 2 or 5 times a power of ten.
 * @param {Page} page
 */
export function setUpScaleBar({ connection, viewport }) {
  const show = () => {
    const unitsPerPixel = connection.scene?.model ? viewport.unitsPerPixel() : 0;
    reveal("scale", unitsPerPixel > 0);
    if (!(unitsPerPixel > 0)) return;
    const longest = LONGEST_PIXELS * unitsPerPixel;
    const power = 10 ** Math.floor(Math.log10(longest));
    const length = significant(power * ([5, 2].find((factor) => factor * power <= longest) ?? 1), 1);
    write("scale-length", amountIn(length, unitsOf(chosenLayer(connection.scene)).across));
    element("scale-bar").style.width = `${length / unitsPerPixel}px`;
  };
  viewport.addEventListener("camera", show);
  connection.on("scene", show);
  onLayerChosen(show);
}
