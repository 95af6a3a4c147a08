import { reveal, write } from "./dom.js";
import { chosenLayer } from "./layer-choice.js";
import { significant } from "./numbers.js";
import { amountIn, unitsOf } from "./units.js";

/** @import { Page } from "./scene.js" */

/**
 * Shows the speed of flight while flying.
 * @param {Page} page
 */
export function setUpSpeed({ connection, viewport }) {
  const show = () => {
    reveal("speed", viewport.settings.navigation === "fly" && viewport.speed > 0);
    write(
      "speed",
      `Flying at ${amountIn(significant(viewport.speed, 2), unitsOf(chosenLayer(connection.scene)).across)}/s`,
    );
  };
  viewport.addEventListener("settings", show);
  connection.on("scene", show);
}
