/** @typedef {Record<string, number | boolean | number[] | WebGLTexture>} Uniforms */

/** The vertex and fragment shader of each program. */
const PROGRAMS = {
  voxels: ["voxel.vert", "voxel.frag"],
  mesh: ["mesh.vert", "mesh.frag"],
  picture: ["screen.vert", "picture.frag"],
  probe: ["screen.vert", "probe.frag"],
  returns: ["returns.vert", "returns.frag"],
};

/** @typedef {Record<keyof typeof PROGRAMS, string[]>} Sources */

/** Fetches the shaders of every program. Each begins with common.glsl. */
export async function loadSources() {
  /** @param {string} name */
  const read = async (name) => (await fetch(new URL(`shaders/${name}`, import.meta.url))).text();
  const common = read("common.glsl");
  /** @param {string} name */
  const shader = async (name) => (await Promise.all([common, read(name)])).join("");
  const programs = Object.entries(PROGRAMS).map(async ([name, files]) => [name, await Promise.all(files.map(shader))]);
  return /** @type {Sources} */ (Object.fromEntries(await Promise.all(programs)));
}

/** A pair of shaders, and the setters of their uniforms. */
export class Program {
  #gl;
  #program;
  /** @type {Map<string, (value: never) => void>} */
  #setters = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string[]} sources Of the vertex and the fragment shader.
   */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#program = link(gl, sources);
    let units = 0;
    for (let i = 0; i < gl.getProgramParameter(this.#program, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.#program, i));
      const place = gl.getUniformLocation(this.#program, name);
      this.#setters.set(name, valueSetter(gl, type, place) ?? textureSetter(gl, units++, place));
    }
  }

  /** @param {Uniforms} uniforms */
  use(uniforms) {
    this.#gl.useProgram(this.#program);
    this.set(uniforms);
  }

  /** @param {Uniforms} uniforms Those that the shaders do not use are passed over. */
  set(uniforms) {
    for (const [name, value] of Object.entries(uniforms)) this.#setters.get(name)?.(/** @type {never} */ (value));
  }
}

/** @type {(gl: WebGL2RenderingContext, sources: string[]) => WebGLProgram} */
function link(gl, sources) {
  const program = gl.createProgram();
  const shaders = sources.map((source, i) => {
    const shader = /** @type {WebGLShader} */ (gl.createShader(i === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const log = shaders.map((shader) => gl.getShaderInfoLog(shader)).join("") || gl.getProgramInfoLog(program);
    throw new Error(`The graphics driver refused a shader: ${log}`);
  }
  return program;
}

/** @type {(gl: WebGL2RenderingContext, type: number, place: WebGLUniformLocation | null) => ((value: never) => void) | undefined} */
function valueSetter(gl, type, place) {
  switch (type) {
    case gl.BOOL:
    case gl.INT:
      return (value) => gl.uniform1i(place, value);
    case gl.FLOAT:
      return (value) => gl.uniform1f(place, value);
    case gl.FLOAT_VEC2:
      return (value) => gl.uniform2fv(place, value);
    case gl.FLOAT_VEC3:
      return (value) => gl.uniform3fv(place, value);
    case gl.FLOAT_MAT3:
      return (rows) => gl.uniformMatrix3fv(place, true, rows);
    default:
      return undefined;
  }
}

/** @type {(gl: WebGL2RenderingContext, unit: number, place: WebGLUniformLocation | null) => (texture: WebGLTexture) => void} */
const textureSetter = (gl, unit, place) => (texture) => {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.uniform1i(place, unit);
};

/**
 * Makes a texture. Only colours are filtered.
 * @param {WebGL2RenderingContext} gl
 * @param {"color" | "float" | "words" | "depth"} kind
 * @param {number} width
 * @param {number} height
 * @param {ArrayBufferView | null} data
 */
export function createTexture(gl, kind, width, height, data = null) {
  const { storage, format, type } = {
    color: { storage: gl.RGBA8, format: gl.RGBA, type: gl.UNSIGNED_BYTE },
    float: { storage: gl.R32F, format: gl.RED, type: gl.FLOAT },
    words: { storage: gl.RG32UI, format: gl.RG_INTEGER, type: gl.UNSIGNED_INT },
    depth: { storage: gl.DEPTH_COMPONENT32F, format: gl.DEPTH_COMPONENT, type: gl.FLOAT },
  }[kind];
  const texture = gl.createTexture();
  // No program uses this unit, so one in use keeps its textures.
  gl.activeTexture(gl.TEXTURE7);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, storage, width, height, 0, format, type, data);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) {
    gl.texParameteri(gl.TEXTURE_2D, filter, kind === "color" ? gl.LINEAR : gl.NEAREST);
  }
  for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
  return texture;
}

/**
 * Makes and binds a buffer.
 * @type {(gl: WebGL2RenderingContext, target: number, data: ArrayBufferView) => WebGLBuffer}
 */
export function createBuffer(gl, target, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return buffer;
}

/**
 * Makes and binds a vertex array.
 * @param {WebGL2RenderingContext} gl
 */
export function createVertexArray(gl) {
  const array = gl.createVertexArray();
  gl.bindVertexArray(array);
  return array;
}

/**
 * Feeds an attribute of the bound vertex array: floats are positions, and bytes are colours.
 * @type {(gl: WebGL2RenderingContext, location: number, data: Float32Array | Uint8ClampedArray) => WebGLBuffer}
 */
export function createAttribute(gl, location, data) {
  const buffer = createBuffer(gl, gl.ARRAY_BUFFER, data);
  gl.enableVertexAttribArray(location);
  if (data instanceof Float32Array) gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
  else gl.vertexAttribPointer(location, 4, gl.UNSIGNED_BYTE, true, 0, 0);
  return buffer;
}

/** @type {(gl: WebGL2RenderingContext, objects: object) => void} */
export function deleteAll(gl, objects) {
  for (const object of Object.values(objects)) {
    if (object instanceof WebGLTexture) gl.deleteTexture(object);
    else if (object instanceof WebGLBuffer) gl.deleteBuffer(object);
    else if (object instanceof WebGLVertexArrayObject) gl.deleteVertexArray(object);
  }
}

/** @param {WebGL2RenderingContext} gl */
export function isSoftware(gl) {
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  return /swiftshader|llvmpipe|software|basic render/i.test(
    gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
  );
}

/**
 * Resolves when the graphics card has done all that it was asked to.
 * @param {WebGL2RenderingContext} gl
 */
export async function finished(gl) {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (!fence) return;
  gl.flush();
  do {
    await new Promise((resolve) => setTimeout(resolve, 2));
  } while (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED);
  gl.deleteSync(fence);
}
