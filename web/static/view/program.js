/** @typedef {Record<string, number | boolean | number[] | WebGLTexture>} Uniforms */
/** @typedef {{program: WebGLProgram, setters: Map<string, (value: never) => void>}} Variant */

/** The vertex and fragment shader of each program. */
const PROGRAMS = {
  voxels: ["voxel.vert", "voxel.frag"],
  points: ["point.vert", "point.frag"],
  mesh: ["mesh.vert", "mesh.frag"],
  picture: ["screen.vert", "picture.frag"],
  meter: ["screen.vert", "meter.frag"],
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

/** A pair of shaders. Boolean settings are compiled in, since software WebGL pays for both sides of a branch. */
export class Program {
  #gl;
  #sources;
  /** @type {Map<string, Variant>} By the definitions of the booleans. */
  #variants = new Map();
  /** @type {Variant | undefined} */
  #current;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string[]} sources Of the vertex and the fragment shader.
   */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#sources = sources;
  }

  /** @param {Uniforms} uniforms */
  use(uniforms) {
    const switches = Object.entries(uniforms).filter(([, value]) => typeof value === "boolean");
    const definitions = switches.map(([name, value]) => `const bool ${name} = ${value};\n`).join("");
    const sources = this.#sources.map((source) => `#version 300 es\n${definitions}${source}`);
    this.#current = this.#variants.get(definitions) ?? compile(this.#gl, sources);
    this.#variants.set(definitions, this.#current);
    this.#gl.useProgram(this.#current.program);
    this.set(uniforms);
  }

  /** @param {Uniforms} uniforms Those that the shaders do not use are passed over. */
  set(uniforms) {
    for (const [name, value] of Object.entries(uniforms))
      this.#current?.setters.get(name)?.(/** @type {never} */ (value));
  }
}

/** @type {(gl: WebGL2RenderingContext, sources: string[]) => Variant} */
function compile(gl, sources) {
  const program = link(gl, sources);
  const setters = new Map();
  let units = 0;
  for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); i++) {
    const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, i));
    const place = gl.getUniformLocation(program, name);
    setters.set(name, valueSetter(gl, type, place) ?? textureSetter(gl, units++, place));
  }
  return { program, setters };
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
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    const log = shaders.map((shader) => gl.getShaderInfoLog(shader)).join("") || gl.getProgramInfoLog(program);
    throw new Error(`The graphics driver refused a shader: ${log}`);
  }
  return program;
}

/** @type {(gl: WebGL2RenderingContext, type: number, place: WebGLUniformLocation | null) => ((value: never) => void) | undefined} */
function valueSetter(gl, type, place) {
  switch (type) {
    case gl.INT:
      return (value) => gl.uniform1i(place, value);
    case gl.INT_VEC3:
      return (value) => gl.uniform3iv(place, value);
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
