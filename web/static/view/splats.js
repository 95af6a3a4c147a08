import { corners, nearestTo } from "./box.js";
import { axes, project } from "./camera.js";
import { TABLE_ROW, tabulateGaps } from "./gaps.js";
import { createBuffer, createTexture, createVertexArray } from "./gl.js";
import { STEPS } from "./node.js";
import { Program } from "./program.js";
import { add, clamp, dot, scale, sub } from "./vec.js";

/** @import { Box, Camera, Vec3 } from "../protocol.js" */
/** @import { PointNode } from "./node.js" */
/** @import { Sources, Uniforms } from "./program.js" */
/** @import { Part } from "./selection.js" */

/** @typedef {{parts: Part<PointNode>[], camera: Camera, clip: Box | null, uniforms: Uniforms}} Drawing */
/** @typedef {{position: Vec3, error: number}} DrawnPoint The real point is within error of the position. */

/** How far float32 may have moved a point, in steps. */
const ROUNDING = STEPS * 2 ** -23;
/** No point is wider than this share of the picture's diagonal, so that up close they come apart. */
const WIDEST = 1 / 40;

/**
 * Returns the uniforms that place a node. Its points are measured from a step near what is looked at, and that from
 * the eye in float64, so they keep still at any distance from the origin or from their corner.
 * @type {(node: PointNode, camera: Camera, clip: Box | null) => Uniforms}
 */
function placing({ corner, size, step }, camera, clip) {
  /** @type {(point: Vec3, slack?: number) => Vec3} */
  const inSteps = (point, slack = 0) =>
    /** @type {Vec3} */ (sub(point, corner).map((x) => clamp(Math.round(x / step + slack), -4 * STEPS, 4 * STEPS)));
  const cube = { min: corner, max: add(corner, [size, size, size]) };
  const anchor = inSteps(nearestTo(cube, camera.pixel_size ? camera.target : camera.eye));
  const offset = add(sub(corner, camera.eye), scale(anchor, step));
  const { right, down, forward } = axes(camera);
  return {
    anchor,
    anchorSeen: [right, down, forward].map((axis) => dot(axis, offset)),
    stepSize: step,
    firstKept: inSteps(clip?.min ?? [-Infinity, -Infinity, -Infinity], -ROUNDING),
    lastKept: inSteps(clip?.max ?? [Infinity, Infinity, Infinity], ROUNDING),
  };
}

/** Draws points as discs that close the surface they lie on, and tells which one a pixel shows. */
export class Splats {
  #gl;
  #program;
  #array;
  #pixel;
  /** @type {Map<PointNode, WebGLBuffer>} */
  #buffers = new Map();
  /** @type {WebGLTexture | null} */
  #table = null;
  /** @type {Map<PointNode, number>} Each node's place in the table. */
  #numbers = new Map();
  /** @type {Drawing | undefined} */
  #last;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Sources} sources
   */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#program = new Program(gl, sources.points);
    this.#array = createVertexArray(gl);
    gl.enableVertexAttribArray(0);
    this.#pixel = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#pixel);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, createTexture(gl, "color", 1, 1), 0);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, createTexture(gl, "depth", 1, 1), 0);
  }

  /** @param {PointNode} node */
  release(node) {
    this.#gl.deleteBuffer(this.#buffers.get(node) ?? null);
    this.#buffers.delete(node);
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    const gl = this.#gl;
    const { numbers, table } = tabulateGaps(drawing.parts);
    gl.deleteTexture(this.#table);
    this.#table = createTexture(gl, "words", TABLE_ROW, table.length / 2 / TABLE_ROW, table);
    this.#numbers = numbers;
    this.#last = drawing;
    for (const node of numbers.keys()) {
      if (!this.#buffers.has(node)) this.#buffers.set(node, createBuffer(gl, gl.ARRAY_BUFFER, node.words));
    }
    this.#drawParts(drawing, false);
  }

  /**
   * Returns the point that the last drawing has in a pixel, counted from the bottom left, by drawing that pixel again.
   * @type {(column: number, row: number) => DrawnPoint | undefined}
   */
  pointAt(column, row) {
    if (!this.#last) return undefined;
    const gl = this.#gl;
    const { camera } = this.#last;
    const parts = this.#last.parts.filter(
      (part) => this.#buffers.has(part.block) && mayCover(part, camera, column, camera.height - row),
    );
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#pixel);
    gl.viewport(-column, -row, camera.width, camera.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    this.#drawParts({ ...this.#last, parts }, true);
    gl.disable(gl.DEPTH_TEST);
    const bytes = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    let number = new DataView(bytes.buffer).getUint32(0, true) - 1;
    for (const { block, first, count } of parts) {
      if (number >= 0 && number < count) {
        const [x = 0, y = 0, z = 0] = block.words.subarray(4 * (first + number));
        return { position: add(block.corner, scale([x, y, z], block.step)), error: 2 * ROUNDING * block.step };
      }
      number -= count;
    }
    return undefined;
  }

  /** @type {(drawing: Drawing, numbered: boolean) => void} */
  #drawParts({ parts, camera, clip, uniforms }, numbered) {
    if (parts.length === 0 || !this.#table) return;
    const gl = this.#gl;
    this.#program.use({ ...uniforms, numbered, gaps: this.#table, widest: widestIn(camera) });
    gl.bindVertexArray(this.#array);
    /** @type {PointNode | undefined} */
    let bound;
    let drawn = 0;
    for (const { block, first, count } of parts) {
      if (count === 0) continue;
      if (block !== bound) {
        bound = block;
        gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers.get(block) ?? null);
        gl.vertexAttribIPointer(0, 4, gl.INT, 0, 0);
        this.#program.set({ ...placing(block, camera, clip), node: this.#numbers.get(block) ?? 0 });
      }
      if (numbered) this.#program.set({ firstNumber: 1 + drawn - first });
      gl.drawArrays(gl.POINTS, first, count);
      drawn += count;
    }
  }
}

/** @param {Camera} camera */
const widestIn = ({ width, height }) => WIDEST * Math.hypot(width, height);

/** @type {(part: Part<PointNode>, camera: Camera, x: number, y: number) => boolean} */
function mayCover({ box }, camera, x, y) {
  const places = corners(box).map((corner) => project(camera, corner));
  const reach = widestIn(camera);
  return [x, y].every(
    (at, axis) =>
      places.some((place) => !place) ||
      (places.some((place) => (place?.[axis] ?? 0) < at + reach) &&
        places.some((place) => (place?.[axis] ?? 0) > at - reach)),
  );
}
