/**
 * Makes a texture. Only colours are filtered.
 * @param {WebGL2RenderingContext} gl
 * @param {"color" | "rgb" | "float" | "words" | "depth"} kind
 * @param {number} width
 * @param {number} height
 * @param {ArrayBufferView | null} data
 */
export function createTexture(gl, kind, width, height, data = null) {
  const { storage, format, type } = {
    color: { storage: gl.RGBA8, format: gl.RGBA, type: gl.UNSIGNED_BYTE },
    rgb: { storage: gl.RGB8, format: gl.RGB, type: gl.UNSIGNED_BYTE },
    float: { storage: gl.R32F, format: gl.RED, type: gl.FLOAT },
    words: { storage: gl.RG32UI, format: gl.RG_INTEGER, type: gl.UNSIGNED_INT },
    depth: { storage: gl.DEPTH_COMPONENT32F, format: gl.DEPTH_COMPONENT, type: gl.FLOAT },
  }[kind];
  const texture = gl.createTexture();
  // No program uses this unit, so one in use keeps its textures.
  gl.activeTexture(gl.TEXTURE7);
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  gl.texImage2D(gl.TEXTURE_2D, 0, storage, width, height, 0, format, type, data);
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) {
    gl.texParameteri(gl.TEXTURE_2D, filter, type === gl.UNSIGNED_BYTE ? gl.LINEAR : gl.NEAREST);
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
 * Feeds an attribute of the bound vertex array: floats are vectors, and bytes are colours.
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
