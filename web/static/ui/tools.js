import { clamp } from "../view/vec.js";
import { element, onClick, press, reveal } from "./dom.js";

/** @import { Connection } from "../connection.js" */
/** @import { Camera, Hit } from "../protocol.js" */
/** @import { Tap } from "../view/taps.js" */
/** @import { Page } from "./scene.js" */

/**
 * @typedef {object} Tool
 * @property {() => unknown} [open]
 * @property {(hit: Hit | null) => unknown} [tap] Takes what a click on the picture hit. A double click is none.
 * @property {() => boolean} [cancel] Drops what is half done, on Esc. If it returns false, Esc closes the tool.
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
 * leaves out the voxel's points.
 * @type {(page: Page, x: number, y: number, brief?: boolean) => () => Promise<Hit | null>}
 */
export function aimPick({ connection, viewport }, x, y, brief = false) {
  const { camera } = viewport;
  if (viewport.picture !== "points") return () => pickSolid(connection, camera, x, y, brief);
  const cones = [viewport.aimAt(x, y, SNAP_PIXELS) ?? [], { x, y, radius: SNAP_PIXELS }].flat();
  return () => firstHit(connection, { camera, brief, points: true }, cones);
}

/**
 * Picks a voxel or a triangle, whatever the picture shows.
 * @type {(connection: Connection, camera: Camera, x: number, y: number, brief: boolean) => Promise<Hit | null>}
 */
export function pickSolid(connection, camera, x, y, brief) {
  const rays = SNAP_OFFSETS.map(({ radius, angle }) => ({
    x: x + radius * Math.cos(angle),
    y: y + radius * Math.sin(angle),
  }));
  return firstHit(connection, { camera, brief, points: false }, rays);
}

/** @type {(connection: Connection, keys: {camera: Camera, brief: boolean, points: boolean}, tries: {x: number, y: number}[]) => Promise<Hit | null>} */
async function firstHit(connection, keys, tries) {
  for (const aim of tries) {
    const place = { x: clamp(aim.x, 0, keys.camera.width), y: clamp(aim.y, 0, keys.camera.height) };
    const reply = await connection.request("pick", { ...keys, ...aim, ...place });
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
  /** Esc also drops the clicks that still wait for their answers. */
  let escapes = 0;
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
    if (event.key !== "Escape" || document.querySelector("dialog[open]")) return;
    escapes++;
    if (tools[current]?.cancel?.()) draw();
    else select("");
  });

  // The server drops a waiting pick for a newer one, and no click of a measurement may be lost.
  /** @type {Promise<unknown>} */
  let picking = Promise.resolve();
  viewport.addEventListener("tap", async (event) => {
    const { x, y, single, byKey } = /** @type {CustomEvent<Tap>} */ (event).detail;
    if (byKey && !current) select("pick");
    const tap = tools[current]?.tap;
    if (!tap) return;
    const pick = aimPick({ connection, viewport }, x, y);
    const before = escapes;
    const act = async () => {
      const hit = await pick();
      if ((await single) && escapes === before) await tap(hit);
      draw();
    };
    picking = picking.then(act, act);
    await picking;
  });
  viewport.addEventListener("camera", draw);
  connection.on("scene", draw);
}
