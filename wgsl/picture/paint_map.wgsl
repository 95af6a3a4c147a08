// Paints each pixel with its hit's depth, normal or id; mapColor in internal/render/picture/color.go is the twin.
#include lib/launch.wgsl

struct Params {
  background: vec3f,
  count: u32,
  mode: u32,
  stops: u32, // of the ramp
  // A depth's place on the ramp, from 0 to 1, is 0.5 + (depth - middle) * scale.
  middle: f32,
  scale: f32,
  ramp: array<vec4f, 8>,
}

const NORMAL = 1u;
const ID = 2u;
const MISS = 0x7f800000u;

var<storage, read> t_hit: array<u32>;
var<storage, read> normals: array<f32>;
var<storage, read> geometry_ids: array<u32>;
var<storage, read> primitive_ids: array<u32>;
var<storage, read_write> pixels: array<u32>;

fn on_ramp(share: f32) -> vec3f {
  let position = saturate(share) * f32(params.stops - 1u);
  let stop = min(u32(position), params.stops - 2u);
  return mix(params.ramp[stop].xyz, params.ramp[stop + 1u].xyz, position - f32(stop));
}

fn color_of(pixel: u32) -> vec3f {
  let t = t_hit[pixel];
  if t == MISS { return params.background; }
  if params.mode == NORMAL {
    return 0.5 + 0.5 * vec3(normals[3u * pixel], normals[3u * pixel + 1u], normals[3u * pixel + 2u]);
  }
  if params.mode == ID {
    let hash = (primitive_ids[pixel] + 1u + geometry_ids[pixel] * 0x85ebca6bu) * 0x9e3779b1u;
    return on_ramp(f32((hash ^ (hash >> 15u)) * 0x9e3779b1u) * 0x1p-32f);
  }
  return on_ramp(0.5 + (bitcast<f32>(t) - params.middle) * params.scale);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let pixel = thread_index(id);
  if pixel >= params.count { return; }
  // Rounded here, since pack4x8unorm may take a half either way, and a voxel's normal gives halves.
  let bytes = vec3u(255.0 * saturate(color_of(pixel)) + 0.5);
  pixels[pixel] = bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | 0xff000000u;
}
