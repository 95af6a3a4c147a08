// Where a sensor stands that is put on the data.

import { center, diagonal } from "../view/box.js";
import { compass } from "../view/moves.js";
import { add, dot, scale, sub, unit } from "../view/vec.js";
import { shownLayers } from "./scene.js";
import { pickSolid } from "./tools.js";

/** @import { Connection } from "../connection.js" */
/** @import { Hit, Scene, Vec3 } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

const PERSON = { metres: 1.7, feet: 5.6 };
/** A picture of this many pixels each way has room for all the rays of pickSolid. */
const SEARCH_PIXELS = 20;

/**
 * A person's height, or less beside something too small for one.
 * @type {(scene: Scene) => number}
 */
export function headHeight(scene) {
  const inFeet = shownLayers(scene).some(({ units }) => (units[2] || units[0]).endsWith("foot"));
  return Math.min(inFeet ? PERSON.feet : PERSON.metres, diagonal(scene.bounds) / 4);
}

/**
 * The largest among those shown.
 * @type {(scene: Scene) => number}
 */
export const voxelSize = (scene) =>
  Math.max(0, ...shownLayers(scene).map(({ kind, size }) => (kind === "mesh" ? 0 : size)));

/**
 * Finds the first surface below a point, or failing that within a reach of the line down from it.
 * @type {(connection: Connection, up: Vec3, from: Vec3, reach: number) => Promise<Vec3 | undefined>}
 */
async function below(connection, up, from, reach) {
  const middle = SEARCH_PIXELS / 2;
  const lens = { fov: 60, width: SEARCH_PIXELS, height: SEARCH_PIXELS, pixel_size: reach / middle };
  const camera = { eye: from, target: sub(from, up), up: compass(up)[0], ...lens };
  return (await pickSolid(connection, camera, middle, middle, true))?.position;
}

/**
 * At head height over the ground at a hit, and a step towards the eye, clear of a wall. Without a hit, or with no
 * ground before it, it stands on top of what is there.
 * @type {(page: Page, scene: Scene, hit: Hit | null) => Promise<Vec3>}
 */
export async function standAt({ connection, viewport }, scene, hit) {
  const { eye, target } = viewport.camera;
  const [up, height, extent] = [unit(scene.up), headHeight(scene), diagonal(scene.bounds)];
  // A sensor sees voxels, and a picked point lies anywhere inside its own.
  const step = 0.3 * height + (viewport.picture === "points" ? Math.sqrt(3) * voxelSize(scene) : 0);
  const before = hit && add(hit.position, scale(unit(sub(eye, target)), step));
  const spot = hit?.point ?? target;
  const sky = add(spot, scale(up, dot(sub(center(scene.bounds), spot), up) + extent));
  const ground =
    (before && (await below(connection, up, before, height / 4))) ??
    (await below(connection, up, sky, extent / 8)) ??
    spot;
  return add(ground, scale(up, height));
}
