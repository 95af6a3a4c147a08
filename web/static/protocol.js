// The messages of docs/reference/protocol.md.

/** @typedef {[number, number, number]} Vec3 */
/** @typedef {{min: Vec3, max: Vec3}} Box */
/** @typedef {{initial: number, min: number, max: number}} Sizes */
/** @typedef {[low: number, high: number]} Range */
/** @typedef {"shaded" | "depth" | "normal" | "id"} Mode */
/** @typedef {"points" | "voxels" | "auto" | "engine"} Picture Auto is voxels, and the hit map once the camera rests. */
/** @typedef {"draft" | "fine" | "final"} Quality */
/** @typedef {Uint8ClampedArray<ArrayBuffer>} Bytes */

/** @typedef {{eye: Vec3, target: Vec3, up: Vec3, fov: number}} Pose The field of view is horizontal, in degrees. */
/** @typedef {Pose & {width: number, height: number, pixel_size?: number}} Camera Orthographic with a pixel size. */

/** @typedef {{kind: "lidar", model: string, position: Vec3, yaw: number, tilt?: number, range?: number} | {kind: "camera", camera: Camera}} Sensor */
/** @typedef {{camera: Camera, mode: Mode, picture?: Picture}} Presenter */
/** @typedef {{id: string, name: string, backend?: string, type?: string, driver?: string, unusable?: string}} Device */

/**
 * @typedef {object} Layer
 * @property {number} id
 * @property {string} name
 * @property {"loading" | "ready" | "failed"} state
 * @property {number} progress
 * @property {string} error
 * @property {"cloud" | "mesh" | "grid"} kind
 * @property {boolean} visible
 * @property {number} points
 * @property {number} triangles
 * @property {number} voxels
 * @property {number} size
 * @property {Box} bounds
 * @property {string[]} attributes
 * @property {"tiles" | "mesh"} drawn_as
 * @property {{revision: number, corner: Vec3, size: number, spacing: number} | null} nodes
 * @property {boolean} sampled
 * @property {number | null} indexing
 * @property {string} key The same when the same file is opened again.
 * @property {string} label Its name, told apart from others of that name.
 * @property {number} revision
 * @property {Sizes} sizes
 * @property {string} color
 * @property {string[]} colorings
 * @property {Range | null} range
 * @property {Legend | null} legend
 * @property {Vec3} up
 * @property {Box} bulk
 * @property {Camera} home
 * @property {[string, string, string]} units
 * @property {number} height_scale
 * @property {Filter | null} filter
 * @property {string[]} notes
 * @property {{operation: string, stage: string, summary: string, file: string, formats: string[]} | null} made
 * @property {string} shader
 * @property {boolean} live Whether its data comes frame by frame, and its nodes all at once.
 * @property {Timeline | null} timeline
 */

/**
 * @typedef {object} Timeline Frames count from 0.
 * @property {number} frames
 * @property {number} frame The one on show.
 * @property {string} name
 * @property {Vec3 | null} sensor
 * @property {number} sought The one that was asked for until it shows, and otherwise the same.
 * @property {boolean} playing
 * @property {number} fps
 * @property {number} speed
 */

/**
 * @typedef {object} Legend A ramp from min to max, or classes.
 * @property {string} title
 * @property {number} [min]
 * @property {number} [max]
 * @property {number} [low] The least value in the data.
 * @property {number} [high] The greatest.
 * @property {string[]} [ramp]
 * @property {{value: number, name: string, color: string}[]} [classes]
 */

/**
 * @typedef {Record<"request_bytes" | "requests_per_second" | "upload_bytes" | "image_side" | "image_pixels"
 *   | "sensor_pixels" | "clients" | "layers" | "tiles" | "preview_voxels", number>} Limits
 */

/**
 * @typedef {object} Scene
 * @property {"presenter" | "guest"} role
 * @property {string} instance
 * @property {number} model
 * @property {boolean} busy
 * @property {Layer[]} layers
 * @property {number} size
 * @property {Sizes} sizes
 * @property {string} color
 * @property {string[]} colorings
 * @property {Legend | null} legend
 * @property {Vec3} up
 * @property {Box | null} clip
 * @property {Sensor | null} sensor
 * @property {string[]} lidars
 * @property {Box} bounds
 * @property {Camera} home
 * @property {Vec3} sun
 * @property {Vec3} background
 * @property {Device} device
 * @property {Device[]} devices
 * @property {{seconds: number, points: number, stages: {name: string, seconds: number}[]}} timings
 * @property {string} [guest_url]
 * @property {number} guests
 * @property {Limits} limits
 */

