import { resample, unproject } from "./camera.js";
import { createTexture, deleteAll } from "./gl.js";
import { lensUniforms } from "./lens.js";
import { Program } from "./program.js";
import { SensorView } from "./sensor.js";
import { clamp, sub } from "./vec.js";

/** @import { Camera, Sweep, Vec3 } from "../protocol.js" */
/** @import { Cast } from "./caster.js" */
/** @import { Sources, Uniforms } from "./program.js" */

/** @typedef {{camera: Camera, colors: WebGLTexture, depths: WebGLTexture, isHitMap: boolean, hasPoints?: boolean}} Picture */

/**
 * @typedef {object} Finish How pictures are shown.
 * @property {number} width Of the canvas, in its own pixels.
 * @property {number} height
 * @property {number} pixelRatio Those to a CSS pixel.
 * @property {Vec3} background
 * @property {boolean} edl
 * @property {number} gain On the colours of a drawn picture.
 * @property {Sweep | undefined} sweep
 * @property {number} voxelSize The largest, or 0 if there are only meshes.
 */

const MOST_GAIN = 1.6;

/** Shows pictures on the canvas, with eye-dome lighting and what the sensor sees. */
export class Screen {
  #gl;
  #pictureProgram;
  #returnsProgram;
  #probeProgram;
  #meterProgram;
  #probeTarget;
  /** @type {{cast: Cast, picture: Picture} | undefined} */
  #hitMap;
  /** @type {SensorView | undefined} */
  #sensor;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Sources} sources
   */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#pictureProgram = new Program(gl, sources.picture);
    this.#returnsProgram = new Program(gl, sources.returns);
    this.#probeProgram = new Program(gl, sources.probe);
    this.#meterProgram = new Program(gl, sources.meter);
    this.#probeTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#probeTarget);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, createTexture(gl, "words", 1, 1), 0);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
  }

  /**
   * Returns a hit map as a picture, which lasts until another is asked for.
   * @type {(cast: Cast) => Picture}
   */
  pictureOf(cast) {
    if (this.#hitMap?.cast !== cast) {
      const { width, height, arrays } = cast.map;
      deleteAll(this.#gl, this.#hitMap?.picture ?? {});
      const colors = createTexture(this.#gl, "rgb", width, height, arrays.color);
      const depths = createTexture(this.#gl, "float", width, height, arrays.depth);
      const camera = resample(cast.subject.camera, cast.order.scale);
      this.#hitMap = { cast, picture: { camera, colors, depths, isHitMap: true } };
    }
    return this.#hitMap.picture;
  }

  /**
   * Shows top, blended by its opacity over what is under it.
   * @type {(top: Picture, opacity: number, under: Picture | undefined, finish: Finish) => void}
   */
  show(top, opacity, under, finish) {
    const gl = this.#gl;
    const { width, height } = finish;
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    this.#follow(finish.sweep);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    gl.bindVertexArray(null);
    if (under && opacity < 1) {
      this.#paint(under, 1, finish);
      gl.enable(gl.BLEND);
    }
    this.#paint(top, opacity, finish);
    gl.enable(gl.BLEND);
    this.#drawReturns(top, finish);
    gl.disable(gl.BLEND);
  }

  /**
   * Returns the point that a picture shows at or near u and v, which are shares of its sides.
   * @type {(picture: Picture, u: number, v: number) => Vec3 | undefined}
   */
  probe(picture, u, v) {
    const { camera } = picture;
    const depth = this.#readNumber(this.#probeProgram, { ...uniformsOf(picture), probed: [u, v] });
    return depth ? unproject(camera, u * camera.width, v * camera.height, depth) : undefined;
  }

  /**
   * Returns the gain that makes a drawn picture as bright as the hit map of its view, which the engine brightens indoors.
   * @type {(drawn: Picture, hitMap: Picture) => number}
   */
  gainBetween(drawn, hitMap) {
    /** @param {Picture} picture */
    const brightness = (picture) => this.#readNumber(this.#meterProgram, uniformsOf(picture));
    return clamp(Math.round((10 * brightness(hitMap)) / brightness(drawn)) / 10 || 1, 1, MOST_GAIN);
  }

  /** @type {(program: Program, uniforms: Uniforms) => number} */
  #readNumber(program, uniforms) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#probeTarget);
    gl.viewport(0, 0, 1, 1);
    gl.bindVertexArray(null);
    program.use(uniforms);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    const texel = new Uint32Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, texel);
    return new Float32Array(texel.buffer)[0] ?? 0;
  }

  /** @param {Sweep | undefined} sweep */
  #follow(sweep) {
    if (this.#sensor?.sweep === sweep) return;
    this.#sensor?.close();
    this.#sensor = sweep?.sensor ? new SensorView(this.#gl, sweep, sweep.sensor) : undefined;
  }

  /** @type {(picture: Picture, opacity: number, finish: Finish) => void} */
  #paint(picture, opacity, { background, edl, gain, pixelRatio, voxelSize }) {
    const sensor = this.#sensor;
    this.#pictureProgram.use({
      ...uniformsOf(picture),
      ...(sensor
        ? { ...sensor.uniforms, reach: sensor.reach, sensorPosition: sub(sensor.position, picture.camera.eye) }
        : { sensorIsLidar: false, sensorIsFlat: false, reach: picture.depths }),
      hasPoints: Boolean(picture.hasPoints),
      hasSensor: Boolean(sensor),
      eyeDome: edl && !picture.isHitMap,
      gain: picture.isHitMap ? 1 : gain,
      opacity,
      background,
      pixelRatio,
      voxelSize,
    });
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
  }

  /** @type {(picture: Picture, finish: Finish) => void} */
  #drawReturns(picture, { pixelRatio, voxelSize }) {
    if (!this.#sensor) return;
    const { position, returns, count, uniforms } = this.#sensor;
    const sensorPosition = sub(position, picture.camera.eye);
    this.#returnsProgram.use({
      ...uniformsOf(picture),
      dotGap: uniforms.dotGap,
      sensorPosition,
      pixelRatio,
      voxelSize,
    });
    this.#gl.bindVertexArray(returns);
    this.#gl.drawArrays(this.#gl.POINTS, 0, count);
  }
}

/** @param {Picture} picture */
const uniformsOf = ({ camera, colors, depths, isHitMap }) => ({ ...lensUniforms(camera), colors, depths, isHitMap });
