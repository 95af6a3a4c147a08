// The messages of docs/protocol.md.

/** @import { Camera } from "./camera.js" */
/** @import { Vec3 } from "./vec.js" */

/**
 * @typedef {object} Lighting
 * @property {Vec3} background
 * @property {number} ambient
 * @property {Vec3} sun
 * @property {Vec3} crease_radii
 * @property {number} crease_strength
 */

/**
 * @typedef {object} Scene
 * @property {"scene"} type
 * @property {string} name
 * @property {{id: string, name: string}} device
 * @property {number} points
 * @property {number} finite_points
 * @property {{initial: number, min: number, max: number}} sizes
 * @property {Camera} home
 * @property {Lighting} lighting
 * @property {{image_side: number, image_pixels: number}} limits
 */

/**
 * @typedef {object} Grid
 * @property {"grid"} type
 * @property {number} id
 * @property {Vec3} origin
 * @property {number} size
 * @property {number} voxels
 * @property {number} seconds
 * @property {number} level
 * @property {boolean} final
 * @property {{index: Int32Array, color: Uint8ClampedArray}} arrays
 */

/**
 * @typedef {object} HitMap
 * @property {"hit_map"} type
 * @property {number} id
 * @property {number} grid
 * @property {number} width
 * @property {number} height
 * @property {number} seconds
 * @property {{color: Uint8ClampedArray<ArrayBuffer>, depth: Float32Array}} arrays
 */

/** @typedef {{type: "error", id: number, message: string}} Failure */
/** @typedef {Scene | Grid | HitMap | Failure} Reply */
/** @typedef {{type: "voxelize", size: number} | {type: "cast", camera: Camera, mode: string}} Request */

const VERSION = 1;
const PREFIX_BYTES = 8;
const ARRAY_TYPES = { uint8: Uint8ClampedArray, int32: Int32Array, float32: Float32Array };

/** @type {(request: Request, id: number) => Uint8Array<ArrayBuffer>} */
export function encode(request, id) {
  const header = new TextEncoder().encode(JSON.stringify({ ...request, id }));
  const frame = new Uint8Array(PREFIX_BYTES + header.length);
  const prefix = new DataView(frame.buffer);
  prefix.setUint32(0, VERSION, true);
  prefix.setUint32(4, header.length, true);
  frame.set(header, PREFIX_BYTES);
  return frame;
}

/** @type {(frame: ArrayBuffer) => Reply} */
export function decode(frame) {
  const prefix = new DataView(frame);
  if (prefix.getUint32(0, true) !== VERSION) {
    throw new Error("This page and the server are of different versions. Reload the page.");
  }
  const headerBytes = prefix.getUint32(4, true);
  const reply = JSON.parse(new TextDecoder().decode(new Uint8Array(frame, PREFIX_BYTES, headerBytes)));
  /** @type {Record<string, {type: keyof typeof ARRAY_TYPES, offset: number, count: number}>} */
  const places = reply.arrays ?? {};
  for (const [name, { type, offset, count }] of Object.entries(places)) {
    if (type in ARRAY_TYPES) {
      reply.arrays[name] = new ARRAY_TYPES[type](frame, PREFIX_BYTES + headerBytes + offset, count);
    }
  }
  return reply;
}
