import { farthestAlong } from "./box.js";
import { depthOf, footprint } from "./camera.js";
import { createAttribute, createBuffer, createTexture, createVertexArray, deleteAll } from "./gl.js";
import { lensUniforms } from "./lens.js";
import { PointNode } from "./node.js";
import { vertexNormals } from "./normals.js";
import { Program } from "./program.js";
import { Splats } from "./splats.js";
import { ROW } from "./tile.js";
import { sub } from "./vec.js";

/** @import { Box, Camera, Mesh, Scene } from "../protocol.js" */
/** @import { Sources, Uniforms } from "./program.js" */
/** @import { Plan } from "./model.js" */
/** @import { Picture } from "./screen.js" */
/** @import { Part } from "./selection.js" */
/** @import { DrawnPoint } from "./splats.js" */
/** @import { Tile } from "./tile.js" */

/** @typedef {{u: number, v: number, point: DrawnPoint | undefined}} Spot A place in shares of the picture's sides. */

/** Cells up to this wide, in pixels, are drawn as one point each, which costs a fraction of three faces. */
const SPRITE_PIXELS = 16;
/** Cubes in a draw call. Instancing is several times slower in software. */
const BATCH = 8000;
/** The three faces around corner 0 of a cube whose corners are numbered zyx in binary. */
const FACES = [0, 1, 3, 0, 3, 2, 0, 2, 6, 0, 6, 4, 0, 4, 5, 0, 5, 1];
/** @type {Box} */
const EVERYWHERE = { min: [-1e30, -1e30, -1e30], max: [1e30, 1e30, 1e30] };

/** @type {(part: Part<Tile>, camera: Camera) => boolean} */
function looksSmall({ block, box }, camera) {
  const nearest = farthestAlong(box, sub(camera.eye, camera.target));
  return block.cellSize < SPRITE_PIXELS * footprint(camera, depthOf(camera, nearest));
}