/**
 * @typedef {object} Tile
 * @property {number} model
 * @property {number} layer
 * @property {string} key
 * @property {number} level
 * @property {Vec3} corner
 * @property {number} cell_size
 * @property {number[]} children
 * @property {{cell: Bytes, color: Bytes}} arrays
 */

/**
 * @typedef {object} Node
 * @property {number} layer
 * @property {number} revision
 * @property {string} key
 * @property {Vec3} corner
 * @property {number} size
 * @property {number} spacing
 * @property {number[]} children
 * @property {{offset: Float32Array, color: Bytes}} arrays
 */

/**
 * @typedef {object} Mesh
 * @property {number} model
 * @property {number} layer
 * @property {Vec3} origin
 * @property {{position: Float32Array, color: Bytes, triangle: Uint32Array}} arrays
 */

/**
 * @typedef {object} HitMap
 * @property {number} model
 * @property {Mode} mode
 * @property {Quality} quality
 * @property {number} width
 * @property {number} height
 * @property {number} seconds
 * @property {number} rays
 * @property {number} near
 * @property {number} far
 * @property {string[]} [ramp] In depth mode, the colours from near to far.
 * @property {{color: Bytes, depth: Float32Array}} arrays
 */

/**
 * @typedef {object} Sweep With no sensor it has no arrays.
 * @property {Sensor | null} sensor
 * @property {number} width
 * @property {number} height
 * @property {number} returns
 * @property {number} rays
 * @property {number} seconds
 * @property {number[]} [elevations]
 * @property {number} [max_range]
 * @property {number} reach_width
 * @property {number} reach_height
 * @property {number} reach_top
 * @property {number} reach_bottom
 * @property {[Vec3, Vec3, Vec3]} reach_rotation
 * @property {{range: Float32Array, offset: Float32Array, reach?: Float32Array}} arrays
 */

/**
 * @typedef {object} Hit
 * @property {number} layer
 * @property {Vec3} position
 * @property {Vec3} point
 * @property {Vec3} [voxel]
 * @property {number} [count]
 * @property {number} [triangle]
 * @property {Vec3} color From 0 to 255.
 * @property {Vec3} [rgb] The file's own.
 * @property {{name: string, value: number | null, label?: string}[]} attributes
 */

/** @typedef {{of: string, min: number | null, max: number | null}} ValueRange */
/** @typedef {{hide: number[], ranges: ValueRange[]}} Filter */
/** @typedef {{layer: number, classes: {value: number, name: string, points: number}[], ranges: ValueRange[]}} Filterable */
/** @typedef {{points: number, stations: number[], low: number, high: number, arrays: {dot: Float32Array, color: Bytes}}} Profile */
/** @typedef {Record<"above" | "below" | "area" | "missing_area" | "cell_size" | "base", number> & {used_ground: boolean}} Volume */

/**
 * @typedef {object} Field An option of an operation.
 * @property {string} name
 * @property {string} help
 * @property {string} value
 * @property {string} kind
 * @property {string[]} [choices]
 * @property {boolean} required
 * @property {boolean} usual
 * @property {boolean} repeats
 */

/** @typedef {{name: string, summary: string, takes_more: boolean, fields: Field[]}} Form */
/** @typedef {{name: string, text?: string, layer?: number}} Setting */
/** @typedef {{line: number, column: number, message: string}} Fault */

