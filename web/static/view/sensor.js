import { createAttribute, createTexture, createVertexArray, deleteAll } from "./gl.js";
import { lensUniforms } from "./lens.js";

/** @import { Sensor, Sweep } from "../protocol.js" */

/** The values of sensorKind in picture.frag. */
export const SENSOR_KINDS = { none: 0, lidar: 1, pinhole: 2, orthographic: 3 };

const RADIANS = Math.PI / 180;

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
    this.offsets = createAttribute(gl, 0, offset);
    this.count = offset.length / 3;
    if (sensor.kind === "lidar") {
      this.position = sensor.position;
      this.reach = createTexture(gl, "float", sweep.reach_width, sweep.reach_height, reach);
      this.uniforms = {
        sensorKind: SENSOR_KINDS.lidar,
        toSensor: sweep.reach_rotation.flat(),
        sensorLens: [sweep.reach_top * RADIANS, sweep.reach_bottom * RADIANS],
      };
      return;
    }
    const { toCamera, pixelSize, orthographic } = lensUniforms(sensor.camera);
    this.position = sensor.camera.eye;
    this.reach = createTexture(gl, "float", sweep.width, sweep.height, range);
    this.uniforms = {
      sensorKind: orthographic ? SENSOR_KINDS.orthographic : SENSOR_KINDS.pinhole,
      toSensor: toCamera,
      sensorLens: [pixelSize * sensor.camera.width, pixelSize * sensor.camera.height],
    };
  }

  close() {
    deleteAll(this.#gl, this);
  }
}
