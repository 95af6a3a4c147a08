/**
 * Builds the program of shaders/NAME.vert and shaders/NAME.frag.
 * @param {WebGL2RenderingContext} gl
 * @param {string} name
 */
export async function loadProgram(gl, name) {
  const program = gl.createProgram();
  for (const [extension, kind] of Object.entries({ vert: gl.VERTEX_SHADER, frag: gl.FRAGMENT_SHADER })) {
    const source = await (await fetch(`shaders/${name}.${extension}`)).text();
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`The graphics driver refused the ${name} shader: ${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

/**
 * Makes program current, and returns the function that finds its uniforms.
 * @type {(gl: WebGL2RenderingContext, program: WebGLProgram) => (name: string) => WebGLUniformLocation | null}
 */
export function activate(gl, program) {
  gl.useProgram(program);
  return (name) => gl.getUniformLocation(program, name);
}

/**
 * Makes and binds a texture that is read texel by texel.
 * @type {(gl: WebGL2RenderingContext, format: number, width: number, height: number) => WebGLTexture}
 */
export function createTexture(gl, format, width, height) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  return texture;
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
