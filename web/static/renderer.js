import { axes, distance, focalLength } from "./camera.js";
import { activate, createTexture, finished, loadProgram } from "./gl.js";
import { scale, sub } from "./vec.js";

/** @import { Camera } from "./camera.js" */
/** @import { Grid, Lighting } from "./protocol.js" */

/**
 * One level of a grid, on the graphics card.
 * @typedef {object} Level
 * @property {import("./vec.js").Vec3} origin
 * @property {number} cellSize
 * @property {number} count
 * @property {WebGLTexture} cells
 * @property {WebGLTexture} colors
 */

/** Voxels in a row of a texture: the widest that every WebGL2 has. */
const ROW = 2048;
/** Voxels in an instance. Drawing one an instance is several times slower. */
const BATCH = 1024;
/** The three faces around corner 0 of a cube whose corners are numbered zyx in binary. */
const FACES = [0, 1, 3, 0, 3, 2, 0, 2, 6, 0, 6, 4, 0, 4, 5, 0, 5, 1];
/** The near plane, as a share of the distance to the target. */
const NEAR = 0.002;

/** Draws voxel grids with WebGL2. */
export class Renderer {
  #gl;
  #voxelProgram;
  #reliefProgram;
  /** @type {{width: number, height: number, surfaces: WebGLTexture, depth: WebGLTexture} | undefined} */
  #targets;
  #framebuffer;

  /** @param {HTMLCanvasElement} canvas */
  static async create(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl) throw new Error("This browser offers no WebGL2. Turn on its graphics acceleration, or use another.");
    return new Renderer(gl, await loadProgram(gl, "voxel"), await loadProgram(gl, "relief"));
  }

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {WebGLProgram} voxelProgram
   * @param {WebGLProgram} reliefProgram
   */
  constructor(gl, voxelProgram, reliefProgram) {
    this.#gl = gl;
    this.#voxelProgram = voxelProgram;
    this.#reliefProgram = reliefProgram;
    this.#framebuffer = gl.createFramebuffer();
    const corners = Array.from({ length: BATCH }, (_, voxel) => FACES.map((corner) => 8 * voxel + corner));
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(corners.flat()), gl.STATIC_DRAW);
    gl.enable(gl.DEPTH_TEST);
  }

  /** @type {(grid: Grid) => Level} */
  upload({ origin, size, level, arrays }) {
    const gl = this.#gl;
    const count = arrays.index.length / 3;
    const fullRows = Math.floor(count / ROW);
    /** @type {(storage: number, format: number, type: number, data: ArrayBufferView, channels: number) => WebGLTexture} */
    const fill = (storage, format, type, data, channels) => {
      const texture = createTexture(gl, storage, ROW, fullRows + 1);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ROW, fullRows, format, type, data, 0);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, fullRows, count % ROW, 1, format, type, data, fullRows * ROW * channels);
      return texture;
    };
    const cells = fill(gl.RGB32I, gl.RGB_INTEGER, gl.INT, arrays.index, 3);
    const colors = fill(gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, arrays.color, 4);
    return { origin, cellSize: size * 2 ** level, count, cells, colors };
  }

  /** @param {Level} level */
  release(level) {
    this.#gl.deleteTexture(level.cells);
    this.#gl.deleteTexture(level.colors);
  }

  /**
   * Resolves when the picture is complete.
   * @type {(level: Level, camera: Camera, lighting: Lighting) => Promise<void>}
   */
  draw(level, camera, lighting) {
    const surfaces = this.#bindTargets(camera);
    this.#drawVoxels(level, camera, lighting);
    this.#drawRelief(surfaces, camera, lighting);
    return finished(this.#gl);
  }

  /** @param {Camera} camera */
  #bindTargets({ width, height }) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    if (this.#targets?.width !== width || this.#targets.height !== height) {
      gl.deleteTexture(this.#targets?.surfaces ?? null);
      gl.deleteTexture(this.#targets?.depth ?? null);
      const surfaces = createTexture(gl, gl.RG32UI, width, height);
      const depth = createTexture(gl, gl.DEPTH_COMPONENT24, width, height);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, surfaces, 0);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depth, 0);
      this.#targets = { width, height, surfaces, depth };
      Object.assign(gl.canvas, { width, height });
      gl.viewport(0, 0, width, height);
    }
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    return this.#targets.surfaces;
  }

  /** @type {(level: Level, camera: Camera, lighting: Lighting) => void} */
  #drawVoxels(level, camera, lighting) {
    const gl = this.#gl;
    const uniform = activate(gl, this.#voxelProgram);
    const { right, down, forward } = axes(camera);
    const focal = focalLength(camera);
    const rows = [scale(right, (2 * focal) / camera.width), scale(down, (-2 * focal) / camera.height), forward];
    const eye = scale(sub(camera.eye, level.origin), 1 / level.cellSize);
    /** @type {(cells: number) => number} */
    const whole = (cells) => Math.min(Math.max(Math.floor(cells), -(2 ** 30)), 2 ** 30);
    const eyeFraction = eye.map((cells) => cells - whole(cells));
    gl.uniformMatrix3fv(uniform("projection"), true, rows.flat());
    gl.uniform3iv(uniform("eyeCell"), eye.map(whole));
    gl.uniform3fv(uniform("eyeFraction"), eyeFraction);
    gl.uniform1f(uniform("near"), (NEAR * distance(camera)) / level.cellSize);
    gl.uniform1i(uniform("batch"), BATCH);
    gl.uniform1i(uniform("count"), level.count);
    gl.uniform1f(uniform("ambient"), lighting.ambient);
    gl.uniform3fv(uniform("sun"), lighting.sun);
    this.#bindTexture(uniform("cells"), 0, level.cells);
    this.#bindTexture(uniform("colors"), 1, level.colors);
    gl.drawElementsInstanced(gl.TRIANGLES, BATCH * FACES.length, gl.UNSIGNED_SHORT, 0, Math.ceil(level.count / BATCH));
  }

  /** @type {(surfaces: WebGLTexture, camera: Camera, lighting: Lighting) => void} */
  #drawRelief(surfaces, camera, lighting) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    const uniform = activate(gl, this.#reliefProgram);
    gl.uniform3fv(uniform("background"), lighting.background);
    gl.uniform3fv(uniform("creaseRadii"), lighting.crease_radii);
    gl.uniform1f(uniform("creaseStrength"), lighting.crease_strength);
    gl.uniform1f(uniform("focal"), focalLength(camera));
    this.#bindTexture(uniform("surfaces"), 0, surfaces);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /** @type {(sampler: WebGLUniformLocation | null, unit: number, texture: WebGLTexture) => void} */
  #bindTexture(sampler, unit, texture) {
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.uniform1i(sampler, unit);
  }
}
