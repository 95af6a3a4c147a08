import { axes, distance, focalLength } from "./camera.js";

/** @import { Camera } from "../protocol.js" */

/** Nothing nearer than this share of the distance to the target is drawn. */
const NEAR = 1e-4;

/**
 * Returns the uniforms of common.glsl that describe a camera.
 * @param {Camera} camera
 */
export function lensUniforms(camera) {
  const { right, down, forward } = axes(camera);
  return {
    toCamera: [...right, ...down, ...forward],
    imageSize: [camera.width, camera.height],
    orthographic: Boolean(camera.pixel_size),
    pixelSize: camera.pixel_size || 1 / focalLength(camera),
    near: NEAR * distance(camera),
  };
}
