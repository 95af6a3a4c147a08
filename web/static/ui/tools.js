import { clamp } from "../view/vec.js";
import { element, onClick, press, reveal } from "./dom.js";

/** @import { Hit } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/**
 * @typedef {object} Tool
 * @property {() => unknown} [open]
 * @property {(hit: Hit | null) => void} [tap] Takes what a click on the picture hit.
 * @property {(active: boolean) => void} draw Updates its part of the overlay.
 */

export const NOTHING_THERE = "There is nothing there. Click on the data.";

/** A click that misses takes what lies within this many pixels. */
const SNAP_PIXELS = 9;

/** From a click, in pixels: the place itself, then rings around it. */
const SNAP_OFFSETS = [
  { radius: 0, angle: 0 },
  ...[2, 5, SNAP_PIXELS].flatMap((radius) =>
    Array.from({ length: 8 }, (_, i) => ({ radius, angle: radius + (i * Math.PI) / 4 })),
  ),
];

/**
 * Notes what a place shows now, and returns the function that asks the server for it. Among points that is the very one
 * that is drawn there. A ray slips between the voxels of a sparse cloud, so a miss looks around itself. A brief pick
 * leaves out the voxel's points, for which a streamed cloud is read again.
 * @type {(page: Page, x: number, y: number, brief?: boolean) => () => Promise<Hit | null>}
 */
export function aimPick({ connection, viewport }, x, y, brief = false) {
  const { camera } = viewport;
  const points = viewport.picture === "points";
  const tries = points
    ? [viewport.aimAt(x, y, SNAP_PIXELS) ?? [], { x, y, radius: SNAP_PIXELS }].flat()
    : SNAP_OFFSETS.map(({ radius, angle }) => ({ x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle) }));
  return async () => {
    for (const aim of tries) {
      const place = { x: clamp(aim.x, 0, camera.width), y: clamp(aim.y, 0, camera.height) };
      const reply = await connection.request("pick", { camera, brief, points, ...aim, ...place });
      if (reply.type === "picked" && reply.hit) return reply.hit;
    }
    return null;
  };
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
    const pick = aimPick({ connection, viewport }, x, y);
    const picked = picking.then(pick, pick);
    picking = picked;
    tap(await picked);
    draw();
  });
  viewport.addEventListener("camera", draw);
  connection.on("scene", draw);
}
