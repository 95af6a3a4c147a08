import { createAttribute, createTexture, createVertexArray, deleteAll } from "./gl.js";
import { lensUniforms } from "./lens.js";
import { DEGREE } from "./vec.js";

/** @import { Sensor, Sweep } from "../protocol.js" */

/** A camera has a return for every pixel, which would hide the scene. About this many are shown each way. */
const CAMERA_DOTS = 80;

/**
 * Returns the offsets of a camera's returns in every stride-th row and column.
 * @type {(sweep: Sweep, stride: number) => Float32Array}
 */
function thinned({ width, arrays: { range, offset } }, stride) {
  /** @type {number[]} */
  const kept = [];
  let next = 0;
  range.forEach((depth, pixel) => {
    if (!Number.isFinite(depth)) return;
    if ((pixel % width) % stride === 0 && Math.floor(pixel / width) % stride === 0)
      kept.push(...offset.subarray(next, next + 3));
    next += 3;
  });
  return Float32Array.from(kept);
}

/** A sweep on the graphics card: its returns, and the ranges that tell what its sensor sees. */
export class SensorView {
  #gl;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Sweep} sweep
   * @param {Sensor} sensor
   */
  constructor(gl, sweep, sensor) {
    const { range, offset, reach = null } = sweep.arrays;
    this.#gl = gl;
    this.sweep = sweep;
    this.returns = createVertexArray(gl);
    const stride = Math.ceil(Math.max(sweep.width, sweep.height) / CAMERA_DOTS);
    const dots = sensor.kind === "lidar" ? offset : thinned(sweep, stride);
    this.offsets = createAttribute(gl, 0, dots);
    this.count = dots.length / 3;
    if (sensor.kind === "lidar") {
      this.position = sensor.position;
      this.reach = createTexture(gl, "float", sweep.reach_width, sweep.reach_height, reach);
      this.uniforms = {
        sensorIsLidar: true,
        sensorIsFlat: false,
        dotGap: [(2 * Math.PI) / sweep.width, 0],
        toSensor: sweep.reach_rotation.flat(),
        sensorLens: [sweep.reach_top * DEGREE, sweep.reach_bottom * DEGREE],
      };
      return;
    }
    const { toCamera, pixelSize, orthographic } = lensUniforms(sensor.camera);
    this.position = sensor.camera.eye;
    this.reach = createTexture(gl, "float", sweep.width, sweep.height, range);
    this.uniforms = {
      sensorIsLidar: false,
      sensorIsFlat: orthographic,
      dotGap: orthographic ? [0, stride * pixelSize] : [stride * pixelSize, 0],
      toSensor: toCamera,
      sensorLens: [pixelSize * sensor.camera.width, pixelSize * sensor.camera.height],
    };
  }

  close() {
    deleteAll(this.#gl, this);
  }
}
