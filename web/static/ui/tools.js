import { clamp } from "../view/vec.js";
import { element, onClick, press, reveal } from "./dom.js";

/** @import { Connection } from "../connection.js" */
/** @import { Camera, Hit } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/**
 * @typedef {object} Tool
 * @property {() => unknown} [open]
 * @property {(hit: Hit | null) => void} [tap] Takes what a click on the picture hit.
 * @property {(active: boolean) => void} draw Updates its part of the overlay.
 */

export const NOTHING_THERE = "There is nothing there. Click on the data.";

/** From a click, in pixels: the place itself, then rings around it. */
const SNAP_OFFSETS = [
  { radius: 0, angle: 0 },
  ...[2, 5, 9].flatMap((radius) =>
    Array.from({ length: 8 }, (_, i) => ({ radius, angle: radius + (i * Math.PI) / 4 })),
  ),
];

/**
 * A ray slips between the voxels of a sparse cloud, so a miss looks around itself. A brief pick leaves out the voxel's
 * points, for which a streamed cloud is read again.
 * @type {(connection: Connection, camera: Camera, x: number, y: number, brief?: boolean) => Promise<Hit | null>}
 */
export async function pickNear(connection, camera, x, y, brief = false) {
  for (const { radius, angle } of SNAP_OFFSETS) {
    const place = {
      x: clamp(x + radius * Math.cos(angle), 0, camera.width),
      y: clamp(y + radius * Math.sin(angle), 0, camera.height),
    };
    const reply = await connection.request("pick", { camera, brief, ...place });
    if (reply.type === "picked" && reply.hit) return reply.hit;
  }
  return null;
}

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
    const { camera } = viewport;
    const pick = () => pickNear(connection, camera, x, y);
    const picked = picking.then(pick, pick);
    picking = picked;
    tap(await picked);
    draw();
  });
  viewport.addEventListener("camera", draw);
  connection.on("scene", draw);
}
