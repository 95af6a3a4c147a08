import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { unitsOf } from "./units.js";

/** @import { Page } from "./scene.js" */

/**
 * Puts the chosen layer's units beside the fields that have a `data-unit`.
 * @param {Page} page
 */
export function setUpUnitLabels({ connection }) {
  const show = () => {
    const [across, , z] = unitsOf(chosenLayer(connection.scene)).axes;
    const limits = z && z !== across ? `${across}, and ${z} for z` : across;
    for (const [kind, symbol] of Object.entries({ across, limits })) {
      for (const label of document.querySelectorAll(`[data-unit=${kind}]`))
        label.textContent = symbol && ` (${symbol})`;
    }
  };
  connection.on("scene", show);
  onLayerChosen(show);
}
