// Gives each voxel its shade and, unless that is a colour already, the palette's colour for it.
// internal/render/layer/scheme.go says what a shade is.
#include lib/launch.wgsl
#include lib/u64.wgsl

// A voxel's place on the ramp, from 0 to 1, is offset + slope · x, where x is its cell less first_cell, or its count.
struct Params { first_cell: vec3i, voxels: u32, slope: vec3f, offset: f32, basis: u32 }

// The basis says what this holds: colours, cells, counts, the sums of shade_sums, or each voxel's shade.
var<storage, read> source: array<u32>;
var<storage, read> palette: array<u32>;
var<storage, read_write> shades: array<u32>;
var<storage, read_write> colors: array<f32>;

const RGB = 1u;
const HEIGHT = 2u;
const DENSITY = 3u;
const MEAN = 4u;
const CLASS = 5u;

fn triple(voxel: u32) -> vec3u {
  return vec3(source[3u * voxel], source[3u * voxel + 1u], source[3u * voxel + 2u]);
}

fn on_ramp(x: vec3f) -> u32 {
  return 1u + u32(254.0 * saturate(params.offset + dot(params.slope, x)) + 0.5);
}

fn rounded_mean(sums: vec3u) -> u32 {
  var sum = u64_add(sums.xy, U64(sums.z / 2u, 0u));
  _ = u64_divide(&sum, max(sums.z, 1u));
  return sum.x;
}

// Negative channels and NaNs count as 0.
fn packed(bits: vec3u) -> u32 {
  return pack4x8unorm(vec4(bitcast<vec3f>(select(min(bits, vec3(0x3f800000u)), vec3(0u), bits > vec3(0x7f800000u))), 1.0));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let voxel = thread_index(id);
  if voxel >= params.voxels { return; }
  var shade = 0u;
  switch params.basis {
    case RGB: { shade = packed(triple(voxel)); }
    case HEIGHT: { shade = on_ramp(vec3f(bitcast<vec3i>(triple(voxel)) - params.first_cell)); }
    case DENSITY: { shade = on_ramp(vec3(f32(source[voxel]), 0.0, 0.0)); }
    case MEAN: { shade = rounded_mean(triple(voxel)); }
    case CLASS: { shade = source[voxel]; }
    default: {}
  }
  shades[voxel] = shade;
  if params.basis == RGB { return; }
  let color = unpack4x8unorm(palette[shade]);
  colors[3u * voxel] = color.r;
  colors[3u * voxel + 1u] = color.g;
  colors[3u * voxel + 2u] = color.b;
}