/**
 * What the server sends, by type.
 * @typedef {object} Replies
 * @property {Scene} scene
 * @property {Tile} tile
 * @property {Node} node
 * @property {Mesh} mesh
 * @property {HitMap} hit_map
 * @property {Sweep} sweep
 * @property {Presenter} presenter
 * @property {{hit: Hit | null}} picked
 * @property {{line: string, note?: string}} command
 * @property {{fps: number, viewpoints: (Pose & {time: number})[], poses: Pose[]}} flight
 * @property {Filterable} filterable
 * @property {Profile} profile
 * @property {Volume} volume
 * @property {{ticket: string, name: string, points: number, lost: string[]}} exported
 * @property {{of: string, points: number}} reading
 * @property {{forms: Form[]}} forms
 * @property {{layer: number, summary: string, warnings: string[]}} operated
 * @property {{fault: Fault | null}} shaded
 * @property {{superseded?: boolean}} done
 * @property {{message: string}} error
 * @property {{message: string}} warning
 */

/** @typedef {{[T in keyof Replies]: Replies[T] & {type: T, id: number}}} Frames */
/** @typedef {Frames[keyof Frames]} Frame */

/**
 * The keys of each request.
 * @typedef {object} Requests
 * @property {{size: number, layer?: number}} voxelize
 * @property {{by: string, range?: Range | null, layer?: number}} color
 * @property {{up: Vec3, layer?: number}} orient
 * @property {{box: Box | null}} clip
 * @property {{device: string}} use_device
 * @property {{layer: number, visible: boolean}} show_layer
 * @property {{layer: number, filter: Filter | null}} filter
 * @property {{layer: number}} filterable
 * @property {{layer?: number, vertices: Vec3[], width: number}} profile
 * @property {{layer: number, vertices: Vec3[], base?: number, size?: number}} volume
 * @property {{layer: number, of: "points" | "profile", vertices?: Vec3[], width?: number}} export
 * @property {{of: string}} stop_reading
 * @property {{layer: number, keep?: boolean}} remove_layer
 * @property {{layer: number}} restore_layer
 * @property {object} ping
 * @property {{sensor: Sensor | null}} sensor
 * @property {Presenter} present
 * @property {{model: number, tiles: {layer: number, key: string}[]}} tiles
 * @property {{layer: number, playing?: boolean, frame?: number, step?: number, speed?: number}} play
 * @property {{layer: number, keys: string[], whole?: boolean}} nodes
 * @property {{model: number, layer: number}} mesh
 * @property {{camera: Camera, mode: Mode, quality?: Quality}} cast
 * @property {{camera: Camera, x: number, y: number, brief?: boolean, points?: boolean, radius?: number}} pick
 * @property {{of: "view" | "sensor", camera: Camera, mode: Mode} | {of: "layer", layer: number}} command
 * @property {object} forms
 * @property {{operation: string, layer: number, with?: number[], options: Setting[]}} operate
 * @property {{layer: number, shader: string}} shade
 * @property {{path: string, fps?: number}} flight
 */

const VERSION = 1;
const PREFIX_BYTES = 8;
const ARRAY_TYPES = { uint8: Uint8ClampedArray, int32: Int32Array, uint32: Uint32Array, float32: Float32Array };

/** @type {(request: object) => Uint8Array<ArrayBuffer>} */
export function encode(request) {
  const header = new TextEncoder().encode(JSON.stringify(request));
  const frame = new Uint8Array(PREFIX_BYTES + header.length);
  const prefix = new DataView(frame.buffer);
  prefix.setUint32(0, VERSION, true);
  prefix.setUint32(4, header.length, true);
  frame.set(header, PREFIX_BYTES);
  return frame;
}

/** @type {(frame: ArrayBuffer) => Frame} */
export function decode(frame) {
  const prefix = new DataView(frame);
  if (prefix.getUint32(0, true) !== VERSION) {
    throw new Error("This page and the server are of different versions. Reload the page.");
  }
  const headerBytes = prefix.getUint32(4, true);
  const reply = JSON.parse(new TextDecoder().decode(new Uint8Array(frame, PREFIX_BYTES, headerBytes)));
  /** @type {Record<string, {type: keyof typeof ARRAY_TYPES, offset: number, count: number}>} */
  const places = reply.arrays ?? {};
  for (const [name, { type, offset, count }] of Object.entries(places)) {
    if (type in ARRAY_TYPES) {
      reply.arrays[name] = new ARRAY_TYPES[type](frame, PREFIX_BYTES + headerBytes + offset, count);
    }
  }
  return reply;
}