/** Draws points, voxels and meshes into a picture with depth. Only offsets from the eye are rounded to float32. */
export class Raster {
  /** @type {Picture | undefined} */
  picture;
  #gl;
  #voxelProgram;
  #meshProgram;
  #framebuffer;
  #cubes;
  #splats;
  /** @type {Map<Tile, WebGLTexture>} */
  #textures = new Map();
  /** @type {Map<Mesh, {array: WebGLVertexArrayObject}>} */
  #meshes = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Sources} sources
   */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#voxelProgram = new Program(gl, sources.voxels);
    this.#meshProgram = new Program(gl, sources.mesh);
    this.#splats = new Splats(gl, sources);
    this.#framebuffer = gl.createFramebuffer();
    this.#cubes = createVertexArray(gl);
    const corners = new Uint16Array(BATCH * FACES.length);
    for (let i = 0; i < corners.length; i++)
      corners[i] = 8 * Math.floor(i / FACES.length) + (FACES[i % FACES.length] ?? 0);
    createBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, corners);
  }

  /** @param {Tile | PointNode | Mesh} dropped */
  release(dropped) {
    if (dropped instanceof PointNode) {
      this.#splats.release(dropped);
    } else if ("words" in dropped) {
      this.#gl.deleteTexture(this.#textures.get(dropped) ?? null);
      this.#textures.delete(dropped);
    } else {
      deleteAll(this.#gl, this.#meshes.get(dropped) ?? {});
      this.#meshes.delete(dropped);
    }
  }

  /** @type {(plan: Plan, camera: Camera, clip: Box | null, scene: Scene) => void} */
  draw({ voxels, points, meshes }, camera, clip, { sun, up }) {
    const gl = this.#gl;
    this.#bindPicture(camera, points.count > 0);
    const { min, max } = clip ?? EVERYWHERE;
    const uniforms = {
      ...lensUniforms(camera),
      isHitMap: false,
      sun,
      up,
      clipMin: sub(min, camera.eye),
      clipMax: sub(max, camera.eye),
    };
    gl.enable(gl.DEPTH_TEST);
    for (const sprites of [false, true]) {
      this.#drawVoxels(
        voxels.parts.filter((part) => looksSmall(part, camera) === sprites),
        sprites,
        camera,
        uniforms,
      );
    }
    for (const mesh of meshes) this.#drawMesh(mesh, camera, uniforms);
    this.#splats.draw({ parts: points.parts, camera, clip, uniforms });
    gl.disable(gl.DEPTH_TEST);
  }

  /**
   * Returns the nearest place within reach where the picture shows something, and the point if it is one.
   * @type {(u: number, v: number, reach: number) => Spot | undefined} All three are shares of the width or height.
   */
  spotNear(u, v, reach) {
    if (!this.picture) return undefined;
    const gl = this.#gl;
    const { width, height } = this.picture.camera;
    const radius = Math.ceil(reach * width);
    const side = 2 * radius + 1;
    const [left, bottom] = [Math.floor(u * width) - radius, height - 1 - Math.floor(v * height) - radius];
    const pixels = new Uint8Array(4 * side * side);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    gl.readPixels(left, bottom, side, side, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    const [nearest] = Array.from({ length: side * side }, (_, i) => {
      const [x, y] = [i % side, Math.floor(i / side)];
      return { column: left + x, row: bottom + y, alpha: pixels[4 * i + 3], away: Math.hypot(x - radius, y - radius) };
    })
      .filter(({ alpha, away }) => alpha && away <= radius)
      .sort((a, b) => a.away - b.away);
    if (!nearest) return undefined;
    const { column, row, alpha, away } = nearest;
    const point = alpha === 255 ? undefined : this.#splats.pointAt(column, row);
    return away === 0 ? { u, v, point } : { u: (column + 0.5) / width, v: 1 - (row + 0.5) / height, point };
  }

  /** @type {(camera: Camera, hasPoints: boolean) => void} */
  #bindPicture(camera, hasPoints) {
    const gl = this.#gl;
    const { width, height } = camera;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
    if (this.picture?.camera.width === width && this.picture.camera.height === height) {
      this.picture = { ...this.picture, camera, hasPoints };
    } else {
      deleteAll(gl, this.picture ?? {});
      const colors = createTexture(gl, "color", width, height);
      const depths = createTexture(gl, "depth", width, height);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, colors, 0);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
      this.picture = { camera, colors, depths, isHitMap: false, hasPoints };
    }
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** @type {(parts: Part<Tile>[], sprites: boolean, camera: Camera, uniforms: Uniforms) => void} */
  #drawVoxels(parts, sprites, camera, uniforms) {
    if (parts.length === 0) return;
    const gl = this.#gl;
    const program = this.#voxelProgram;
    program.use({ ...uniforms, sprites });
    gl.bindVertexArray(this.#cubes);
    for (const { block: tile, first, count } of parts) {
      program.set({ cells: this.#texture(tile), corner: sub(tile.corner, camera.eye), cellSize: tile.cellSize });
      for (let done = 0; done < count; done += BATCH) {
        const batch = Math.min(BATCH, count - done);
        program.set({ first: first + done });
        if (sprites) gl.drawArrays(gl.POINTS, 0, batch);
        else gl.drawElements(gl.TRIANGLES, batch * FACES.length, gl.UNSIGNED_SHORT, 0);
      }
    }
  }

  /** @param {Tile} tile */
  #texture(tile) {
    const texture =
      this.#textures.get(tile) ?? createTexture(this.#gl, "words", ROW, tile.words.length / 2 / ROW, tile.words);
    this.#textures.set(tile, texture);
    return texture;
  }

  /** @type {(mesh: Mesh, camera: Camera, uniforms: Uniforms) => void} */
  #drawMesh(mesh, camera, uniforms) {
    const gl = this.#gl;
    const { position, color, triangle } = mesh.arrays;
    const uploaded = this.#meshes.get(mesh) ?? {
      array: createVertexArray(gl),
      positions: createAttribute(gl, 0, position),
      colors: createAttribute(gl, 1, color),
      normals: createAttribute(gl, 2, vertexNormals(mesh.arrays)),
      triangles: createBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, triangle),
    };
    this.#meshes.set(mesh, uploaded);
    gl.bindVertexArray(uploaded.array);
    this.#meshProgram.use({ ...uniforms, origin: sub(mesh.origin, camera.eye) });
    gl.drawElements(gl.TRIANGLES, triangle.length, gl.UNSIGNED_INT, 0);
  }
}
