import { element, onClick, press, reveal } from "./dom.js";

/** @import { Hit } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/**
 * @typedef {object} Tool
 * @property {() => unknown} [open]
 * @property {(hit: Hit | null) => void} [tap] Takes what a click on the picture hit.
 * @property {(active: boolean) => void} draw Updates its part of the overlay.
 */

/**
 * One tool at a time shows its card and takes the clicks on the picture.
 * @param {Page} page
 * @param {Record<string, Tool>} tools
 */
export function setUpTools({ connection, viewport }, tools) {
  let current = "";
  const draw = () => {
    if (!connection.scene) return;
    for (const [name, tool] of Object.entries(tools)) tool.draw(name === current);
  };
  /** @param {string} chosen */
  const select = (chosen) => {
    current = chosen;
    element("stage").dataset.tool = current;
    for (const name of Object.keys(tools)) {
      press(`tool-${name}`, name === current);
      reveal(`card-${name}`, name === current);
    }
    draw();
    return tools[current]?.open?.();
  };
  for (const name of Object.keys(tools)) onClick(`tool-${name}`, () => select(name === current ? "" : name));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !document.querySelector("dialog[open]")) select("");
  });

  // The server drops a waiting pick for a newer one, and no click of a measurement may be lost.
  /** @type {Promise<unknown>} */
  let picking = Promise.resolve();
  viewport.addEventListener("tap", async (event) => {
    const tap = tools[current]?.tap;
    if (!tap) return;
    const { x, y } = /** @type {CustomEvent} */ (event).detail;
    const pick = () => viewport.pick(x, y);
    const picked = picking.then(pick, pick);
    picking = picked;
    tap(await picked);
    draw();
  });
  viewport.addEventListener("camera", draw);
  connection.on("scene", draw);
}
